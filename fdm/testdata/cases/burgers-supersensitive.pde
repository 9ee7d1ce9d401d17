# A viscous shock between nearly equal and opposite inflows; a mismatch of 1e-4 moves it a fifth of the way to the wall, very slowly.
u_t = 0.08*u_xx - dx(u^2/2)
x in [-1, 1]; t in [0, 50000]
u(x,0) = 5e-5 - 1.00005*x; u(-1,t) = 1.0001; u(1,t) = -1

# reference: Legendre spectral elements + LSODA, at two resolutions
# good to 2e-09 of the scale
# scale u=1
# expect x=0,t=10: u=0.003168926160369
# expect x=0.15,t=10: u=-0.7326471055315
# expect x=0.3,t=10: u=-0.9537789299945
# expect x=0,t=2000: u=0.5112576264309
# expect x=0.15,t=2000: u=-0.3567920108578
# expect x=0.3,t=2000: u=-0.8644881098191
# expect x=0,t=8000: u=0.8526879517175
# expect x=0.15,t=8000: u=0.3167683019714
# expect x=0.3,t=8000: u=-0.5438794207015
# expect x=0,t=50000: u=0.8622231781738
# expect x=0.15,t=50000: u=0.3487794267078
# expect x=0.3,t=50000: u=-0.5180362092138
