# Checks a gradient that NumPy computed. layer_norm.py has the few lines that save it.

saved = load("layer_norm.npz")

sym X[rows, width], dY[rows, width]
s = sqrt(var(X, axis=1, keepdims=true) + 1e-5)
Y = (X - mean(X, axis=1, keepdims=true))/s

# at gives X and dY their values, and with them the sizes.
verdict = check(Y, {X: saved.dX}, upstream=dY, at=saved)
verdict
assert verdict.ok

# The same code with a term left out.
check(Y, {X: saved.slip}, upstream=dY, at=saved)
