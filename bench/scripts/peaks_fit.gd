# The peaks fitted, with standard errors.
include("peaks.gd")
fit(y ~ b0*exp(-b1*x) + b2*exp(-((x - b3)/b4)^2) + b5*exp(-((x - b6)/b7)^2), from=start).at.b0
