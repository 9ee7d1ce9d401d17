# Convection rolls of one wavelength grow from noise, and settle into stripes with defects.
# Swift and Hohenberg, Phys. Rev. A 15 (1977) 319.
u_t = r*u - (u + 2*lap(u) + lap(lap(u))) - u^3
r = 0.3; L = 16*pi
x in [0, L]; y in [0, L]; t in [0, 100]; tol 1e-3
periodic x, y
u(x,y,0) = 0.1*noise(2)
