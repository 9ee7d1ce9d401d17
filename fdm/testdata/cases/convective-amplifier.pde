# A trace of 1e-14 at the inlet of an autocatalytic tube is amplified along the flow, and fixes where a standing front sits.
c_t = 2e-4*c_xx - 0.02*c_x + 0.3*c*(1 - c)
x in [0, 2.5]; t in [0, 300]
c(x,0) = 0; c(0,t) = 1e-14*(1 - exp(-t)); c_x(2.5,t) = 0

# reference: Legendre spectral elements + LSODA, at two resolutions
# good to 1e-09 of the scale
# scale c=0.9999
# expect x=2.2,t=100: c=0.004736532393692
# expect x=1.6,t=100: c=0.002738943639153
# expect x=1.85,t=100: c=0.009538163287426
# expect x=1.75,t=100: c=0.006871022544758
# expect x=2.2,t=112: c=0.2682860424084
# expect x=1.6,t=112: c=0.01130318285583
# expect x=1.85,t=112: c=0.1041417308347
# expect x=1.75,t=112: c=0.05038270076042
# expect x=2.2,t=300: c=0.9968627754203
# expect x=1.6,t=300: c=0.05343357564691
# expect x=1.85,t=300: c=0.7442575987564
# expect x=1.75,t=300: c=0.4047917710671
