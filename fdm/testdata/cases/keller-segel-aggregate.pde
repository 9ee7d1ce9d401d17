# Cells (mm, min) gather by chemotaxis from a ripple of one part in ten thousand into a peak much thinner than anything in the data.
n_t = dx(0.01*n_x - 0.04*n*c_x); c_t = 0.1*c_xx + n - c
x in [0, 1]; t in [0, 150]
n(x,0) = 1 + 1e-4*cos(pi*x); c(x,0) = 1
n_x(0,t) = 0; n_x(1,t) = 0; c_x(0,t) = 0; c_x(1,t) = 0

# reference: Legendre spectral elements + LSODA, at two resolutions (for the departure from 1)
# good to 6e-09 of the scale
# scale n=14.84, c=2.463
# expect x=0.6,t=60: n=0.992967312991, c=0.9966927370415
# expect x=0.08,t=60: n=1.021498390613, c=1.010258592917
# expect x=0,t=60: n=1.022229064272, c=1.010597724879
# expect x=0.6,t=150: n=0.002881002781408, c=0.5261057687552
# expect x=0.08,t=150: n=4.429625222404, c=2.436337304104
# expect x=0,t=150: n=14.84493289266, c=2.738697391623
# expect x=0.6,t=90: n=0.8462958091929, c=0.9389419975728
# expect x=0.08,t=90: n=1.408760904497, c=1.17141712066
# expect x=0,t=90: n=1.435830755394, c=1.178965145593
# expect x=0.6,t=100: n=0.5683495478852, c=0.8284385442291
# expect x=0.08,t=100: n=2.38455600876, c=1.469924509594
# expect x=0,t=100: n=2.644507228393, c=1.503470713606
