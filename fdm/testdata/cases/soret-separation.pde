# A temperature gradient set up in seconds separates a mixture over an hour, through a cross flux that also enters the wall conditions.
T_t = 1e-7*T_xx; c_t = dx(J); J = 1e-9*(c_x + 0.02*c*(1 - c)*T_x)
x in [0, 0.002]; t in [0, 3600]
T(x,0) = 295; c(x,0) = 0.3
T_x(0,t) = T_x(0.002,t) = 15000*(1 - exp(-t/5)); J(0,t) = 0; J(0.002,t) = 0

# reference: Legendre spectral elements + LSODA, at two resolutions
# good to 2e-08 of the scale
# scale T=30, c=0.1252
# expect x=0,t=10: T=284.680218169, c=0.3044597913283
# expect x=0.0015,t=10: T=299.6399609734, c=0.3001968330506
# expect x=0.002,t=10: T=305.319781831, c=0.2955698940555
# expect x=0,t=300: T=280.0000000002, c=0.3390870690347
# expect x=0.0015,t=300: T=302.5000000002, c=0.2859364183923
# expect x=0.002,t=300: T=309.9999999998, c=0.2630426883979
# expect x=0,t=3600: T=279.9999999984, c=0.3650949953474
# expect x=0.0015,t=3600: T=302.4999999978, c=0.2683003423252
# expect x=0.002,t=3600: T=309.9999999978, c=0.2398953703675
