# A solder pad heated at 1 K/s melts over 0.2 K, with 90 K of latent heat, well after its initial pattern has gone.
(1 + 90/(0.2*sqrt(pi))*exp(-((T - 490)/0.2)^2))*T_t = 3e-5*lap(T) + 1
x in [0, 0.01]; y in [0, 0.005]; t in [0, 400]
T(x,y,0) = 300 + 15*cos(pi*x/0.01)*cos(pi*y/0.005)
T_x(0,y,t) = 0; T_x(0.01,y,t) = 0; T_y(x,0,t) = 0; T_y(x,0.005,t) = 0

# reference: one cosine mode, then the enthalpy balance
# good to 1e-10 of the scale
# scale T=325
# expect x=0,y=0,t=0.05: T=307.2051320683
# expect x=0.0071,y=0.001,t=0.05: T=296.5021118625
# expect x=0,y=0,t=150: T=450
# expect x=0.0071,y=0.001,t=150: T=450
# expect x=0,y=0,t=240: T=490.0196797484
# expect x=0.0071,y=0.001,t=240: T=490.0196797484
# expect x=0,y=0,t=300: T=510
# expect x=0.0071,y=0.001,t=300: T=510
# expect x=0,y=0,t=400: T=610
# expect x=0.0071,y=0.001,t=400: T=610
