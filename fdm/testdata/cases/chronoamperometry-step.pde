# A second potential step at 20 s; the concentration is asked for 5 ms later, in a layer a five-hundredth of the cell.
c_t = 7e-10*c_xx
x in [0, 0.002]; t in [0, 60]
c(x,0) = 1; c(0,t) = if(t < 20, 0.8, 0); c(0.002,t) = 1

# reference: sum of two error functions
# good to 1e-10 of the scale
# scale c=1
# expect x=5e-05,t=19.99: c=0.8469939656893
# expect x=0.0001,t=60: c=0.3159030005308
# expect x=2e-05,t=21: c=0.3441872292869
# expect x=1e-05,t=20.1: c=0.4910873854042
# expect x=0.0003,t=20.005: c=0.9853932219757
# expect x=6e-06,t=20.005: c=0.7870462245758
# expect x=2e-06,t=20.005: c=0.4421535867699
