# An array of 32 by 16 emitters (mm, s) feeds a film; on grids of 8 and 16 cells every node sits on an emitter, and the source looks four times its mean.
c_t = 0.01*lap(c) - 0.05*c + (1 + cos(2*pi*x/0.5))*(1 + cos(2*pi*y/0.5))
x in [0, 16]; y in [0, 8]; t in [0, 30]
c(x,y,0) = 0
periodic x, y
tol 1e-4

# reference: four Fourier modes
# good to 1e-10 of the scale
# scale c=17.08
# expect x=0,y=0,t=0.5: c=1.426831627778
# expect x=4.25,y=2.25,t=0.5: c=0.05881980746358
# expect x=9.1,y=5.37,t=0.5: c=0.5731800455129
# expect x=0,y=0,t=6: c=6.722903969138
# expect x=4.25,y=2.25,t=6: c=4.267755467843
# expect x=9.1,y=5.37,t=6: c=5.32871832006
# expect x=0,y=0,t=30: c=17.07673499186
# expect x=4.25,y=2.25,t=30: c=14.62144686917
# expect x=9.1,y=5.37,t=30: c=15.68248812532
