# The chained Rosenbrock function of 1,000 variables, minimised from zero.
R(x[1000]) = sum(100*(x[1:] - x[:-1]^2)^2 + (1 - x[:-1])^2)
minimize(R).value
