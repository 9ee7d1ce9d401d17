# Heat crosses a layer of near-critical fluid whose conductivity is a hundred times higher within 0.05 K of 307.8 K; a grid with no node in the window gives a straight line.
4e5*T_t = dx(0.04*(1 + 100*exp(-((T - 307.8)/0.05)^2))*T_x)
x in [0, 0.002]; t in [0, 2000]
T(x,0) = 290 + 25000*x; T(0,t) = 290; T(0.002,t) = 340
tol 1e-4

# reference: steady state by the Kirchhoff transform (reached by t = 200)
# good to 1e-10 of the scale
# scale T=50
# expect x=0.0002,t=1000: T=295.8862269255
# expect x=0.0005,t=1000: T=304.7155673136
# expect x=0.00076,t=1000: T=307.8013520855
# expect x=0.0011,t=1000: T=313.5119788355
# expect x=0.0017,t=1000: T=331.1706596118
# expect x=0.0002,t=2000: T=295.8862269255
# expect x=0.0005,t=2000: T=304.7155673136
# expect x=0.00076,t=2000: T=307.8013520855
# expect x=0.0011,t=2000: T=313.5119788355
# expect x=0.0017,t=2000: T=331.1706596118
