# A magnet is cooled slowly through its critical point; the order parameter falls to 1e-45, and must come back with the negative sign of its initial mean.
m_t = 0.05*m_xx + (t/200 - 1)*m - m^3
x in [0, 1]; t in [0, 450]
m(x,0) = -0.05 + 0.4*cos(pi*x); m_x(0,t) = 0; m_x(1,t) = 0

# reference: Legendre spectral elements + LSODA, at two resolutions
# good to 3e-07 of the scale
# scale m=1.117
# expect x=0,t=1: m=0.06967433507809
# expect x=1,t=1: m=-0.1032622374371
# expect x=0,t=200: m=-1.721463926898e-45
# expect x=1,t=200: m=-1.721463926898e-45
# expect x=0,t=399: m=-0.0170637177054
# expect x=1,t=399: m=-0.0170637177054
# expect x=0,t=403: m=-0.6910125988335
# expect x=1,t=403: m=-0.6910125988335
# expect x=0,t=450: m=-1.117136315847
# expect x=1,t=450: m=-1.117136315847
