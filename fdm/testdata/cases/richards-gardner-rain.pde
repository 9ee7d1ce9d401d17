# Rain (m, hours) enters a dry sand whose capacity and conductivity are exponential in the head; they change several hundredfold across the wetting front.
0.35*7*exp(7*h)*h_t = dx(K*(h_x - 1)); K = 0.05*exp(7*h)
x in [0, 1]; t in [0, 12]
h(x,0) = x - 1; h(1,t) = 0
q = -K*(h_x - 1); q(0,t) = 0.02*(1 - exp(-t/0.2))

# reference: Legendre spectral elements + LSODA, at two resolutions (for exp(7*h), in which it is linear)
# good to 7e-09 of the scale
# scale h=1
# expect x=0.6,t=12: h=-0.1222793267977
# expect x=0,t=12: h=-0.1310574680375
# expect x=0.3,t=12: h=-0.1309981649584
# expect x=0.6,t=2: h=-0.3397112692474
# expect x=0,t=2: h=-0.15720895959
# expect x=0.3,t=2: h=-0.2601286262212
# expect x=0.6,t=0.3: h=-0.3999999958511
# expect x=0,t=0.3: h=-0.3023700113107
# expect x=0.3,t=0.3: h=-0.6943836409778
