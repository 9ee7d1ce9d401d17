# An electrode charged at constant current almost stalls in a side reaction 0.5 mV wide; skipping it gains 100 s.
V_t = 1e-6*V_xx + 2e-4*(1 - 0.995*exp(-((V - 3.43)/5e-4)^2))
x in [0, 0.01]; t in [0, 6000]
V(x,0) = 3; V_x(0,t) = 0; V_x(0.01,t) = 0

# reference: uniform in space; time as a quadrature in V, inverted
# good to 1e-10 of the scale
# scale V=1.179
# expect x=0,t=1500: V=3.3
# expect x=0.0063,t=1500: V=3.3
# expect x=0,t=2200: V=3.42999776373
# expect x=0.0063,t=2200: V=3.42999776373
# expect x=0,t=2400: V=3.459106676219
# expect x=0.0063,t=2400: V=3.459106676219
# expect x=0,t=4000: V=3.779106676219
# expect x=0.0063,t=4000: V=3.779106676219
# expect x=0,t=6000: V=4.179106676219
# expect x=0.0063,t=6000: V=4.179106676219
