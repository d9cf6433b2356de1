# A sum of 50,000 terms over an index: built, differentiated and evaluated once.
n = 50000
f(x[n + 1]) = sum(cos(x[i]*x[i + 1]) + (x[i] - i/n)^2 for i in range(n))
norm(grad(f)(ones(n + 1)))
