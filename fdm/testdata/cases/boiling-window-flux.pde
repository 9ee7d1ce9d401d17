# A quenched copper plate meets nucleate boiling only within 0.5 K of 450 K: a narrow window in a boundary flux.
3.4e6*T_t = 390*T_xx
h(s) = 200 + 4e4*exp(-((s - 450)/0.5)^2)
x in [0, 0.002]; t in [0, 200]
T(x,0) = 900; T_x(0,t) = 0; -390*T_x(0.002,t) = h(T(0.002,t))*(T(0.002,t) - 373)

# reference: Legendre spectral elements + LSODA, at two resolutions
# good to 6e-09 of the scale
# scale T=525.6
# expect x=0,t=30: T=591.1799210302
# expect x=0.002,t=30: T=591.0680816889
# expect x=0,t=64: T=453.2913452605
# expect x=0.002,t=64: T=453.2501878014
# expect x=0,t=67: T=444.4314605626
# expect x=0.002,t=67: T=444.3948446932
# expect x=0,t=80: T=421.7407842454
# expect x=0.002,t=80: T=421.7157996493
# expect x=0,t=110: T=393.1754147974
# expect x=0.002,t=110: T=393.1650728507
