# Is a minimum that descent finds the lowest? It is if the function is convex.
bowl = convex(x^2 + sin(x))
bowl
assert bowl.verdict == "convex" and bowl.strict

# This one is not, and the witness is a chord that anyone can recompute.
f(w) = (w - 0.5)^2 + 2 + sin(4*w)
wavy = convex(f, over=-3..3)
wavy
a = wavy.witness.a.w; b = wavy.witness.b.w
assert f((a + b)/2) - (f(a) + f(b))/2 ~= wavy.witness.gap
plot(wavy)

# A second derivative that is positive wherever it exists is not enough: poles and kinks count.
assert convex(1/x^2).verdict == "not convex"
assert convex(x^2 - abs(x - 1)).verdict == "not convex"

# Losses are proved for any size and any data.
sym X[m,n], y[m]
huber(r) = where(abs(r) <= 1, r^2/2, abs(r) - 1/2)
robust(w[n]) = sum(huber(X@w - y)) + 0.1*norm(w, 1)
convex(robust)
assert convex(robust).verdict == "convex"

# Squaring the error of a sigmoid is a classic mistake.
squared(w[n]) = sum((sigmoid(X@w) - y)^2)
assert convex(squared).verdict == "not convex"
