# The third moment of an allele's frequency under genetic drift; the diffusivity vanishes at both ends.
u_t = x*(1 - x)/(4*N)*u_xx; N = 1e4
x in [0, 1]; t in [0, 1e5]
u(x,0) = x^3; u(0,t) = 0; u(1,t) = 1

# reference: polynomial eigenfunctions
# good to 1e-10 of the scale
# scale u=1
# expect x=0.002,t=500: u=2.106570745644e-06
# expect x=0.4,t=500: u=0.07115427534169
# expect x=0.995,t=500: u=0.9854370654785
# expect x=0.002,t=20000: u=0.0009480576973869
# expect x=0.4,t=20000: u=0.2687582908191
# expect x=0.995,t=20000: u=0.992132092791
# expect x=0.002,t=100000: u=0.001979826890754
# expect x=0.4,t=100000: u=0.397574346422
# expect x=0.995,t=100000: u=0.9949497173172
