# Diffusivity that grows with density gives a front with a sharp edge.
# Murray, Mathematical Biology I, 3rd edition (2002), chapter 13.
u_t = dx(u*u_x) + u*(1 - u)
x in [-8, 4]; t in [0, 2]; tol 1e-4
exact u = max(0, 1 - exp(x/sqrt(2) - t/2))
