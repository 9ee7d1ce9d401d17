# A clay tile on a firing ramp loses its bound water within 0.1 K of 773 K; the lagged ramp is linear in time, so steps grow far longer than the window.
T_t = 5e-7*T_xx; w_t = -0.3*exp(-((T - 773)/0.1)^2)*w
x in [0, 0.02]; t in [0, 18000]
T(x,0) = 293; w(x,0) = 1
T_x(0,t) = 0; T(0.02,t) = 293 + 0.05*t

# reference: cosine series for T, quadrature for w
# good to 1e-10 of the scale
# scale T=900, w=0.6547
# expect x=0,t=9000: T=723, w=1
# expect x=0.0071,t=9000: T=725.5205, w=1
# expect x=0.018,t=9000: T=739.2, w=1
# expect x=0,t=9800: T=763, w=1
# expect x=0.0071,t=9800: T=765.5205, w=1
# expect x=0.018,t=9800: T=779.2, w=0.3452548943503
# expect x=0,t=18000: T=1173, w=0.3452548943503
# expect x=0.0071,t=18000: T=1175.5205, w=0.3452548943503
# expect x=0.018,t=18000: T=1189.2, w=0.3452548943503
