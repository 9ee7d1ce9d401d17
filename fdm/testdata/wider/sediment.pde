# No flux counts a drift that is written as a derivative of a flux.
u_t = u_hh + dh(u)
h in [0, 1]; t in [0, 10]
u(h,0) = 1; no flux

# reference: closed form
# good to 1e-09 of the scale
# scale u=1
# expect h=0,t=10: u=1.581976707
# expect h=0.7,t=10: u=0.7855863836
