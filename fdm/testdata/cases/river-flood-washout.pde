# A flood flushes drifting larvae out of a reach (km, days); what is left, under 1e-15 of the stock, recolonises it.
n_t = dx(n_x - v*n) + 0.5*n*(1 - n)
v = 0.1 + 1.5*(tanh(t - 10) - tanh(t - 40))
x in [0, 5]; t in [0, 200]
n(x,0) = 0.5*exp(0.1*x - 0.01*x^2); n_x(0,t) = v*n(0,t); n_x(5,t) = 0

# reference: Legendre spectral elements + LSODA, at two resolutions
# good to 5e-08 of the scale
# scale n=0.9899
# expect x=0,t=9: n=0.6657788721385
# expect x=5,t=9: n=0.9810891085088
# expect x=0,t=40: n=4.949124296755e-29
# expect x=5,t=40: n=2.071546554732e-26
# expect x=0,t=165: n=0.1776445713265
# expect x=5,t=165: n=0.2227244768276
# expect x=0,t=172: n=0.7585756417306
# expect x=5,t=172: n=0.8826065189281
# expect x=0,t=180: n=0.8592188241348
# expect x=5,t=180: n=0.9872550225606
