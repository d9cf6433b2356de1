"""Saves a backward pass of layer normalisation, computed in float32, for layer_norm.gd to check."""

import numpy as np

rng = np.random.default_rng(0)
X, dY = rng.standard_normal((2, 4, 6), dtype=np.float32)

s = np.sqrt(X.var(axis=1, keepdims=True) + 1e-5)
Y = (X - X.mean(axis=1, keepdims=True)) / s
dX = (dY - dY.mean(axis=1, keepdims=True) - Y * (dY * Y).mean(axis=1, keepdims=True)) / s
slip = (dY - Y * (dY * Y).mean(axis=1, keepdims=True)) / s

np.savez("layer_norm.npz", X=X, dY=dY, dX=dX, slip=slip)
