# On a growing tissue the peaks of a Turing pattern split in two each time that the length doubles.
# Crampin, Gaffney and Maini, Bull. Math. Biol. 61 (1999) 1093.
u_t = u_xx - dx(g*x*u) + a - u + u^2*v
v_t = d*v_xx - dx(g*x*v) + b - u^2*v
a = 0.1; b = 0.9; d = 100; g = 0.002
L = 10*exp(g*t)
x in [0, L]; t in [0, 1200]; tol 1e-3
no flux
u(x,0) = a + b + 0.1*cos(pi*x/L)
v(x,0) = b/(a + b)^2
