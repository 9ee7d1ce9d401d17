# A model autocatalytic reaction, whose Turing instability makes stripes and spots in a plane.
# Prigogine and Lefever, J. Chem. Phys. 48 (1968) 1695.
u_t = lap(u) + a - (b + 1)*u + u^2*v
v_t = d*lap(v) + b*u - u^2*v
a = 3; b = 5.5; d = 8; L = 50
x in [0, L]; y in [0, L]; t in [0, 40]; tol 1e-3
periodic x, y
u(x,y,0) = a + 0.05*noise(2)
v(x,y,0) = b/a
