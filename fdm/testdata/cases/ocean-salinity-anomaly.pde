# A salinity anomaly of 2e-4 on 34.7 rises and spreads over 30 years; a flat profile is right to six digits.
S_t = 1e-5*S_xx - 1e-6*S_x
x in [0, 4000]; t in [0, 1e9]
S(x,0) = 34.7 + 2e-4*exp(-((x - 1500)/50)^2); S(0,t) = 34.7; S(4000,t) = 34.7

# reference: closed form
# good to 1e-10 of the scale
# scale S=0.0002
# expect x=1510,t=10000000: S=34.70018569533818
# expect x=1560,t=10000000: S=34.70007841681634
# expect x=1700,t=200000000: S=34.7000975900073
# expect x=1790,t=200000000: S=34.70004512094416
# expect x=2000,t=200000000: S=34.70000001848763
# expect x=2300,t=1000000000: S=34.70001892595431
# expect x=2500,t=1000000000: S=34.70004850712501
