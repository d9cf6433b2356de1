# Exponential smoothing of a made-up series: a level that wanders, seen through noise.

y = 50 + cumsum(normal(2000, seed=1)) + 3*normal(2000, seed=2)

# The level before each value is its forecast.
level(alpha, first) = iterate({s: s + alpha*(y[step] - s)}, from={s: first}, steps=len(y)).s
found = fit(y ~ level(alpha, first)[:-1], from={alpha: 0.5, first: y[0]})
found
print("next forecast:", level(found.at)[-1])

# For such a series, theory gives the best weight from the ratio of the two variances.
q = 1/9
best = (sqrt(q^2 + 4*q) - q)/2
assert abs(found.at.alpha - best) < 3*found.stderr.alpha
