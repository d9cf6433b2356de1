# Checking gradients that were derived by hand: one right, one wrong, and one in matrix form.

f(w) = (w - 0.5)^2 + 2 + sin(4*w)

# Any form will do.
good = check(f, 2*w - 1 + 4 - 8*sin(2*w)^2)
good
assert good.ok and good.proved

# The chain rule was forgotten. The report says where.
check(f, 2*(w - 0.5) + cos(4*w))
assert check(f, 2*(w - 0.5) + cos(4*w)).hints[0].kind == "factor"

# Ridge regression, for all sizes at once.
sym A[m,n], x[n], b[m]
ridge = mean((A@x - b)^2) + lam*dot(x, x)
check(ridge, {x: 2*A.T@(A@x - b) + 2*lam*x})
assert check(ridge, {x: 2*A.T@(A@x - b)/m + 2*lam*x})
