# Hot air charges a rock bed, with no diffusion at all; the air crosses in 4 s and the thermal front in two hours.
a_t = -0.5*a_x - 8*(a - s); s_t = 0.004*(a - s)
x in [0, 2]; t in [0, 10800]
a(x,0) = 290; s(x,0) = 290; a(0,t) = 590 - 300*exp(-t/20)

# reference: Schumann's kernel, by quadrature
# good to 1e-10 of the scale
# scale a=300, s=300
# expect x=0.05,t=30: a=400.6130549639, s=297.6846589376
# expect x=0.1,t=300: a=444.3910898643, s=369.876204827
# expect x=0.5,t=2000: a=452.6109926733, s=422.3791748704
# expect x=1,t=2000: a=307.3565220361, s=301.1565114303
# expect x=1,t=5000: a=520.8996452279, s=504.6656447622
# expect x=2,t=5000: a=305.7820371472, s=301.736629647
# expect x=1.5,t=10800: a=587.6670831557, s=586.7373642894
# expect x=2,t=8000: a=446.0645965516, s=431.0652959997
