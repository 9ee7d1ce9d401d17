# A viscous current (m, s) spreads over dry ground with a diffusivity in h^3; its nose is a cube root, where a negative h gives backward diffusion.
h_t = dx(6*h^3*h_x)
x in [0, 100]; t in [10, 500]
h(x,10) = 2*cbrt(max(1 - (x/40)^2, 0)); h_x(0,t) = 0; h_x(100,t) = 0
tol 3e-3

# reference: similarity solution
# good to 1e-10 of the scale
# scale h=2
# expect x=0,t=100: h=1.26191468896
# expect x=30,t=100: h=1.159656345191
# expect x=55,t=100: h=0.7921147979659
# expect x=95,t=100: h=0
# expect x=0,t=500: h=0.9146101038547
# expect x=30,t=500: h=0.8772408413535
# expect x=55,t=500: h=0.7733858878
# expect x=95,t=500: h=0
