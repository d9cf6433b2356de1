# 10,000,000 fixed steps down Rosenbrock's valley.
descend((1 - a)^2 + 100*(b - a^2)^2, from={a: -1, b: 1.5}, lr=1e-6, eps=0, nmax=1e7).at.a
