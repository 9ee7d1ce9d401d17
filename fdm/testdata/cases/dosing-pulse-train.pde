# A drug (mm, hours) is infused for one minute a day for a month, through `mod`; each pulse is 1/43,200 of the run.
c_t = 0.3*c_xx - 0.08*c + if(7 < mod(t, 24) < 7 + 1/60, 600, 0)*exp(-x^2)
x in [0, 10]; t in [0, 720]
c(x,0) = 0; c_x(0,t) = 0; c_x(10,t) = 0

# reference: cosine series, summed over the pulses
# good to 1e-10 of the scale
# scale c=10.24
# expect x=0,t=8: c=6.242022044511
# expect x=2.5,t=8: c=0.3596652835486
# expect x=0,t=240: c=0.6157445801074
# expect x=2.5,t=240: c=0.4684579907166
# expect x=0,t=415.01: c=6.280340249325
# expect x=2.5,t=415.01: c=0.2588645812197
# expect x=0,t=704: c=6.514683013236
# expect x=2.5,t=704: c=0.5852683748789
# expect x=0,t=720: c=0.6157445813308
# expect x=2.5,t=720: c=0.46845799194
