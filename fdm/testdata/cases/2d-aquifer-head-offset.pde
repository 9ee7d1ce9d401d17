# A small abstraction lowers the head by millimetres, on a datum of 1523.4 m.
h_t = 0.5*lap(h) - 2e-6*exp(-((x - 370)^2 + (y - 260)^2)/30^2)
x in [0, 1000]; y in [0, 600]; t in [0, 86400]
h(x,y,0) = 1523.4
h(0,y,t) = 1523.4; h(1000,y,t) = 1523.4; h(x,0,t) = 1523.4; h(x,600,t) = 1523.4

# reference: double sine series
# good to 1e-09 of the scale
# scale h=0.004628
# expect x=600,y=400,t=600: h=1523.4
# expect x=410,y=250,t=600: h=1523.399776604076
# expect x=370,y=260,t=600: h=1523.399237431926
# expect x=600,y=400,t=20000: h=1523.399939467582
# expect x=410,y=250,t=20000: h=1523.397671603291
# expect x=370,y=260,t=20000: h=1523.396565320833
# expect x=600,y=400,t=86400: h=1523.399453760477
# expect x=410,y=250,t=86400: h=1523.396508303525
# expect x=370,y=260,t=86400: h=1523.395372270718
