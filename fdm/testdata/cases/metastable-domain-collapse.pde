# An Allen-Cahn front is drawn to the wall exponentially weakly, and looks steady for thousands of time units before it vanishes; a grid can pin it.
u_t = 1e-3*u_xx + u - u^3
x in [0, 1]; t in [0, 8000]
u(x,0) = tanh((x - 0.14)/sqrt(2e-3)); u_x(0,t) = 0; u_x(1,t) = 0

# reference: Legendre spectral elements + LSODA, at two resolutions
# good to 2e-09 of the scale
# scale u=1
# expect x=0,t=100: u=-0.99226576102
# expect x=0.1,t=100: u=-0.7113565855703
# expect x=0.14,t=100: u=0.004345752603354
# expect x=0,t=8000: u=1
# expect x=0.1,t=8000: u=1
# expect x=0.14,t=8000: u=1
# expect x=0,t=3000: u=-0.9888582339459
# expect x=0.1,t=3000: u=-0.6095678322645
# expect x=0.14,t=3000: u=0.1838686913705
# expect x=0,t=5400: u=-0.9668933994
# expect x=0.1,t=5400: u=-0.1676088142967
# expect x=0.14,t=5400: u=0.6196849293358
