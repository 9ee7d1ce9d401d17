# A tracer goes round a loop 40 times; errors of phase pile up, and at whole laps it looks as if it had not moved.
c_t = 1e-5*c_xx - 0.4*c_x
x in [0, 20]; t in [0, 2000]
c(x,0) = exp(-((x - 3)/0.5)^2) + exp(-((x - 23)/0.5)^2)
periodic x

# reference: closed form
# good to 1e-10 of the scale
# scale c=1
# expect x=13,t=25: c=0.9980059800697
# expect x=3,t=25: c=1.881365336178e-173
# expect x=3.3,t=1000: c=0.68075361975
# expect x=17.6,t=1637: c=0.7841867330324
# expect x=3,t=1637: c=5.318829348799e-38
# expect x=3,t=2000: c=0.8703882797785
# expect x=2.6,t=2000: c=0.5359768264143
# expect x=3.4,t=2000: c=0.5359768264143
