# Hydrogen leaves a steel plate over three years while it trades with traps ten million times a second: linear, and stiff by 15 orders.
c_t = 1e-8*c_xx - 1e7*c + 1e3*b; b_t = 1e7*c - 1e3*b
x in [0, 0.005]; t in [0, 1e8]
c(x,0) = 1; b(x,0) = 1e4; c_x(0,t) = 0; c(0.005,t) = exp(-t/1000)

# reference: Laplace transform, inverted by Talbot at 30 digits
# good to 1e-10 of the scale
# scale c=1, b=1e+04
# expect x=0,t=100000: c=1, b=10000
# expect x=0.003,t=100000: c=0.9999930084912, b=9999.93008492
# expect x=0.0048,t=100000: c=0.3469328500973, b=3469.328517349
# expect x=0,t=3000000: c=0.9176341857779, b=9176.341858454
# expect x=0.003,t=3000000: c=0.5847978370881, b=5847.978371681
# expect x=0.0048,t=3000000: c=0.06505700390763, b=650.5700391854
# expect x=0,t=20000000: c=0.1769195113835, b=1769.19511401
# expect x=0.003,t=20000000: c=0.1039906922457, b=1039.90692256
# expect x=0.0048,t=20000000: c=0.01110887008495, b=111.0887008604
# expect x=0,t=100000000: c=6.592753510102e-05, b=0.6592753510753
# expect x=0.003,t=100000000: c=3.875123285238e-05, b=0.387512328562
# expect x=0.0048,t=100000000: c=4.13962418028e-06, b=0.04139624180689
