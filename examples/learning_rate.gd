# Tuning a learning rate and a momentum by the gradient through a whole descent.

f(w[20]) = sum(range(1, 21)*w^2)/2

# The logarithm of the loss that is left after 20 steps.
left(lr, beta) = log(f(iterate({w: w - lr*(beta*v + grad(f)(w)), v: beta*v + grad(f)(w)},
  from={w: ones(20), v: zeros(20)}, steps=20).last.w))

print("gradient by lr and beta:", grad(left)(0.01, 0))

plain = minimize(left(lr, 0), from=0.01, over=0..0.2)
heavy = minimize(left, from={lr: plain.at.lr, beta: 0.1}, over=0..1)
print("best without momentum:", plain.at, "leaves", exp(plain.value))
print("best with it:", heavy.at, "leaves", exp(heavy.value))

# Past 2/20, the steepest direction diverges.
assert 0.08 < plain.at.lr < 0.1
assert heavy.value < plain.value - 5
