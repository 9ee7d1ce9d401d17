# A Fisher front that is also carried along by its own density.
# Murray, Mathematical Biology I, 3rd edition (2002), chapter 13.
u_t = u_xx - a*u*u_x + b*u*(1 - u)
a = 2; b = 1
x in [-8, 12]; t in [0, 2]
exact u = 1/2 - tanh(a/4*(x - (a/2 + 2*b/a)*t))/2
