# Tissue is heated by a sinc-squared pulse, which is 0/0 at its peak; that is the middle of the run, and a time asked for.
T_t = 1.4e-7*T_xx + 50*(sin(3*(t - 4))/(3*(t - 4)))^2*cos(pi*x/0.002)
x in [0, 0.001]; t in [0, 8]
T(x,0) = 310; T_x(0,t) = 0; T(0.001,t) = 310

# reference: Duhamel's integral for one mode
# good to 1e-10 of the scale
# scale T=37.38
# expect x=0,t=2: T=310.4764971775
# expect x=0.0006,t=2: T=310.2800780137
# expect x=0,t=4: T=332.4277486993
# expect x=0.0006,t=4: T=323.1826999276
# expect x=0,t=4.5: T=346.8174204856
# expect x=0.0006,t=4.5: T=331.6407367889
# expect x=0,t=8: T=323.180306787
# expect x=0.0006,t=8: T=317.7471899501
