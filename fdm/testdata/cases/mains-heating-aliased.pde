# A wire is heated by 50 Hz current for 200 cycles; the source is zero at every round time.
T_t = 2e-5*T_xx + 3000*sin(100*pi*t)^2*sin(pi*x/0.004)
x in [0, 0.004]; t in [0, 4]
T(x,0) = 300; T(0,t) = 300; T(0.004,t) = 300

# reference: closed form
# good to 1e-10 of the scale
# scale T=124
# expect x=0.0007,t=0.04: T=324.7348262721
# expect x=0.002,t=0.04: T=347.3395104645
# expect x=0.0007,t=1: T=363.5034464011
# expect x=0.002,t=1: T=421.5380303209
# expect x=0.0007,t=2.5025: T=362.2813149105
# expect x=0.002,t=2.5025: T=419.1990162582
# expect x=0.0007,t=3.3371: T=364.7420155253
# expect x=0.002,t=3.3371: T=423.9085040558
# expect x=0.0007,t=4: T=363.5037249528
# expect x=0.002,t=4: T=421.5385634356
