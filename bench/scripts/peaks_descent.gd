# 20 fixed steps on the mean squared error of the peaks.
include("peaks.gd")
descend(mean((b0*exp(-b1*x) + b2*exp(-((x - b3)/b4)^2) + b5*exp(-((x - b6)/b7)^2) - y)^2),
    from=start, lr=1e-8, eps=0, nmax=20).value
