# A network with one hidden layer learns whether a point lies inside a circle.
# Its backpropagation is written by hand and checked, and then the network is trained.

points = 2*random([200, 2], seed=1) - 1
inside = sum(points^2, axis=1) < 0.6

sym W[2,8], b[8], v[8], c
hidden = tanh(points@W + b)
score = hidden@v + c
decay = 1e-4
loss = mean(log(1 + exp(score)) - inside*score) + decay*(sum(W^2) + dot(b, b) + dot(v, v))/2

# Backwards from the loss, one layer at a time.
dscore = (sigmoid(score) - inside)/200
dlayer = outer(dscore, v)*(1 - hidden^2)
backprop = {
    W: points.T@dlayer + decay*W,
    b: sum(dlayer, axis=0) + decay*b,
    v: hidden.T@dscore + decay*v,
    c: sum(dscore)
}
verdict = check(loss, backprop)
verdict
assert verdict.ok and verdict.proved

# A common slip: the slope of tanh is left out.
check(loss, {W: points.T@outer(dscore, v) + decay*W})

run = minimize(loss, from={W: -1..1, b: -1..1, v: -1..1, c: 0})
accuracy = mean((score(run.at) > 0) == inside)
print("loss", run.value, "accuracy", accuracy)
assert run.converged and accuracy > 0.97
