# A digital option an hour and a day from expiry, next to the strike, in a run of a year.
V_t = 0.02*x^2*V_xx + 0.03*x*V_x - 0.03*V
x in [20, 500]; t in [0, 1]
V(x,0) = if(x > 103, 1, 0); V(20,t) = 0; V(500,t) = exp(-0.03*t)

# reference: closed form
# good to 1e-10 of the scale
# scale V=1
# expect x=104,t=1: V=0.5232222640468
# expect x=103,t=1: V=0.5045722918444
# expect x=102.8,t=1: V=0.5008137290843
# expect x=104,t=0.00274: V=0.8225856389491
# expect x=103,t=0.00274: V=0.5010029465423
# expect x=102.8,t=0.00274: V=0.4273485953356
# expect x=104,t=0.000114: V=0.9999935622134
# expect x=103,t=0.000114: V=0.5002112661617
# expect x=102.8,t=0.000114: V=0.1815011656207
