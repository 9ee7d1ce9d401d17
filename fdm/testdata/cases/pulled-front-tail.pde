# An invasion (km, years) with a shallow exponential tail runs at 2.9 rather than 2; its position at the end is set by initial values near 1e-19.
n_t = n_xx + n*(1 - n)
x in [0, 200]; t in [0, 50]
n(x,0) = 1/(1 + exp(-4)*cosh(0.4*x)); n_x(0,t) = 0; n_x(200,t) = 0

# reference: Legendre spectral elements + LSODA, at two resolutions
# good to 3e-08 of the scale
# scale n=1
# expect x=40,t=10: n=0.5064348874115
# expect x=35,t=10: n=0.8418408433267
# expect x=85,t=25: n=0.3786274973576
# expect x=80,t=25: n=0.7664411374014
# expect x=100,t=50: n=0.9999999768355
# expect x=175,t=50: n=0.0006702641390144
# expect x=152,t=50: n=0.7941374497737
# expect x=158,t=50: n=0.3379039159917
