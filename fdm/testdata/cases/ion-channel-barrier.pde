# An ion (nm, ns) leaks over a tilted barrier of some 12 kT; the well relaxes in a tenth of a nanosecond and empties in tens of microseconds.
p_t = dx(J); J = 0.5*(p_x + (-6*pi*sin(pi*x) - 1)*p)
x in [-1, 1]; t in [0, 2e5]
p(x,0) = exp(-6*(1 + cos(pi*x)))*(1 - tanh(8*x)); J(-1,t) = 0; J(1,t) = 0

# reference: Legendre spectral elements + LSODA, at two resolutions (for p over the Boltzmann factor)
# good to 2e-09 of the scale
# scale p=2
# expect x=-1,t=3000: p=1.217614736669
# expect x=-0.85,t=3000: p=0.7355988537692
# expect x=0.9,t=3000: p=0.4783163756544
# expect x=1,t=3000: p=0.7090530106256
# expect x=-1,t=30000: p=0.2716687783411
# expect x=-0.85,t=30000: p=0.1641240461869
# expect x=0.9,t=30000: p=1.2703905358
# expect x=1,t=30000: p=1.883224085344
# expect x=-1,t=200000: p=0.2572832491763
# expect x=-0.85,t=200000: p=0.1554333092171
# expect x=0.9,t=200000: p=1.282436050484
# expect x=1,t=200000: p=1.901080361478
