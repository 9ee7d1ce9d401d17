# Turing spots on a disc: noise grows into peaks, and the sealed rim helps to place them.
# Schnakenberg, J. Theor. Biol. 81 (1979) 389; Murray, Mathematical Biology II (2003), chapter 2.
u_t = lap(u) + a - u + u^2*v
v_t = d*lap(v) + b - u^2*v
a = 0.1; b = 0.9; d = 20; R = 10
x in [-R, R]; y in [-R, R]; t in [0, 50]; tol 1e-3
where x^2 + y^2 < R^2
no flux
u(x,y,0) = a + b + 0.05*noise(4)
v(x,y,0) = b/(a + b)^2
