# A gas plume (m, years) spreads under a caprock four times as permeable along x; an elliptical degenerate front crosses the grid at every angle.
h_t = dx(50*h*h_x) + dy(12.5*h*h_y)
x in [0, 50]; y in [0, 25]; t in [1, 16]
h(x,y,1) = max(1 - x^2/400 - y^2/100, 0)
h_x(0,y,t) = 0; h_x(50,y,t) = 0; h_y(x,0,t) = 0; h_y(x,25,t) = 0
tol 1e-3

# reference: Barenblatt's solution, stretched
# good to 1e-10 of the scale
# scale h=1
# expect x=0,y=0,t=4: h=0.5
# expect x=17,y=9,t=4: h=0.116875
# expect x=35,y=2,t=4: h=0
# expect x=3,y=17,t=4: h=0
# expect x=0,y=0,t=16: h=0.25
# expect x=17,y=9,t=16: h=0.15421875
# expect x=35,y=2,t=16: h=0.05609375
# expect x=3,y=17,t=16: h=0.06796875
