# A tile meets a re-entry heat pulse and radiates it away as T^4; the surface is stiff, and conductivity rises with temperature.
1.5e5*T_t = dx(k*T_x); k = 0.05 + 2e-11*T^3
x in [0, 0.05]; t in [0, 600]
T(x,0) = 280; T_x(0.05,t) = 0
J = -k*T_x; J(0,t) = 8e5*exp(-((t - 60)/20)^2) - 4.8e-8*(T(0,t)^4 - 280^4)

# reference: Legendre spectral elements + LSODA, at two resolutions
# good to 6e-08 of the scale
# scale T=1722
# expect x=0.02,t=25: T=280.0000027983
# expect x=0.003,t=25: T=352.7057979875
# expect x=0,t=25: T=810.0579478586
# expect x=0.02,t=600: T=384.9414450136
# expect x=0.003,t=600: T=359.5768606548
# expect x=0,t=600: T=340.4919595685
# expect x=0.02,t=130: T=326.4552303918
# expect x=0.003,t=130: T=774.2361600739
# expect x=0,t=130: T=571.9503184751
# expect x=0.02,t=60: T=280.1182885195
# expect x=0.003,t=60: T=1464.349194206
# expect x=0,t=60: T=2001.655788465
