# A concrete wall with insulation, heated unevenly; the conductivity drops 37-fold at a plane between nodes, where the value is asked for.
if(x < 0.137, 2e6, 5e4)*T_t = dx(k*T_x) + dy(k*T_y); k = if(x < 0.137, 1.5, 0.04)
x in [0, 0.2]; y in [0, 0.4]; t in [0, 86400]
T(x,y,0) = 5; T(0,y,t) = 5 + (15 + 5*cos(pi*y/0.4))*(1 - exp(-t/3600)); T(0.2,y,t) = 5
T_y(x,0,t) = 0; T_y(x,0.4,t) = 0
tol 1e-4

# reference: two cosine modes in y; Laplace transform in t, inverted by Talbot at 30 digits
# good to 1e-10 of the scale
# scale T=20
# expect x=0.06,y=0.1,t=10000: T=14.72012609838
# expect x=0.17,y=0.33,t=10000: T=6.616052859043
# expect x=0.139,y=0.4,t=10000: T=8.424299731875
# expect x=0.137,y=0,t=10000: T=11.17729942619
# expect x=0.06,y=0.1,t=86400: T=22.16832881008
# expect x=0.17,y=0.33,t=86400: T=10.60017285028
# expect x=0.139,y=0.4,t=86400: T=15.90360370407
# expect x=0.137,y=0,t=86400: T=22.09354910876
