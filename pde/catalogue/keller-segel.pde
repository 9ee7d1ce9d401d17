# Cells climb the gradient of a chemical that they make, and gather into peaks.
# Keller and Segel, J. Theor. Biol. 26 (1970) 399.
u_t = div(grad(u) - chi*u*grad(c))
c_t = lap(c) + u - c
chi = 3; L = 30
x in [0, L]; t in [0, 25]; tol 1e-4
u(x,0) = 1 + 0.05*noise(2); c(x,0) = 1
no flux
