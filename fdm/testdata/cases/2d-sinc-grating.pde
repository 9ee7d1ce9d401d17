# Dye (um, s) is activated in the diffraction pattern of a crossed grating, which is 0/0 along both axes and the edges.
c_t = 0.5*lap(c)
x in [0, 20]; y in [0, 10]; t in [0, 10]
c(x,y,0) = (sin(5*pi*x/20)/(5*sin(pi*x/20)))^2*(sin(3*pi*y/10)/(3*sin(pi*y/10)))^2
periodic x, y

# reference: finite Fourier series
# good to 1e-10 of the scale
# scale c=1
# expect x=0,y=0,t=0.02: c=0.9908581924593
# expect x=1.3,y=0,t=0.02: c=0.7021166554325
# expect x=6,y=9.2,t=0.02: c=0.05068174224778
# expect x=0,y=0,t=1: c=0.6716470866368
# expect x=1.3,y=0,t=1: c=0.5168995748782
# expect x=6,y=9.2,t=1: c=0.02880675004197
# expect x=0,y=0,t=10: c=0.1701584791759
# expect x=1.3,y=0,t=10: c=0.1591485985829
# expect x=6,y=9.2,t=10: c=0.04424749360315
