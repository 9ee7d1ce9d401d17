# A unit mass starts on a spherical shell.
u_t = div(0.1*grad(u)); spherical r
r in [0, 4]; t in [0, 1]
u(r,0) = delta(r - 0.7)/(4*pi*r^2); no flux

# reference: closed form
# good to 1e-09 of the scale
# scale u=1.449
# expect r=0.001,t=1: u=0.2085327472
# expect r=0.7,t=0.1: u=0.4581304136
