# Carbon enters the corner of a steel bar; points in the first minutes lie in a layer a hundredth of the side.
c_t = 2e-11*lap(c)
x in [0, 0.006]; y in [0, 0.006]; t in [0, 14400]
c(x,y,0) = 0.2; c(0,y,t) = 0.9; c(x,0,t) = 0.9; c_x(0.006,y,t) = 0; c_y(x,0.006,t) = 0
tol 1e-4

# reference: product of error functions
# good to 1e-10 of the scale
# scale c=0.7
# expect x=0.0005,y=0.0007,t=14400: c=0.6792387296145
# expect x=0.0001,y=0.003,t=14400: c=0.8266266861942
# expect x=0.0001,y=0.00015,t=14400: c=0.8885033404961
# expect x=0.0005,y=0.0007,t=2000: c=0.2625804116594
# expect x=0.0001,y=0.003,t=2000: c=0.7065715268822
# expect x=0.0001,y=0.00015,t=2000: c=0.821832283247
# expect x=0.0005,y=0.0007,t=180: c=0.2000000026619
# expect x=0.0001,y=0.003,t=180: c=0.3670149805215
# expect x=0.0001,y=0.00015,t=180: c=0.4081080571645
