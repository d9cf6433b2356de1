# Mini-batch beside full-batch descent, for the same ten passes over the data.
X = normal([5000, 8])
y = X@linspace(-1, 1, 8) + 0.1*normal(5000)
loss(w[8]) = mean((X@w - y)^2)/2

full = descend(loss, lr=0.05, nmax=10)
mini = descend(loss, lr=0.05, batch=50, epochs=10)
print("full batch:", full.value, " mini-batch:", mini.value)
plot(full, mini)

# Each pass makes a hundred small steps instead of one.
assert mini.value < full.value/10
