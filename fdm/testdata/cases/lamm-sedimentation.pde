# A protein (cm, s) sediments in an ultracentrifuge; a moving boundary at the top and a layer 1/100 of the column at the bottom, with no flux at either end.
c_t = dx(x*J)/x; J = 6e-7*c_x - 4.3e-13*4200^2*x*c
x in [6, 7.2]; t in [0, 14400]
c(x,0) = 1; J(6,t) = 0; J(7.2,t) = 0

# reference: Legendre spectral elements + LSODA, at two resolutions
# good to 1e-09 of the scale
# scale c=65.92
# expect x=6.25,t=600: c=0.9909390599844
# expect x=6.7,t=600: c=0.9909390599841
# expect x=7.17,t=600: c=1.088803800162
# expect x=7.2,t=600: c=4.8641049924
# expect x=6.25,t=5000: c=0.554555659928
# expect x=6.7,t=5000: c=0.9269533845067
# expect x=7.17,t=5000: c=2.390071787386
# expect x=7.2,t=5000: c=25.79553868236
# expect x=6.25,t=14400: c=0.0004671165313152
# expect x=6.7,t=14400: c=0.4233468855731
# expect x=7.17,t=14400: c=4.926721909221
# expect x=7.2,t=14400: c=65.91585950263
