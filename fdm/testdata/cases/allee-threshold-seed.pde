# A population starts 2e-8 from its Allee threshold, above it at one end and below at the other; the seed, far under the tolerance, decides the outcome.
u_t = 0.05*u_xx + 4*u*(u - 0.25)*(1 - u)
x in [0, 4]; t in [0, 32]
u(x,0) = 0.25 + 2e-8*(0.2 + cos(pi*x/4)); u_x(0,t) = 0; u_x(4,t) = 0

# reference: Legendre spectral elements + LSODA, at two resolutions (for u - 0.25)
# good to 2e-08 of the scale
# scale u=0.9884
# expect x=0,t=20: u=0.3051156480295
# expect x=2.1,t=20: u=0.2608846198578
# expect x=4,t=20: u=0.2290807772978
# expect x=0,t=23: u=0.9131042093018
# expect x=2.1,t=23: u=0.4117181073102
# expect x=4,t=23: u=0.1337231079811
# expect x=0,t=26: u=0.9999806244797
# expect x=2.1,t=26: u=0.9816429756031
# expect x=4,t=26: u=0.02237119248956
# expect x=0,t=32: u=0.9999999999037
# expect x=2.1,t=32: u=0.9999753077597
# expect x=4,t=32: u=0.5821880639217
