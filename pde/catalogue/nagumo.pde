# A bistable front, whose speed and direction are set by the threshold mu.
# Nagumo, Arimoto and Yoshizawa, Proc. IRE 50 (1962) 2061.
u_t = u_xx + u*(u - mu)*(1 - u)
mu = 0.75
x in [-10, 10]; t in [0, 5]
exact u = 1/2 + tanh((x - (2*mu - 1)*t/sqrt(2))/(2*sqrt(2)))/2
