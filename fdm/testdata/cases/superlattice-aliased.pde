# A superlattice (nm, s) of 256 periods interdiffuses; on 16 to 256 cells its modulation is a constant.
c_t = 1e-3*c_xx
x in [0, 1280]; t in [0, 3600]
c(x,0) = 0.3 + 0.1*cos(2*pi*x/1280) + 0.2*cos(2*pi*x/5)
periodic x

# reference: closed form
# good to 1e-10 of the scale
# scale c=0.6
# expect x=0,t=100: c=0.5707844585723
# expect x=321.1,t=100: c=0.3314619041965
# expect x=642.5,t=100: c=0.02922307122567
# expect x=0,t=900: c=0.4482815460494
# expect x=321.1,t=900: c=0.3085075190183
# expect x=642.5,t=900: c=0.1517259836034
# expect x=0,t=3600: c=0.4006707058465
# expect x=321.1,t=3600: c=0.2995873913268
# expect x=642.5,t=3600: c=0.1993368233164
