# A classifier of 300 features into 10 classes, on 10,000 rows.
data = load("classes.npz"); X = data.features; Y = data.labels
loss(W[300,10]) = mean(logsumexp(X@W, axis=1) - sum(Y*(X@W), axis=1)) + 1e-4*sum(W^2)
minimize(loss).value
