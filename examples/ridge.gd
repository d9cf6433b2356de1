# Ridge regression: first the calculus, for any sizes.
sym X[m,n], y[m], w[n], lambda
loss = sum((X@w - y)^2) + lambda*dot(w, w)
grad(loss, w)
hessian(loss, w)

# Then on data with two columns that are nearly the same.
u = normal(50)
A = columns(u, u + 0.01*normal(50), normal(50))
b = A@[1, 1, -2] + 0.5*normal(50)
ridge(penalty) = minimize(loss(X=A, y=b, lambda=penalty)).at.w

# The penalty reins in the pair, which the data cannot tell apart.
[{penalty: p, w0: ridge(p)[0], w1: ridge(p)[1], w2: ridge(p)[2]} for p in [0, 0.01, 1, 100]]

# Setting the gradient to zero gives the same.
assert ridge(1) ~= solve(A.T@A + eye(3), A.T@b)
