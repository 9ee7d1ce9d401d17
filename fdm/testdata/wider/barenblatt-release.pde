# A point mass spreads through a porous medium.
u_t = lap(u^2)
x in [-3, 3]; t in [0, 1]; tol 1e-3
u(x,0) = delta(x); no flux

# reference: closed form
# good to 1e-09 of the scale
# scale u=1.674
# expect x=0,t=0.1: u=0.7768081265
# expect x=1,t=1: u=0.2772290592
