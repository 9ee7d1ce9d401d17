# Lotka-Volterra competition: the stronger species u displaces the resident v.
# Okubo, Maini, Williamson and Murray, Proc. R. Soc. Lond. B 238 (1989) 113.
u_t = u_xx + u*(1 - u - a*v)
v_t = D*v_xx + r*v*(1 - b*u - v)
a = 0.5; b = 1.5; D = 1; r = 1; L = 80
x in [0, L]; t in [0, 40]
u(x,0) = exp(-x^2/4); v(x,0) = 1 - exp(-x^2/4)
no flux
