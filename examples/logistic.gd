# Logistic regression, with the loss typed as in a textbook. The data is drawn from known weights.
truth = [-1, 2, 0.5]
X = columns(1, normal([2000, 2]))
y = random(2000) < sigmoid(X@truth)

h(theta[3]) = 1/(1 + exp(-X@theta))
J(theta[3]) = -mean(y*log(h(theta)) + (1 - y)*log(1 - h(theta)))
grad(J)

run = descend(J, lr=2, gtol=1e-6)
run
assert run.converged and norm(run.at.theta - truth) < 0.3
print("accuracy:", mean((h(run.at) > 0.5) == y))
