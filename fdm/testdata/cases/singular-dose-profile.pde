# Absorbed power falls off as the inverse square root of depth, down to 0.1 um; sampled sums of this source converge at about order 1/2 on ordinary grids.
T_t = 1.4e-7*T_xx + 0.003/sqrt(x + 1e-7)
x in [0, 0.01]; t in [0, 900]
T(x,0) = 293; T_x(0,t) = 0; T(0.01,t) = 293
tol 1e-4

# reference: Legendre spectral elements + LSODA, at two resolutions
# good to 5e-09 of the scale
# scale T=27.23
# expect x=0.007,t=20: T=293.6886773029
# expect x=0.001,t=20: T=295.2870394962
# expect x=0,t=20: T=295.8033095251
# expect x=0.007,t=200: T=298.6600940804
# expect x=0.001,t=200: T=307.1893138331
# expect x=0,t=200: T=307.9127707278
# expect x=0.007,t=900: T=304.2506926928
# expect x=0.001,t=900: T=319.3563173069
# expect x=0,t=900: T=320.2315746795
