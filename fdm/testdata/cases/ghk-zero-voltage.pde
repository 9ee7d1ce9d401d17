# A cable (mm, ms) with a Goldman-Hodgkin-Katz current starts at 0 mV, where the current is a removable 0/0.
V_t = 0.1*V_xx - 0.02*V*(140 - 5*exp(-V/26))/(1 - exp(-V/26))/26
x in [0, 2]; t in [0, 100]
V(x,0) = 0; V_x(0,t) = 0; V(2,t) = 0

# reference: Legendre spectral elements + LSODA, at two resolutions
# good to 1e-09 of the scale
# scale V=30.06
# expect x=0,t=2: V=-5.113387614317
# expect x=1.5,t=2: V=-3.930220209899
# expect x=1.95,t=2: V=-0.6241038781238
# expect x=0,t=20: V=-26.09212075944
# expect x=1.5,t=20: V=-12.64445191171
# expect x=1.95,t=20: V=-1.530813355063
# expect x=0,t=100: V=-30.06136203342
# expect x=1.5,t=100: V=-14.13782886159
# expect x=1.95,t=100: V=-1.683320969847
