# Algae in a water column (m, days) fall by over 20 orders in the polar night, under a smooth seasonal rate, and bloom again in summer.
P_t = 5*P_xx + (0.9*exp(-x/40)*(1 - sin(2*pi*t/365)) - 0.55 - 0.2*P)*P
x in [0, 30]; t in [0, 365]
P(x,0) = 1; P_x(0,t) = 0; P_x(30,t) = 0

# reference: Legendre spectral elements + LSODA, at two resolutions
# good to 1e-07 of the scale
# scale P=5.803
# expect x=0,t=10: P=0.8900447410748
# expect x=30,t=10: P=0.1539085301861
# expect x=0,t=180: P=1.680241726306e-24
# expect x=30,t=180: P=2.910566549752e-26
# expect x=0,t=330: P=3.958529787123
# expect x=30,t=330: P=1.117820917021
# expect x=0,t=260: P=0.4271696812374
# expect x=30,t=260: P=0.0004426497475262
# expect x=0,t=266: P=5.570993482907
# expect x=30,t=266: P=0.1469183061966
# expect x=0,t=263: P=3.583942039694
# expect x=30,t=263: P=0.009015179459206
