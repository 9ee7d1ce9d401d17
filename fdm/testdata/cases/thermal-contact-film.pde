# A 20 um film of glue between aluminium and steel holds a fifth of the resistance, and lies between the nodes of any ordinary grid.
C*T_t = dx(k*T_x)
k = if(x < 0.0123, 200, if(x < 0.01232, 0.2, 50)); C = if(x < 0.0123, 2.4e6, if(x < 0.01232, 2e6, 3.6e6))
x in [0, 0.03]; t in [0, 120]
T(x,0) = 300; -200*T_x(0,t) = 1e5; T(0.03,t) = 300
tol 1e-4

# reference: transfer matrices in the Laplace transform, inverted by Talbot at 30 digits
# good to 1e-10 of the scale
# scale T=51.37
# expect x=0,t=5: T=314.9733170262
# expect x=0.02,t=5: T=301.7655855133
# expect x=0.0123,t=5: T=310.563201593
# expect x=0.01232,t=5: T=306.1547546518
# expect x=0.01231,t=5: T=308.3581896564
# expect x=0,t=120: T=351.3698192262
# expect x=0.02,t=120: T=319.9263531724
# expect x=0.0123,t=120: T=345.2259134686
# expect x=0.01232,t=120: T=335.2455995837
# expect x=0.01231,t=120: T=340.2357535291
