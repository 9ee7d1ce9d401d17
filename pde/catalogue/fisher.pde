# The one Fisher front known in closed form, here made sharp by a fast reaction.
# Ablowitz and Zeppetella, Bull. Math. Biol. 41 (1979) 835.
u_t = mu*u_xx + rho*u*(1 - u)
mu = 10; rho = 1e4
x in [-5, 5]; t in [0, 0.004]
exact u = (1 + exp(sqrt(rho/(6*mu))*x - 5*rho*t/6))^-2
