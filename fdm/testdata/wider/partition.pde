# Two phases meet at x = 0, from a start that disagrees with their partition coefficient.
a_t = a_xx; b_t = 0.25*b_xx
x in [0, 1]; t in [0, 0.01]
a(x,0) = 1; b(x,0) = 0
a(0,t) = 2*b(0,t); a_x(0,t) + 0.25*b_x(0,t) = 0
no flux

# reference: the similarity solution on a half line, a = 1 - erfc(x/(2 sqrt(t)))/5 and b = 2 erfc(x/sqrt(t))/5
# good to 1e-10 of the scale
# scale a=0.2, b=0.4
# expect x=0,t=0.005: a=0.8, b=0.4
# expect x=0.1,t=0.01: a=0.9040999756, b=0.0629196828
