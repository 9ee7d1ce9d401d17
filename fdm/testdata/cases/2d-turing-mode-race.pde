# Two Turing modes of the Schnakenberg model grow from 1e-3 and compete; small errors in their growth rates change the pattern.
u_t = 0.002*lap(u) + 0.1 - u + u^2*v; v_t = 0.024*lap(v) + 0.9 - u^2*v
x in [0, 1]; y in [0, 0.7]; t in [0, 60]
u(x,y,0) = 1 + 1e-3*(cos(3*pi*x)*cos(2*pi*y/0.7) + 0.5*cos(4*pi*x)); v(x,y,0) = 0.9
u_x(0,y,t) = 0; u_x(1,y,t) = 0; u_y(x,0,t) = 0; u_y(x,0.7,t) = 0
v_x(0,y,t) = 0; v_x(1,y,t) = 0; v_y(x,0,t) = 0; v_y(x,0.7,t) = 0

# reference: cosine collocation + RK45, at two resolutions
# good to 3e-08 of the scale
# scale u=1.335, v=0.4792
# expect x=0,y=0,t=2: u=1.002029950122, v=0.8992811641062
# expect x=0.31,y=0.22,t=2: u=1.000017843308, v=0.9000031594981
# expect x=1,y=0.45,t=2: u=1.001522836191, v=0.899457384141
# expect x=0,y=0,t=30: u=1.051735201084, v=0.8815364733669
# expect x=0.31,y=0.22,t=30: u=0.9989473659702, v=0.9005524754045
# expect x=1,y=0.45,t=30: u=1.039011664791, v=0.8859621059301
# expect x=0,y=0,t=45: u=1.297412286272, v=0.7912496493389
# expect x=0.31,y=0.22,t=45: u=0.9866397453174, v=0.9039734581755
# expect x=1,y=0.45,t=45: u=1.221978197796, v=0.8180011813081
# expect x=0,y=0,t=60: u=1.817974522208, v=0.5785287864123
# expect x=0.31,y=0.22,t=60: u=0.936293098776, v=0.9070903054392
# expect x=1,y=0.45,t=60: u=1.703289329795, v=0.6464987244363
