# A pile is just above the Frank-Kamenetskii limit; it looks steady for a long time, and then runs away until its rate saturates.
u_t = u_xx + 0.9303*exp(u/(1 + 0.05*u))/(1 + (u/8)^8)
x in [0, 1]; t in [0, 70]
u(x,0) = 0; u_x(0,t) = 0; u(1,t) = 0

# reference: Legendre spectral elements + LSODA, at two resolutions
# good to 5e-07 of the scale
# scale u=17.31
# expect x=0.7,t=5: u=0.5282068004399
# expect x=0,t=5: u=1.12333795442
# expect x=0.7,t=25: u=0.6300679151323
# expect x=0,t=25: u=1.360599854741
# expect x=0.7,t=70: u=11.13304485767
# expect x=0,t=70: u=17.31383555304
# expect x=0.7,t=35: u=0.6982950168911
# expect x=0,t=35: u=1.522182323012
# expect x=0.7,t=40: u=10.89439352211
# expect x=0,t=40: u=16.57125981532
# expect x=0.7,t=45: u=11.13304485767
# expect x=0,t=45: u=17.31383555304
