# A reporter is made only while the sum of two signals (nM) is within 0.01 of 47; neither signal alone marks the window.
a_t = 400*a_xx + 0.01; b_t = 100*b_xx + 0.02
g_t = 2*sech((a + b - 47)/0.01)^2
x in [0, 1000]; t in [0, 3600]
a(x,0) = 2 + 0.5*cos(pi*x/1000); b(x,0) = 1 - 0.3*cos(pi*x/1000); g(x,0) = 0
a_x(0,t) = 0; a_x(1000,t) = 0; b_x(0,t) = 0; b_x(1000,t) = 0

# reference: closed form for a and b, quadrature for g
# good to 1e-10 of the scale
# scale a=36.5, b=72.31, g=1.336
# expect x=0,t=1400: a=16.00198899529, b=28.92465799169, g=0
# expect x=410,t=1400: a=16.000554912, b=28.97898024977, g=0
# expect x=1000,t=1400: a=15.99801100471, b=29.07534200831, g=0
# expect x=0,t=1467: a=16.67152672396, b=30.26947893151, g=9.996140448315e-06
# expect x=410,t=1467: a=16.67042594241, b=30.3203252491, g=0.1810940914367
# expect x=1000,t=1467: a=16.66847327604, b=30.41052106849, g=1.336169955569
# expect x=0,t=3600: a=38.00000033626, b=72.99140891627, g=1.330517688153
# expect x=410,t=3600: a=38.00000009381, b=72.99760316405, g=1.33254567503
# expect x=1000,t=3600: a=37.99999966374, b=73.00859108373, g=1.336170139434
