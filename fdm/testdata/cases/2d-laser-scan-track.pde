# A laser spot scans along the edge of a foil, crossing its own width in a twentieth of the run.
T_t = 5e-6*lap(T) + 2e4*exp(-((x - 0.002 - 0.02*t)^2 + y^2)/4e-4^2)
x in [0, 0.012]; y in [0, 0.004]; t in [0, 0.4]
T(x,y,0) = 300
T_x(0,y,t) = 0; T_x(0.012,y,t) = 0; T_y(x,0,t) = 0; T_y(x,0.004,t) = 0

# reference: Green's function with images, by quadrature
# good to 1e-09 of the scale
# scale T=330.3
# expect x=0.003,y=0.001,t=0.2: T=381.4496570545
# expect x=0.0058,y=0,t=0.2: T=629.2663485387
# expect x=0.0101,y=0.0003,t=0.2: T=300.0000109739
# expect x=0.0098,y=0,t=0.2: T=300.0000446685
# expect x=0.003,y=0.001,t=0.4: T=362.2862922951
# expect x=0.0058,y=0,t=0.4: T=430.1940558271
# expect x=0.0101,y=0.0003,t=0.4: T=498.2540110562
# expect x=0.0098,y=0,t=0.4: T=630.2533974149
