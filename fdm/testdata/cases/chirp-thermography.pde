# A composite is probed by a flux whose frequency sweeps from 0.01 to 1 Hz; steps and cells that suit the start do not suit the end.
1.6e6*T_t = 0.64*T_xx
x in [0, 0.004]; t in [0, 100]
T(x,0) = 295; -0.64*T_x(0,t) = 2000*sin(2*pi*(0.01*t + 0.005*t^2)); T(0.004,t) = 295

# reference: Legendre spectral elements + LSODA, at two resolutions
# good to 3e-08 of the scale
# scale T=5.304
# expect x=0.001,t=8: T=297.3007551999621
# expect x=0.0002,t=8: T=298.8236200684916
# expect x=0,t=8: T=299.2060435209387
# expect x=0.001,t=50.3: T=294.9663200465373
# expect x=0.0002,t=50.3: T=294.954119896847
# expect x=0,t=50.3: T=295.3129841921431
# expect x=0.001,t=99.6: T=295.0124435273974
# expect x=0.0002,t=99.6: T=295.3080583963522
# expect x=0,t=99.6: T=295.1447384345425
# expect x=0.001,t=100: T=295.0261960474002
# expect x=0.0002,t=100: T=294.5695720800583
# expect x=0,t=100: T=294.4504853234897
