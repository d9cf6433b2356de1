# 20 fixed steps on the logistic loss.
include("logistic.gd")
descend(L, lr=0.5, eps=0, nmax=20).value
