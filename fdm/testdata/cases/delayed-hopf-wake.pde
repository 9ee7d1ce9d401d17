# A Stuart-Landau oscillator is ramped through its Hopf point; both parts keep changing sign while the amplitude is 1e-18, and the onset is delayed by that depth.
a_t = 0.1*a_xx + g*a - 1.5*b; b_t = 0.1*b_xx + g*b + 1.5*a
g = t/80 - 1 - a^2 - b^2
x in [0, 2]; t in [0, 180]
a(x,0) = 0.3 + 0.1*cos(pi*x/2); b(x,0) = 0
a_x(0,t) = 0; a_x(2,t) = 0; b_x(0,t) = 0; b_x(2,t) = 0

# reference: Legendre spectral elements + LSODA, at two resolutions (for the amplitude; the phase is 1.5*t)
# good to 9e-08 of the scale
# scale a=1.105, b=1.11
# expect x=0,t=1: a=0.009336304342873, b=0.1316551482935
# expect x=1.3,t=1: a=0.006712358290078, b=0.09465378308426
# expect x=0,t=80: a=9.885874995347e-19, b=7.049844931049e-19
# expect x=1.3,t=80: a=9.885874983552e-19, b=7.049844922638e-19
# expect x=0,t=158: a=-0.00749342904093, b=-0.03891189115538
# expect x=1.3,t=158: a=-0.00749342904093, b=-0.03891189115538
# expect x=0,t=161: a=-0.5673175258041, b=0.2416216186057
# expect x=1.3,t=161: a=-0.5673175258041, b=0.2416216186057
# expect x=0,t=180: a=1.098351119818, b=-0.1964280859903
# expect x=1.3,t=180: a=1.098351119818, b=-0.1964280859903
