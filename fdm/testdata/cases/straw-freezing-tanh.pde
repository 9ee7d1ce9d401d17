# A metal-foam pin filled with water is cooled by a steady flux through a latent-heat plateau written as a pair of tanh; a step that spans the plateau loses 75 K.
(4e6 + 3e8*(tanh((T - 272.65)/0.02) - tanh((T - 273.15)/0.02)))*T_t = 20*(T_xx + T_x/x)
x in [0, 1e-3]; t in [0, 4000]
T(x,0) = 293; T_x(0,t) = 0; -20*T_x(1e-3,t) = 100

# reference: enthalpy balance plus the quasi-steady parabola, outside the freezing interval 390 < t < 1915
# good to 1e-10 of the scale
# scale T=125
# expect x=0,t=100: T=288.00125
# expect x=0.001,t=100: T=287.99875
# expect x=0,t=380: T=274.00125
# expect x=0.001,t=380: T=273.99875
# expect x=0,t=1950: T=270.50125
# expect x=0.001,t=1950: T=270.49875
# expect x=0,t=2700: T=233.00125
# expect x=0.001,t=2700: T=232.99875
# expect x=0,t=4000: T=168.00125
# expect x=0.001,t=4000: T=167.99875
