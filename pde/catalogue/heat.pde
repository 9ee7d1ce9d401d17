# Diffusion alone: each Fourier mode decays, the short ones fastest.
# Fourier, Théorie analytique de la chaleur (1822).
u_t = D*u_xx
D = 0.1
x in [0, 1]; t in [0, 1]
u(0,t) = 0; u(1,t) = 0
exact u = exp(-D*pi^2*t)*sin(pi*x) + exp(-16*D*pi^2*t)*sin(4*pi*x)/2
