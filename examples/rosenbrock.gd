# Rosenbrock's curved valley, by gradient descent and by minimize.
f(x, y) = 100*(y - x^2)^2 + (1 - x)^2

# A rate that is stable across the valley creeps along it.
slow = descend(f, from=[-1.2, 1], lr=0.001, gtol=1e-4, nmax=inf)
slow

# Second derivatives follow the bend.
fast = minimize(f, from=[-1.2, 1])
fast
plot(slow, fast)

assert slow.steps > 10000 and abs(slow.at.x - 1) > 1e-5
assert fast.converged and fast.steps < 30 and abs(fast.at.x - 1) < 1e-14

# The same valley in 1000 variables. Its Hessian is a band, which minimize sees in the formula.
chain(v[1000]) = sum(100*(v[1:] - v[:-1]^2)^2 + (1 - v[:-1])^2)
long = minimize(chain)
assert long.converged and max(abs(long.at.v - 1)) < 1e-14
