# An unconfined aquifer (m, days) drains to a stream at its base, where the diffusivity vanishes and the water table is a square root.
h_t = dx(50*h*h_x)
x in [0, 200]; t in [0, 1000]
h(x,0) = 5*sqrt(sin(pi*x/400)); h(0,t) = 0; h_x(200,t) = 0
tol 1e-3

# reference: Legendre spectral elements + LSODA, at two resolutions (for h^2, on graded elements)
# good to 1e-09 of the scale
# scale h=5
# expect x=2,t=30: h=0.5376901468704
# expect x=20,t=30: h=1.688855907804
# expect x=200,t=30: h=4.107312675195
# expect x=2,t=200: h=0.2731520201683
# expect x=20,t=200: h=0.8577813495697
# expect x=200,t=200: h=2.080372565036
# expect x=2,t=1000: h=0.0822573111363
# expect x=20,t=1000: h=0.258313250863
# expect x=200,t=1000: h=0.6264856318317
