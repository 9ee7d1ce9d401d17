# A hot spot on the axis of a cylinder.
u_t = lap(u); cylindrical r
z in [-8, 8]; r in [0, 8]; t in [0, 0.5]
u(r,z,0) = exp(-r^2 - z^2); no flux

# reference: closed form
# good to 1e-09 of the scale
# scale u=1
# expect r=0,z=0,t=0.5: u=0.1924500897
# expect r=1,z=0.5,t=0.2: u=0.2067749156
