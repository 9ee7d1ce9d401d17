# A steady source at a point, asked for at its corner too.
u_t = u_xx + 3*delta(x - 0.123)
x in [-10, 10]; t in [0, 1]
u(x,0) = 0; u = 0 on boundary

# reference: closed form
# good to 1e-09 of the scale
# scale u=1.693
# expect x=1,t=0.5: u=0.3142061536
# expect x=0.123,t=1: u=1.692568751
