# A large release of predators drives the prey down by some 20 orders; the prey return when the predators have starved, at a time set by that minimum.
n_t = 0.5*n_xx + n*(1 - n/10) - n*p
p_t = 0.2*p_xx + 0.02*n*p - 0.25*p
x in [0, 4]; t in [0, 90]
n(x,0) = 2; p(x,0) = 16 + 2*cos(pi*x/4)
n_x(0,t) = 0; n_x(4,t) = 0; p_x(0,t) = 0; p_x(4,t) = 0

# reference: Legendre spectral elements + LSODA, at two resolutions
# good to 5e-08 of the scale
# scale n=10, p=18
# expect x=0,t=0.1: n=0.3707983552248, p=17.56542733736
# expect x=4,t=0.1: n=0.545130515782, p=13.70880272572
# expect x=0,t=11: n=7.930802140633e-21, p=1.058512410356
# expect x=4,t=11: n=1.620719817146e-20, p=0.9927007659819
# expect x=0,t=62: n=2.196642951258, p=3.128208951368e-06
# expect x=4,t=62: n=2.196643371295, p=3.127837401764e-06
# expect x=0,t=65: n=8.497136298262, p=2.05418872676e-06
# expect x=4,t=65: n=8.497136423977, p=2.0540202482e-06
# expect x=0,t=67: n=9.766215587595, p=1.807656558497e-06
# expect x=4,t=67: n=9.766215600648, p=1.807540719588e-06
