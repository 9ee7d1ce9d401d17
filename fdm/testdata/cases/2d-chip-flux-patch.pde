# A transistor heats a strip of a silicon die; the flux jumps between nodes, so the power that a grid sees changes erratically as it is refined.
T_t = 9e-5*lap(T)
x in [0, 0.02]; y in [0, 0.005]; t in [0, 1]
T(x,y,0) = 300; T_x(0,y,t) = 0; T_x(0.02,y,t) = 0; T(x,0,t) = 300
150*T_y(x,0.005,t) = if(0.0061 < x < 0.0083, 2e6, 0)
tol 1e-3

# reference: steady series of two million terms plus a double series
# good to 1e-06 of the scale
# scale T=25.97
# expect x=0.012,y=0.003,t=0.02: T=300.0362873787
# expect x=0.0072,y=0.004,t=0.02: T=305.9506180894
# expect x=0.0083,y=0.005,t=0.02: T=309.447380825
# expect x=0.0072,y=0.005,t=0.02: T=315.2236025198
# expect x=0.012,y=0.003,t=1: T=303.4422152545
# expect x=0.0072,y=0.004,t=1: T=316.0037052485
# expect x=0.0083,y=0.005,t=1: T=319.534237211
# expect x=0.0072,y=0.005,t=1: T=325.9730167792
