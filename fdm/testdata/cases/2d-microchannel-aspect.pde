# A plug spreads along a channel 2,500 times longer than deep, and is lost through one wall at a Biot number of 4e-5, which a careless condition swamps.
c_t = 1e-9*lap(c)
x in [0, 0.05]; y in [0, 2e-5]; t in [0, 20000]
c(x,y,0) = exp(-(x/0.002)^2)
c_x(0,y,t) = 0; c_x(0.05,y,t) = 0; c_y(x,0,t) = 0; -1e-9*c_y(x,2e-5,t) = 2e-9*c(x,2e-5,t)

# reference: a Gaussian in x times an eigenfunction series in y
# good to 1e-10 of the scale
# scale c=1
# expect x=0,y=0,t=300: c=0.8511430521204
# expect x=0.003,y=2e-05,t=300: c=0.1507753502993
# expect x=0.008,y=7e-06,t=300: c=3.844489155164e-06
# expect x=0,y=0,t=5000: c=0.2476184064521
# expect x=0.003,y=2e-05,t=5000: c=0.1701820723331
# expect x=0.008,y=7e-06,t=5000: c=0.01720533931398
# expect x=0,y=0,t=20000: c=0.02953356440631
# expect x=0.003,y=2e-05,t=20000: c=0.02653234450383
# expect x=0.008,y=7e-06,t=20000: c=0.01378553951002
