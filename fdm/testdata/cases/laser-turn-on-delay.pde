# A gain-switched laser (ns): the photon density sinks below 1e-17 while the carriers recover, and its depth sets the time of the spike.
S_t = 0.5*S_xx + 100*(N - 1)*S
N_t = 2*N_xx + if(t > 1, 2, 0.3) - N - N*S
x in [0, 5]; t in [0, 3.2]
S(x,0) = 1; N(x,0) = 1
S_x(0,t) = 0; S_x(5,t) = 0; N_x(0,t) = 0; N_x(5,t) = 0

# reference: uniform in space; the rate equations in log S, by DOP853 at two tolerances
# good to 1e-10 of the scale
# scale S=15.97, N=1.119
# expect x=1.7,t=0.1: S=0.474291507362, N=0.8636408989866
# expect x=1.7,t=1.35: S=3.132684564969e-18, N=0.9567497829393
# expect x=1.7,t=2.4: S=0.04397233468982, N=1.633805848372
# expect x=1.7,t=2.45: S=1.056391863882, N=1.625922077649
# expect x=1.7,t=2.48: S=6.03659439177, N=1.500329003936
# expect x=1.7,t=2.51: S=15.56985499025, N=1.090189326881
# expect x=1.7,t=2.54: S=11.11394534028, N=0.7339856578525
# expect x=1.7,t=3.2: S=0.05335751247415, N=1.22705297439
# expect x=1.7,t=2.6: S=1.313828212467, N=0.6235288282634
