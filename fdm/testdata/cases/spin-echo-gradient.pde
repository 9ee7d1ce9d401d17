# A field gradient winds the magnetisation (cm, s) into a helix far finer than the data, and its reversal unwinds it into an echo that diffusion has weakened.
a_t = 2e-4*a_xx + g*x*b; b_t = 2e-4*b_xx - g*x*a
g = if(t < 0.02, 1, -1)*8000*pi
x in [-1, 1]; t in [0, 0.04]
a(x,0) = exp(-(x/0.2)^2); b(x,0) = 0
a(-1,t) = 0; a(1,t) = 0; b(-1,t) = 0; b(1,t) = 0

# reference: Gaussian solution of the Bloch-Torrey equation
# good to 1e-10 of the scale
# scale a=1, b=1
# expect x=0,t=0.002: a=0.9996431916804, b=0
# expect x=0.071,t=0.002: a=-0.802086699988, b=0.3651247791278
# expect x=-0.2,t=0.002: a=-0.297569881504, b=-0.2161057789047
# expect x=0,t=0.02: a=0.713922095484, b=0
# expect x=0.071,t=0.02: a=-0.2720506853291, b=0.5675899382846
# expect x=-0.2,t=0.02: a=0.2626892317018, b=-0.005280279543489
# expect x=0,t=0.04: a=0.5097877083713, b=0
# expect x=0.071,t=0.04: a=0.4494247296007, b=0.006411022778561
# expect x=-0.2,t=0.04: a=0.1875389014447, b=-0.007539416179976
