# An end is held, and then insulated.
u_t = u_xx
x in [0, 1]; t in [0, 3]
u(x,0) = sin(pi*x/2); no flux
u = 0 on x == 0 and t < 0.5

# reference: closed form
# good to 1e-09 of the scale
# scale u=1
# expect x=0.5,t=0.4: u=0.2635442403
# expect x=0,t=3: u=0.1853919113
