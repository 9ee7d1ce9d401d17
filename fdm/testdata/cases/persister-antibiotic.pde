# Bacteria and their persisters (cells per mL) fall by 29 orders under five days of antibiotic, and the persisters reseed the colony.
n_t = 0.04*n_xx + if(2 < t < 122, -4, 1.2*(1 - (n + p)/1e9))*n - 1e-3*n + 0.5*p
p_t = 0.004*p_xx + 1e-3*n - 0.5*p
x in [0, 3]; t in [0, 200]
n(x,0) = 1e8*(1 + 0.8*cos(pi*x/3)); p(x,0) = 1e4
n_x(0,t) = 0; n_x(3,t) = 0; p_x(0,t) = 0; p_x(3,t) = 0

# reference: Legendre spectral elements + LSODA, at two resolutions
# good to 4e-08 of the scale
# scale n=9.98e+08, p=1.996e+06
# expect x=0,t=2: n=696942450.5106, p=594957.6395881
# expect x=3,t=2: n=231177819.3204, p=141130.3798058
# expect x=0,t=122: n=8.906649149161e-22, p=6.252004655238e-21
# expect x=3,t=122: n=4.629112656977e-22, p=3.222919807539e-21
# expect x=0,t=174: n=2608048.149197, p=1537.604212431
# expect x=3,t=174: n=2442707.19576, p=1437.778851594
# expect x=0,t=177: n=86852626.40722, p=53084.15253805
# expect x=3,t=177: n=82395172.10643, p=50192.24976279
# expect x=0,t=180: n=775131599.0054, p=759812.1951732
# expect x=3,t=180: n=766255475.8731, p=742424.3303821
