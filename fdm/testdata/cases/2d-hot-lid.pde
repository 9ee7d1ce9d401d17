# One side of a plate is hot and its neighbours cold; next to the corner, where the boundary value jumps, the error depends on distance in cells.
T_t = 1e-5*lap(T)
x in [0, 0.3]; y in [0, 0.2]; t in [0, 2000]
T(x,y,0) = 20; T(0,y,t) = 20; T(0.3,y,t) = 20; T(x,0,t) = 20; T(x,0.2,t) = 100
tol 1e-3

# reference: steady series plus a double sine series
# good to 1e-10 of the scale
# scale T=80
# expect x=0.15,y=0.1,t=100: T=22.0267464171
# expect x=0.02,y=0.19,t=100: T=73.91263157751
# expect x=0.29,y=0.196,t=100: T=80.11479664646
# expect x=0.002,y=0.195,t=100: T=39.252124888
# expect x=0.15,y=0.1,t=2000: T=50.4244572934
# expect x=0.02,y=0.19,t=2000: T=76.13009875789
# expect x=0.29,y=0.196,t=2000: T=80.56971121569
# expect x=0.002,y=0.195,t=2000: T=39.36622191077
