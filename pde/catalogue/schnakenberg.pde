# A Turing instability: a fast-diffusing substrate turns slight noise into evenly spaced peaks.
# Schnakenberg, J. Theor. Biol. 81 (1979) 389; Turing, Phil. Trans. R. Soc. B 237 (1952) 37.
u_t = u_xx + a - u + u^2*v
v_t = d*v_xx + b - u^2*v
a = 0.1; b = 0.9; d = 20; L = 100
x in [0, L]; t in [0, 100]; tol 1e-4
periodic x
u(x,0) = a + b + 0.01*noise(2)
v(x,0) = b/(a + b)^2
