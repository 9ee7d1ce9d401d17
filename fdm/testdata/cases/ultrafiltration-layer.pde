# Protein piles up against a membrane in a layer 2.5 um thick, in a 2 mm cell; the wall value is asked for.
c_t = dx(D*c_x + v*c); D = 5e-11; v = 2e-5
x in [0, 0.002]; t in [0, 30]
c(x,0) = 1; D*c_x(0,t) + v*c(0,t) = 0; c(0.002,t) = 1

# reference: Laplace transform on the half-line, inverted by Talbot at 30 digits
# good to 1e-10 of the scale
# scale c=241
# expect x=1e-05,t=0.1: c=1.00007292522
# expect x=2e-06,t=0.1: c=1.348456181183
# expect x=0,t=0.1: c=2.475228278362
# expect x=1e-05,t=3: c=1.384638149302
# expect x=2e-06,t=3: c=11.87373542084
# expect x=0,t=3: c=25.99993508343
# expect x=1e-05,t=30: c=5.34080641663
# expect x=2e-06,t=30: c=108.928817181
# expect x=0,t=30: c=242
