# A mass is released at a point of a plane.
u_t = 0.1*lap(u)
x, y in [-3, 3]; t in [0, 1]
u(x,y,0) = 2*delta(x - 0.31)*delta(y + 0.2); no flux

# reference: closed form
# good to 1e-09 of the scale
# scale u=159.2
# expect x=0.3,y=-0.2,t=0.1: u=15.87575527
# expect x=0,y=0,t=1: u=1.132534483
