# A seed of autocatalyst grows into a labyrinth; other F and k give spots that divide.
# Gray and Scott, Chem. Eng. Sci. 39 (1984) 1087; Pearson, Science 261 (1993) 189.
u_t = 0.16*lap(u) - u*v^2 + F*(1 - u)
v_t = 0.08*lap(v) + u*v^2 - (F + k)*v
F = 0.04; k = 0.06; L = 128
x in [0, L]; y in [0, L]; t in [0, 5000]; tol 1e-2
periodic x, y
spot = (1 - tanh((hypot(x - L/2, y - L/2) - 10)/2))/2
u(x,y,0) = 1 - spot/2
v(x,y,0) = spot*(1 + 0.1*noise())/4
