# A bistable fibre is stimulated just above threshold; it lingers near the critical nucleus, so the time of the wave is sensitive to every early error.
V_t = V_xx + V*(V - 0.2)*(1 - V)
x in [0, 60]; t in [0, 120]
V(x,0) = 0.425*exp(-(x/3)^2); V_x(0,t) = 0; V_x(60,t) = 0

# reference: Legendre spectral elements + LSODA, at two resolutions
# good to 9e-08 of the scale
# scale V=1
# expect x=0,t=20: V=0.3352153737101
# expect x=3,t=20: V=0.2356344614974
# expect x=0,t=35: V=0.6625064649757
# expect x=5,t=45: V=0.8516706958139
# expect x=14,t=60: V=0.4856071223946
# expect x=27,t=90: V=0.4379061930881
# expect x=20,t=120: V=0.9999988776486
# expect x=43,t=120: V=0.0715332337429
# expect x=39,t=120: V=0.5658784372632
