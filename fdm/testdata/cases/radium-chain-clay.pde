# Radium, radon and lead-210 in clay (m, years): a linear chain whose rates and amounts span five orders, followed for 20,000 years.
Ra_t = 1e-4*Ra_xx - 4.33e-4*Ra
Rn_t = 3e-2*Rn_xx + 4.33e-4*Ra - 66.2*Rn
Pb_t = 1e-5*Pb_xx + 66.2*Rn - 3.11e-2*Pb
x in [0, 2]; t in [0, 2e4]
Ra(x,0) = 1 + 0.8*cos(pi*x/2) + 0.2*cos(5*pi*x/2); Rn(x,0) = 0; Pb(x,0) = 0
Ra_x(0,t) = 0; Ra_x(2,t) = 0; Rn_x(0,t) = 0; Rn_x(2,t) = 0; Pb_x(0,t) = 0; Pb_x(2,t) = 0

# reference: Bateman's solution for each cosine mode
# good to 1e-10 of the scale
# scale Ra=2, Rn=1.304e-05, Pb=0.02472
# expect x=0,t=0.01: Ra=1.999977029537, Rn=6.327789088631e-06, Pb=2.324400128345e-06
# expect x=1.3,t=0.01: Ra=0.495393718363, Rn=1.572912488112e-06, Pb=5.771083837286e-07
# expect x=0,t=30: Ra=1.935012029062, Rn=1.262178597046e-05, Pb=0.01650287678363
# expect x=1.3,t=30: Ra=0.5152203077668, Rn=3.393127009394e-06, Pb=0.004324458622023
# expect x=0,t=900: Ra=1.111699400108, Rn=7.268182247479e-06, Pb=0.01573585729072
# expect x=1.3,t=900: Ra=0.4798956098446, Rn=3.140415030057e-06, Pb=0.006757732563385
# expect x=0,t=20000: Ra=0.0001743818746723, Rn=1.140594633967e-09, Pb=2.462272537674e-06
# expect x=1.3,t=20000: Ra=0.0001729314206136, Rn=1.131118024131e-09, Pb=2.441666430492e-06
# expect x=0,t=5000: Ra=0.1414832666294, Rn=9.252231000386e-07, Pb=0.0020000035219
# expect x=1.3,t=5000: Ra=0.1026132558283, Rn=6.712640556538e-07, Pb=0.001447790506988
