# A tracer (mm, s) spreads along fibres at 30 degrees, a hundred times faster than across them; numerical cross-diffusion widens the streak.
c_t = 7.525e-4*c_xx + 2*4.287e-4*c_xy + 2.575e-4*c_yy
x in [-8, 8]; y in [-5, 5]; t in [0, 900]
c(x,y,0) = exp(-(x^2 + y^2)/0.25)
c(-8,y,t) = 0; c(8,y,t) = 0; c(x,-5,t) = 0; c(x,5,t) = 0

# reference: Gaussian in the plane
# good to 1e-09 of the scale
# scale c=1
# expect x=0,y=0,t=150: c=0.5359397019984
# expect x=1.3,y=0.75,t=150: c=0.03786583369924
# expect x=1.3,y=-0.75,t=150: c=0.0003767528664204
# expect x=-0.2,y=0.35,t=150: c=0.284076171499
# expect x=0,y=0,t=900: c=0.2382675037388
# expect x=1.3,y=0.75,t=900: c=0.1327325946491
# expect x=1.3,y=-0.75,t=900: c=0.0005604980836511
# expect x=-0.2,y=0.35,t=900: c=0.1349783928812
