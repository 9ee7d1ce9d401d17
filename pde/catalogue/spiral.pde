# In an excitable sheet, a broken wave curls into a rotating spiral.
# Barkley, Physica D 49 (1991) 61.
u_t = lap(u) + u*(1 - u)*(u - (v + b)/a)/eps
v_t = u - v
a = 0.75; b = 0.02; eps = 0.04; L = 40
x in [0, L]; y in [0, L]; t in [0, 20]; tol 1e-2
u(x,y,0) = (1 + tanh(y - L/2))/2
v(x,y,0) = a*(1 - tanh(x - L/2))/4
no flux
