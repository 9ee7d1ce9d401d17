# A tumour spheroid grows while oxygen c reaches its cells n, and dies from the centre when it does not.
# After Greenspan, Stud. Appl. Math. 51 (1972) 317, with a cell density in place of a sharp edge.
n_t = D*lap(n) + n*(1 - n)*c/(K + c) - d*n*exp(-c/K)
c_t = lap(c) - q*n*c
D = 0.002; K = 0.2; d = 0.5; q = 12; R = 2.5
spherical r
r in [0, R]; t in [0, 30]; tol 1e-4
n(r,0) = exp(-(r/0.2)^2); c(r,0) = 1
c(R,t) = 1; no flux
