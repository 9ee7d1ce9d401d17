# A bleached rectangle (um, s) recovers; its edge and corner are asked for after 20 ms.
f_t = 5*lap(f)
x in [0, 30]; y in [0, 20]; t in [0, 20]
f(x,y,0) = if(11.3 < x < 14.1 and 7.7 < y < 9.4, 0.2, 1)
f_x(0,y,t) = 0; f_x(30,y,t) = 0; f_y(x,0,t) = 0; f_y(x,20,t) = 0
tol 1e-4

# reference: error functions and their images
# good to 1e-10 of the scale
# scale f=0.8
# expect x=12.7,y=8.5,t=20: f=0.9932300535107
# expect x=14.4,y=8.5,t=20: f=0.9933941894721
# expect x=11.3,y=7.7,t=20: f=0.9930810197783
# expect x=12.7,y=8.5,t=0.5: f=0.8889693569908
# expect x=14.4,y=8.5,t=0.5: f=0.913824059788
# expect x=11.3,y=7.7,t=0.5: f=0.9126964135336
# expect x=12.7,y=8.5,t=0.02: f=0.2484377042663
# expect x=14.4,y=8.5,t=0.02: f=0.8109019957751
# expect x=11.3,y=7.7,t=0.02: f=0.8000287860478
