# Five epochs of Adam on a 100-128-128-1 network, in batches of 125 out of 20,000 rows.
# Starts and shuffles differ between tools, so the answer is only whether the loss fell below 0.05.
data = load("network.npz"); X = data.features; y = data.targets
loss(first[100,128], second[128,128], last[128]) = mean((tanh(tanh(X@first)@second)@last - y)^2)
1*(descend(loss, from=-0.1..0.1, method="adam", lr=0.001, batch=125, epochs=5, eps=0).value < 0.05)
