# A fish stock (km, years) drains through a boundary that is open to fishing for 30 years; only the boundary condition takes it down by over 20 orders.
n_t = 100*n_xx + 0.6*n*(1 - n/500)
x in [0, 10]; t in [0, 150]
n(x,0) = 500; n_x(0,t) = 0; -100*n_x(10,t) = 1000*if(t < 30, 1 - exp(-t), 0)*n(10,t)

# reference: Legendre spectral elements + LSODA, at two resolutions
# good to 5e-08 of the scale
# scale n=500
# expect x=0,t=1: n=96.01992040548
# expect x=10,t=1: n=2.365233275229
# expect x=0,t=30: n=1.158637531377e-21
# expect x=10,t=30: n=1.801747488216e-23
# expect x=0,t=115: n=10.28230763054
# expect x=10,t=115: n=10.28230763054
# expect x=0,t=120: n=148.3142826563
# expect x=10,t=120: n=148.3142826563
# expect x=0,t=125: n=447.2047644725
# expect x=10,t=125: n=447.2047644725
