# A pressure wave of 0.05 Pa enters the soil on top of one atmosphere.
p_t = 0.02*p_xx
x in [0, 10]; t in [0, 3600]
p(x,0) = 101325; p(0,t) = 101325 + 0.05*sin(2*pi*t/600); p_x(10,t) = 0

# reference: periodic solution plus a sine series
# good to 1e-09 of the scale
# scale p=0.1
# expect x=0.4,t=170: p=101325.0418516975
# expect x=2,t=170: p=101325.0169017999
# expect x=5,t=170: p=101325.0011899274
# expect x=0.4,t=1900: p=101325.0304830064
# expect x=2,t=1900: p=101325.0007872216
# expect x=5,t=1900: p=101324.9969571532
# expect x=0.4,t=3600: p=101324.9917506197
# expect x=2,t=3600: p=101324.9848113723
# expect x=5,t=3600: p=101324.9982029618
