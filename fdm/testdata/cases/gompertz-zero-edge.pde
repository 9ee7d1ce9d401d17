# A Gompertz tumour (mm, days): the Gaussian tail underflows to 0, where the rate n*log(n) is 0 times infinity, and the tail grows fastest.
n_t = 0.01*n_xx - 0.1*n*log(n)
x in [0, 25]; t in [0, 25]
n(x,0) = 0.01*exp(-2*x^2); n_x(0,t) = 0; n_x(25,t) = 0

# reference: a Gaussian whose width and height obey ODEs, by quadrature
# good to 1e-10 of the scale
# scale n=0.6481
# expect x=0,t=5: n=0.05516342400392
# expect x=1.5,t=5: n=0.006919651923143
# expect x=4,t=5: n=2.14046605092e-08
# expect x=0,t=15: n=0.3243618079564
# expect x=1.5,t=15: n=0.1746223025984
# expect x=4,t=15: n=0.003968611514541
# expect x=0,t=25: n=0.648131203723
# expect x=1.5,t=25: n=0.5238003376625
# expect x=4,t=25: n=0.1425297004382
