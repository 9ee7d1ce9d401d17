# A small copper plate follows a daily load for a week: linear, with a diffusion time eight million times shorter than the run.
T_t = 1.1e-4*lap(T) - 1e-4*(T - 295) + 0.002 + (40 + 20*sin(2*pi*t/86400))*cos(pi*x/0.02)*cos(pi*y/0.01)
x in [0, 0.02]; y in [0, 0.01]; t in [0, 604800]
T(x,y,0) = 295
T_x(0,y,t) = 0; T_x(0.02,y,t) = 0; T_y(x,0,t) = 0; T_y(x,0.01,t) = 0

# reference: two cosine modes
# good to 1e-10 of the scale
# scale T=27.37
# expect x=0,y=0,t=0.1: T=297.1889881306
# expect x=0.013,y=0.002,t=0.1: T=294.1962886966
# expect x=0,y=0,t=9000: T=310.7132674211
# expect x=0.013,y=0.002,t=9000: T=305.4565166725
# expect x=0,y=0,t=200000: T=319.3007293602
# expect x=0.013,y=0.002,t=200000: T=313.4204021327
# expect x=0,y=0,t=604800: T=317.9474957253
# expect x=0.013,y=0.002,t=604800: T=313.9174259979
