# A solute crossing a gel precipitates only within 0.002 mM of 6.3 mM: a sink thinner than a cell, which bends the steady profile.
c_t = 1e-9*c_xx - 5*sech((c - 6.3)/0.002)^2
x in [0, 0.002]; t in [0, 86400]
c(x,0) = 5000*x; c(0,t) = 0; c(0.002,t) = 10
tol 1e-3

# reference: steady state by its first integral (reached by t = 20000)
# good to 1e-09 of the scale
# scale c=10
# expect x=0.0003,t=86400: c=1.25032747963
# expect x=0.0008,t=86400: c=3.334206612346
# expect x=0.00126,t=86400: c=5.251375414445
# expect x=0.0015,t=86400: c=6.251637398149
# expect x=0.0018,t=86400: c=8.485137511731
# expect x=0.00195,t=86400: c=9.621284377933
