# Scaled dot-product attention and its backward pass, checked for all sizes.

sym Q[T,d], K[T,d], V[T,k]
S = Q@K.T/sqrt(d)
P = softmax(S, axis=1)
O = P@V

# dO is the gradient that arrives from the layers above.
sym dO[T,k]
dP = dO@V.T
dS = P*(dP - sum(dP*P, axis=1, keepdims=true))
verdict = check(O, {Q: dS@K/sqrt(d), K: dS.T@Q/sqrt(d), V: P.T@dO}, upstream=dO)
verdict
assert verdict.ok and verdict.proved

# Three common slips: the scale is forgotten, a transpose is lost, and the softmax is skipped.
check(O, {Q: dS@K, K: dS@Q/sqrt(d)}, upstream=dO)
check(O, {Q: dP@K/sqrt(d)}, upstream=dO)

# gdsh's own answer, in the same names.
grad(sum(dO*O), K)
