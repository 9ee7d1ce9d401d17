# A value meets a zero slope on one side, where the solution goes as a square root.
u_t = div(2*grad(u))
x in [0, 1]; y in [0, 0.6]; t in [0, 0.3]; tol 3e-3
root = sqrt((hypot(x - 0.37, y) + x - 0.37)/2)
u(x,y,0) = root; u = root on boundary
u_n = 0 on y == 0 and x > 0.37

# reference: closed form
# good to 1e-09 of the scale
# scale u=0.83
# expect x=0.5,y=0.1,t=0.3: u=0.3834137417
# expect x=0.45,y=0,t=0.2: u=0.2828427125
# expect x=0.2,y=0.3,t=0.3: u=0.2956508016
