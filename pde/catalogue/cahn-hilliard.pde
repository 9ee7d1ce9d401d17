# A mixture separates into two phases, whose domains then coarsen; the total is conserved.
# Cahn and Hilliard, J. Chem. Phys. 28 (1958) 258.
c_t = lap(mu)
mu = c^3 - c - kappa*lap(c)
kappa = 1; c0 = 0; L = 64
x in [0, L]; y in [0, L]; t in [0, 200]; tol 1e-3
periodic x, y
c(x,y,0) = c0 + 0.1*noise(3)
