# Darken's couple: a step in silicon drives carbon uphill through a cross term, making a near-jump in a species that starts almost uniform.
C_t = 4.8e-11*C_xx + 3.4e-12*Si_xx; Si_t = 2.3e-13*Si_xx
x in [-0.025, 0.025]; t in [0, 1.1e6]
C(x,0) = if(x < 0, 0.48, 0.44); Si(x,0) = if(x < 0, 3.8, 0)
C_x(-0.025,t) = 0; C_x(0.025,t) = 0; Si_x(-0.025,t) = 0; Si_x(0.025,t) = 0

# reference: sine series in the eigenvectors of the diffusion matrix
# good to 1e-10 of the scale
# scale C=0.2253, Si=3.8
# expect x=-0.01,t=100000: C=0.4798061423214, Si=3.8
# expect x=0.003,t=100000: C=0.4916798595865, Si=0
# expect x=-0.0008,t=100000: C=0.3564224260677, Si=3.799636216206
# expect x=0.0003,t=100000: C=0.5613656278281, Si=0.3075830222929
# expect x=-0.01,t=1100000: C=0.4286819160791, Si=3.8
# expect x=0.003,t=1100000: C=0.5595774351223, Si=4.695328712834e-05
# expect x=-0.0008,t=1100000: C=0.3696612921674, Si=3.304593437309
# expect x=0.0003,t=1100000: C=0.5005764377727, Si=1.279106508951
