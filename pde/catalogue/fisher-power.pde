# Fisher's equation with crowding to the power q, and its exact front.
# Murray, Mathematical Biology I, 3rd edition (2002), chapter 13.
u_t = u_xx + rho*u*(1 - u^q)
rho = 10; q = 3
x in [-3, 9]; t in [0, 1]
exact u = (1 + exp(q*sqrt(rho/(2*q + 4))*x - q*(q + 4)*rho*t/(2*q + 4)))^(-2/q)
