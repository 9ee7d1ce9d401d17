# Skin touches hot steel; the contact temperature is asked for at the interface, where data and both coefficients jump, and off every regular grid.
if(x < 0, 3.9e6, 3.6e6)*T_t = dx(if(x < 0, 15, 0.37)*T_x)
x in [-0.047, 0.011]; t in [0, 5]
T(x,0) = if(x < 0, 353, 306); T_x(-0.047,t) = 0; T_x(0.011,t) = 0
tol 1e-4

# reference: closed form for two half-spaces
# good to 1e-10 of the scale
# scale T=47
# expect x=-0.0004,t=5: T=347.1546909435
# expect x=0.0001,t=5: T=343.6289449343
# expect x=0,t=5: T=346.8377910295
# expect x=-0.0004,t=1: T=347.5444415496
# expect x=0.0001,t=1: T=339.7088045566
# expect x=0,t=1: T=346.8377910295
# expect x=-0.0004,t=0.1: T=349.0047963941
# expect x=0.0001,t=0.1: T=325.8266986475
# expect x=0,t=0.1: T=346.8377910295
