# A sinusoidal shear winds a smooth stripe into filaments over ten times finer than the data, until diffusion erases them.
c_t = 1e-7*lap(c) - 0.002*sin(2*pi*y/0.1)*c_x
x in [0, 0.1]; y in [0, 0.1]; t in [0, 400]
c(x,y,0) = 1 + cos(2*pi*x/0.1)
periodic x, y

# reference: 161 Fourier modes in y, by a matrix exponential
# good to 1e-10 of the scale
# scale c=2
# expect x=0.01,y=0.003,t=30: c=1.934278827412
# expect x=0.062,y=0.041,t=30: c=0.7048470630671
# expect x=0.03,y=0.025,t=30: c=0.7156800124559
# expect x=0.01,y=0.003,t=120: c=0.9779545043787
# expect x=0.062,y=0.041,t=120: c=1.006320323024
# expect x=0.03,y=0.025,t=120: c=1.849087599131
# expect x=0.01,y=0.003,t=400: c=0.999932251986
# expect x=0.062,y=0.041,t=400: c=0.9963586122821
# expect x=0.03,y=0.025,t=400: c=0.7055953612196
