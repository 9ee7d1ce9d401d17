# A mass is released on a wall, and all of it is inside.
u_t = u_xx - u
x in [0, 12]; t in [0, 1]
u(x,0) = delta(2*x); no flux

# reference: closed form
# good to 1e-09 of the scale
# scale u=2.821
# expect x=0,t=0.1: u=0.8071711294
# expect x=1,t=1: u=0.08082151101
