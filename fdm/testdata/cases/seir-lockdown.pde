# An SEIR epidemic (km, days) is held down for 300 days; exposed and infectious fall below 1e-28 together, and then make a second wave.
s_t = 2*s_xx - b*s*i; q_t = 2*q_xx + b*s*i - q/3; i_t = 0.5*i_xx + q/3 - i/4
b = if(20 < t < 320, 0.02, 0.9)
x in [0, 40]; t in [0, 700]
s(x,0) = 1; q(x,0) = 0.0001; i(x,0) = 1e-4*(1 + cos(pi*x/40))
s_x(0,t) = 0; s_x(40,t) = 0; q_x(0,t) = 0; q_x(40,t) = 0; i_x(0,t) = 0; i_x(40,t) = 0

# reference: Legendre spectral elements + LSODA, at two resolutions
# good to 8e-08 of the scale
# scale s=0.9646, q=0.1568, i=0.1832
# expect x=0,t=20: s=0.9270252911389, q=0.0312213718265, i=0.02125030364091
# expect x=40,t=20: s=0.97755403988, q=0.009649783482595, i=0.006333540222586
# expect x=0,t=320: s=0.9485267107836, q=3.70989936982e-29, i=2.579791166273e-28
# expect x=40,t=320: s=0.9498475566875, q=3.195991966951e-29, i=2.202719071643e-28
# expect x=0,t=570: s=0.8278795575433, q=0.048517165964, i=0.03479701659314
# expect x=40,t=570: s=0.8296850736354, q=0.04785235971922, i=0.03428246589223
# expect x=0,t=585: s=0.1585542340472, q=0.1157201383595, i=0.177857889638
# expect x=40,t=585: s=0.1600900939109, q=0.1164861736799, i=0.1781707492649
# expect x=0,t=600: s=0.04179240927221, q=0.008420014894156, i=0.03149688291653
# expect x=40,t=600: s=0.04185201788215, q=0.008503156035897, i=0.03176537129844
