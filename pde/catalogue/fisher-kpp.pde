# Logistic growth invades empty space, at a speed that tends to 2*sqrt(D*r).
# Fisher, Annals of Eugenics 7 (1937) 355; Kolmogorov, Petrovskii and Piskunov, Moscow Univ. Bull. Math. 1 (1937) 1.
u_t = D*u_xx + r*u*(1 - u)
D = 1; r = 1; L = 100
x in [0, L]; t in [0, 40]
u(x,0) = exp(-x^2/4)
no flux
