# The complex amplitude u + iv of an oscillating medium; with b*c < -1, uniform oscillation breaks up.
# Aranson and Kramer, Rev. Mod. Phys. 74 (2002) 99.
u_t = u + u_xx - b*v_xx - A2*(u - c*v)
v_t = v + v_xx + b*u_xx - A2*(v + c*u)
A2 = u^2 + v^2
b = 2; c = -2; L = 60
x in [0, L]; t in [0, 30]; tol 1e-4
periodic x
u(x,0) = 1 + 0.1*noise(4); v(x,0) = 0
