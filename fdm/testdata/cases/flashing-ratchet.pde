# A flashing ratchet (um, ms): a potential switched on and off pumps particles along a channel, which its time average does not.
p_t = dx(0.05*(p_x + on*(6*pi*cos(2*pi*x) + 3*pi*cos(4*pi*x))*p))
on = mod(t, 1) < 0.5
x in [0, 4]; t in [0, 20]
p(x,0) = exp(-((x - 1.8)/0.2)^2); J = p_x + on*(6*pi*cos(2*pi*x) + 3*pi*cos(4*pi*x))*p
J(0,t) = 0; J(4,t) = 0

# reference: Legendre spectral elements + LSODA, at two resolutions
# good to 9e-07 of the scale
# scale p=1.714
# expect x=0.81,t=0.4: p=0.0003320440103764
# expect x=1.81,t=0.4: p=1.706344965087
# expect x=2.81,t=0.4: p=0.001114765821217
# expect x=0.81,t=10.45: p=0.1963311995453
# expect x=1.81,t=10.45: p=0.8718261073028
# expect x=2.81,t=10.45: p=0.3776161016058
# expect x=0.81,t=19.4: p=0.2409664048925
# expect x=1.81,t=19.4: p=0.5960621410135
# expect x=2.81,t=19.4: p=0.4436604589158
# expect x=0.81,t=20: p=0.08831368874658
# expect x=1.81,t=20: p=0.2170361879271
# expect x=2.81,t=20: p=0.1656465557048
