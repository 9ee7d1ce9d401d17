# A lightly damped duct is driven 0.4% off resonance for 300 periods; a small error in the wave speed changes the beat.
p_t = 2e-5*p_xx - v_x + sin(3.13*t)*cos(pi*x); v_t = 2e-5*v_xx - p_x
x in [0, 2]; t in [0, 600]
p(x,0) = 0; v(x,0) = 0
periodic x

# reference: one Fourier mode, by a matrix exponential
# good to 1e-10 of the scale
# scale p=83.72, v=83.99
# expect x=0.2,t=50.3: p=12.06392274433, v=-11.48706253458
# expect x=1.37,t=50.3: p=-5.922201268951, v=17.93564016027
# expect x=0.2,t=271: p=67.82417122112, v=-0.841028536254
# expect x=1.37,t=271: p=-33.295007054, v=1.313162973159
# expect x=0.2,t=540: p=3.524868660414, v=0.5442958412664
# expect x=1.37,t=540: p=-1.730364334719, v=-0.8498512409329
# expect x=0.2,t=600: p=-4.060235212623, v=-15.769660472
# expect x=1.37,t=600: p=1.993176733475, v=24.62239191473
