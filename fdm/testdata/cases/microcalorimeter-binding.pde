# A reaction in a calorimeter warms it by a fraction of a millikelvin at 298.15 K, while the reactant changes by order one.
T_t = 1.4e-7*T_xx + 5e-4*r; c_t = 1e-9*c_xx - r
r = 0.05*exp(6000*(1/298.15 - 1/T))*c^2
x in [0, 0.004]; t in [0, 300]
T(x,0) = 298.15; c(x,0) = exp(-(x/0.001)^2)
T_x(0,t) = 0; T(0.004,t) = 298.15; c_x(0,t) = 0; c_x(0.004,t) = 0

# reference: Legendre spectral elements + LSODA, at two resolutions (for T - 298.15)
# good to 2e-09 of the scale
# scale T=8.169e-05, c=1
# expect x=0,t=3: T=298.1500419355019, c=0.8650626527456
# expect x=0.0013,t=3: T=298.1500109204711, c=0.1819283946066
# expect x=0.003,t=3: T=298.1500001355247, c=0.0001364888418643
# expect x=0,t=300: T=298.150004560731, c=0.05936243587604
# expect x=0.0013,t=300: T=298.1500038536402, c=0.0465359387826
# expect x=0.003,t=300: T=298.1500015579118, c=0.006084561710519
# expect x=0,t=25: T=298.1500815645775, c=0.4347852921799
# expect x=0.0013,t=25: T=298.1500590264149, c=0.1592789000208
# expect x=0.003,t=25: T=298.1500187990133, c=0.0002664832581668
