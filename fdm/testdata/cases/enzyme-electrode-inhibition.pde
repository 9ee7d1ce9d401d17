# An enzyme on a wall is inhibited by its substrate; as the bath is diluted the wall jumps from one branch of a nonlinear condition to the other.
s_t = 5e-10*s_xx
x in [0, 1e-4]; t in [0, 600]
s(x,0) = 20; s(1e-4,t) = 20*exp(-t/300)
5e-10*s_x(0,t) = 1e-4*s(0,t)/(0.2 + s(0,t) + 2*s(0,t)^2)

# reference: Legendre spectral elements + LSODA, at two resolutions
# good to 1e-09 of the scale
# scale s=19.97
# expect x=5e-05,t=50: s=17.08615816526
# expect x=0,t=50: s=16.94920654671
# expect x=5e-05,t=600: s=1.38067121428
# expect x=0,t=600: s=0.03160999348911
# expect x=5e-05,t=370: s=4.908122554815
# expect x=0,t=370: s=3.850101238015
# expect x=5e-05,t=400: s=3.951605517701
# expect x=0,t=400: s=2.418849644386
# expect x=5e-05,t=425: s=2.480048555259
# expect x=0,t=425: s=0.06674090300025
# expect x=5e-05,t=415: s=2.647858820092
# expect x=0,t=415: s=0.07547251828638
