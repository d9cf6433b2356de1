# Softmax regression from a text column of classes. The measurements in fruit.csv are made up.
fruit = load("fruit.csv")
order = permutation(len(fruit))
train = fruit[order[:150]]
test = fruit[order[150:]]

kinds = unique(fruit.kind)
raw(t) = columns(t.mass, t.width, t.sugar)
features(t) = columns(1, (raw(t) - mean(raw(train), axis=0))/std(raw(train), axis=0))
labels(t) = onehot(t.kind, classes=kinds)

X = features(train)
Y = labels(train)
loss(W[4,4]) = -sum(Y*log(softmax(X@W, axis=1)))/len(X) + 0.001*sum(W^2)
grad(loss)

best = minimize(loss)
best
accuracy(t) = mean(argmax(features(t)@best.at.W, axis=1) == argmax(labels(t), axis=1))
print("accuracy on the training rows:", accuracy(train), " on the test rows:", accuracy(test))
assert best.converged and accuracy(test) > 0.85
