# An iron foil cools by radiation through a Lorentzian peak of heat capacity 0.02 K wide, whose tails give little warning of it.
rho*d*(450 + 2e5/(1 + ((T - 1043)/0.02)^2))*T_t = 30*d*T_xx - 4.5e-8*(T^4 - 300^4)
rho = 7800; d = 5e-4
x in [0, 0.05]; t in [0, 120]
T(x,0) = 1300; T_x(0,t) = 0; T_x(0.05,t) = 0

# reference: uniform in space; time as a quadrature in T, inverted
# good to 1e-10 of the scale
# scale T=818.7
# expect x=0,t=3: T=1134.383391737
# expect x=0.031,t=3: T=1134.383391737
# expect x=0,t=6: T=1043.002036337
# expect x=0.031,t=6: T=1043.002036337
# expect x=0,t=12: T=916.0113115607
# expect x=0.031,t=12: T=916.0113115607
# expect x=0,t=40: T=665.0674250776
# expect x=0.031,t=40: T=665.0674250776
# expect x=0,t=120: T=481.2535302393
# expect x=0.031,t=120: T=481.2535302393
