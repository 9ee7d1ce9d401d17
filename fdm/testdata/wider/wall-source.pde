# A source on an insulated wall gives all its mass to the domain.
u_t = u_xx + delta(x)
x in [0, 10]; t in [0, 1]
u(x,0) = 0; no flux

# reference: closed form
# good to 1e-09 of the scale
# scale u=1.128
# expect x=1,t=0.5: u=0.1666309412
# expect x=0,t=1: u=1.128379167
