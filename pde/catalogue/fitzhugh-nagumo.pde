# A nerve pulse: the voltage v fires above a threshold, and the slow recovery w resets it.
# FitzHugh, Biophys. J. 1 (1961) 445; Nagumo, Arimoto and Yoshizawa, Proc. IRE 50 (1962) 2061.
v_t = v_xx + v*(v - a)*(1 - v) - w
w_t = eps*(v - gamma*w)
a = 0.1; eps = 0.005; gamma = 2; L = 200
x in [0, L]; t in [0, 350]
v(x,0) = exp(-(x/8)^2); w(x,0) = 0
no flux
