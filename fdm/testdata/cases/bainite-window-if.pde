# A cooling steel bar transforms only between 700 and 700.5 K, an `if` window that each point crosses in an eighth of a second.
T_t = 1e-5*T_xx - 0.01*(T - 300); f_t = if(700 < T < 700.5, 4, 0)*(1 - f)
x in [0, 0.1]; t in [0, 600]
T(x,0) = 300 + 800*cos(pi*x/0.4); f(x,0) = 0
T_x(0,t) = 0; T_x(0.1,t) = -pi/0.4*(T(0.1,t) - 300)
tol 1e-4

# reference: closed form
# good to 1e-10 of the scale
# scale T=799, f=0.3754
# expect x=0,t=20: T=946.9536943568, f=0
# expect x=0.037,t=20: T=919.8288017703, f=0
# expect x=0.1,t=20: T=757.4653443934, f=0
# expect x=0,t=52: T=760.6025452724, f=0
# expect x=0.037,t=52: T=741.2908160489, f=0
# expect x=0.1,t=52: T=625.6951831939, f=0.3754072056892
# expect x=0,t=600: T=301.3695764927, f=0.3754072056892
# expect x=0.037,t=600: T=301.3121541214, f=0.3754072056892
# expect x=0.1,t=600: T=300.9684368253, f=0.3754072056892
