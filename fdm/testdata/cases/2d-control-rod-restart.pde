# The neutron flux in a bare core (cm, s) drops by 32 orders while the rods are in, and then climbs back; the values at the end carry every relative error made on the way.
n_t = 2e3*lap(n) + (1.7 - if(1 < t < 16, 6, 0))*n
x in [0, 200]; y in [0, 300]; t in [0, 93]
n(x,y,0) = 1e8*(sin(pi*x/200) + 0.4*sin(pi*x/100))*sin(pi*y/300)
n(0,y,t) = 0; n(200,y,t) = 0; n(x,0,t) = 0; n(x,300,t) = 0

# reference: two sine modes
# good to 1e-10 of the scale
# scale n=6.105e+08
# expect x=37,y=210,t=1: n=137336973.3276
# expect x=100,y=150,t=1: n=268369677.5024
# expect x=37,y=210,t=16: n=2.634994885554e-25
# expect x=100,y=150,t=16: n=5.932417910556e-25
# expect x=37,y=210,t=90: n=14029902.54507
# expect x=100,y=150,t=90: n=31586871.61062
# expect x=37,y=210,t=93: n=271178333.3252
# expect x=100,y=150,t=93: n=610529914.2889
