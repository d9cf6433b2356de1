# The logarithms of the three scales of a Gaussian process on 1,000 points, by marginal likelihood.
d = load("wave.csv"); n = len(d)
gaps = (outer(d.x, ones(n)) - outer(ones(n), d.x))^2
K = exp(height - exp(-2*width)*gaps/2) + exp(noise)*eye(n)
minimize((d.y@solve(K, d.y) + logdet(K))/2).value
