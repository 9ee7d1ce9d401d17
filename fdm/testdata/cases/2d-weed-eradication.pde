# A trace of a weed (m, weeks) is sprayed down to 1e-58 of the capacity, and still takes the field over.
w_t = 2*lap(w) + 0.8*w*(1 - w) - if(t < 35, 4, 0)*w
x in [0, 10]; y in [0, 5]; t in [0, 230]
w(x,y,0) = 1e-9*(1 + 0.9*cos(pi*x/10)*cos(pi*y/5))
w_x(0,y,t) = 0; w_x(10,y,t) = 0; w_y(x,0,t) = 0; w_y(x,5,t) = 0

# reference: linear while small, then uniform and logistic
# good to 1e-09 of the scale
# scale w=1
# expect x=0,y=0,t=35: w=2.285693676719e-58
# expect x=6.3,y=1.9,t=35: w=2.285693676719e-58
# expect x=0,y=0,t=230: w=0.9999999999222
# expect x=6.3,y=1.9,t=230: w=0.9999999999222
# expect x=0,y=0,t=197: w=0.0421576985879
# expect x=6.3,y=1.9,t=197: w=0.0421576985879
# expect x=0,y=0,t=203: w=0.8424715960272
# expect x=6.3,y=1.9,t=203: w=0.8424715960272
# expect x=0,y=0,t=201: w=0.5191741333679
# expect x=6.3,y=1.9,t=201: w=0.5191741333679
