# Laser flash: a 0.1 ms pulse of flux, with the front face asked for during and just after it, in a run 10,000 times as long.
3.6e6*T_t = 43.2*T_xx
x in [0, 0.002]; t in [0, 1]
T(x,0) = 293; -43.2*T_x(0,t) = if(t < 1e-4, 1e8, 0); T_x(0.002,t) = 0

# reference: half-space solution during the pulse, cosine series after it
# good to 1e-10 of the scale
# scale T=90.48
# expect x=0.002,t=0.046: T=293.6883317442
# expect x=0.002,t=1: T=294.3888888889
# expect x=0,t=0.01: T=297.5354644829
# expect x=0,t=0.0001: T=383.4819466487
# expect x=2e-05,t=0.0001: T=344.6228078653
# expect x=0,t=0.00012: T=351.6532497643
# expect x=5e-05,t=0.0003: T=316.2572146847
# expect x=0,t=1e-05: T=321.6129038536
