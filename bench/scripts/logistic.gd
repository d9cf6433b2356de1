# The logistic loss over 1,000,000 rows of 20 features.
t = load("logistic.csv")
X = columns(t.x0, t.x1, t.x2, t.x3, t.x4, t.x5, t.x6, t.x7, t.x8, t.x9,
    t.x10, t.x11, t.x12, t.x13, t.x14, t.x15, t.x16, t.x17, t.x18, t.x19)
L(w[20]) = mean(log(1 + exp(X@w)) - t.y*(X@w))
