# A dye blob makes three turns in a rotating tank, at a Peclet number of 60,000.
c_t = 1e-5*lap(c) + w*y*c_x - w*x*c_y; w = 2*pi/10
x in [-1, 1]; y in [-1, 1]; t in [0, 30]
c(x,y,0) = exp(-((x - 0.4)^2 + y^2)/0.01)
c(-1,y,t) = 0; c(1,y,t) = 0; c(x,-1,t) = 0; c(x,1,t) = 0
tol 1e-4

# reference: Gaussian in the plane
# good to 1e-10 of the scale
# scale c=1
# expect x=0,y=0.4,t=2.5: c=0.990099009901
# expect x=0.4,y=0,t=15: c=5.664225181088e-27
# expect x=-0.4,y=0.07,t=15: c=0.5942037178534
# expect x=-0.1,y=-0.35,t=27: c=0.7894768745278
# expect x=0.4,y=0,t=30: c=0.8928571428571
# expect x=0.47,y=0,t=30: c=0.5764718985963
# expect x=0.4,y=-0.07,t=30: c=0.5764718985963
# expect x=0.4,y=0.07,t=30: c=0.5764718985963
