# An option to exchange two correlated assets, in log prices; the kink of the payoff runs along the diagonal, across a mixed derivative.
V_t = 0.045*(V_xx - V_x) + 0.036*V_xy + 0.02*(V_yy - V_y)
x in [-2, 2]; y in [-1.5, 1.5]; t in [0, 0.5]
P = max(exp(x) - exp(y), 0)
V(x,y,0) = P; V(-2,y,t) = P; V(2,y,t) = P; V(x,-1.5,t) = P; V(x,1.5,t) = P
tol 1e-4

# reference: Margrabe's formula; the boundaries are over nine standard deviations from the points
# good to 1e-10 of the scale
# scale V=7.166
# expect x=0.3,y=-0.1,t=0.5: V=0.4456162223978
# expect x=-0.2,y=0,t=0.5: V=0.00908573629823
# expect x=0.11,y=0.13,t=0.5: V=0.06576120110291
# expect x=0,y=0,t=0.5: V=0.06785542045166
# expect x=0.3,y=-0.1,t=0.02: V=0.44502138954
# expect x=-0.2,y=0,t=0.02: V=1.070729444666e-11
# expect x=0.11,y=0.13,t=0.02: V=0.006612355094148
# expect x=0,y=0,t=0.02: V=0.01358682776147
