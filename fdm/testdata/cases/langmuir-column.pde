# An overloaded chromatography column (cm, s): a Langmuir isotherm steepens the front of the band and drags out its tail.
(1 + 4/(1 + 0.2*c)^2)*c_t = 1e-3*c_xx - 0.1*c_x
x in [0, 10]; t in [0, 600]
c(x,0) = 0; 0.1*c(0,t) - 1e-3*c_x(0,t) = 0.5*(tanh((t - 15)/2) - tanh((t - 45)/2)); c_x(10,t) = 0

# reference: Legendre spectral elements + LSODA, at two resolutions
# good to 4e-07 of the scale
# scale c=10
# expect x=1,t=60: c=7.440344710979
# expect x=2,t=60: c=0.006700097524293
# expect x=4,t=200: c=0.9933942575455
# expect x=5.5,t=200: c=2.476609915931
# expect x=10,t=500: c=0.3682087643337
# expect x=10,t=360: c=1.8501379482
# expect x=10,t=330: c=2.38117142154
# expect x=6.5,t=200: c=3.544859645499
# expect x=1.9,t=60: c=7.681477915601
# expect x=6,t=200: c=3.001031435408
