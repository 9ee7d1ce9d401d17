# Defects form in a cooling silicon plate within 0.1 K of 720 K, long after its pattern has faded and the steps have grown.
T_t = 8e-5*lap(T) - 0.5; n_t = 3*exp(-((T - 720)/0.1)^2)*(1 - n)
x in [0, 0.2]; y in [0, 0.1]; t in [0, 1700]
T(x,y,0) = 1200 + 20*cos(pi*x/0.2)*cos(pi*y/0.1); n(x,y,0) = 0
T_x(0,y,t) = 0; T_x(0.2,y,t) = 0; T_y(x,0,t) = 0; T_y(x,0.1,t) = 0

# reference: closed form for T, quadrature for n
# good to 1e-10 of the scale
# scale T=870, n=0.6547
# expect x=0,y=0,t=7: T=1206.52277462, n=0
# expect x=0.13,y=0.021,t=7: T=1192.904601534, n=0
# expect x=0,y=0,t=800: T=800, n=0
# expect x=0.13,y=0.021,t=800: T=800, n=0
# expect x=0,y=0,t=1100: T=650, n=0.6547451056497
# expect x=0.13,y=0.021,t=1100: T=650, n=0.6547451056497
# expect x=0,y=0,t=1700: T=350, n=0.6547451056497
# expect x=0.13,y=0.021,t=1700: T=350, n=0.6547451056497
