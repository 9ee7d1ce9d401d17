# A half-order reaction empties the core of a catalyst slab; the rate has an infinite slope at c = 0, and a root of any undershoot.
c_t = 2e-9*c_xx - 0.6*sqrt(c)
x in [0, 0.001]; t in [0, 600]
c(x,0) = 16; c_x(0,t) = 0; c(0.001,t) = 16
tol 1e-4

# reference: closed forms: the uniform decay far from the surface, and the steady quartic (reached by t = 200)
# good to 1e-07 of the scale
# scale c=16
# expect x=0,t=2: c=11.56
# expect x=0,t=8: c=2.56
# expect x=0.0001,t=5: c=6.25
# expect x=0.0003,t=600: c=0
# expect x=0.00065,t=600: c=0.00390625
# expect x=0.0008,t=600: c=1
# expect x=0.00097,t=600: c=11.71350625
# expect x=0.0009,t=600: c=5.0625
