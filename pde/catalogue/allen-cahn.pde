# Two phases separate, with thin walls between them.
# Allen and Cahn, Acta Metallurgica 27 (1979) 1085.
u_t = D*u_xx + r*(u - u^3)
D = 1e-4; r = 5
x in [-1, 1]; t in [0, 1]
periodic x
u(x,0) = x^2*cos(pi*x)
