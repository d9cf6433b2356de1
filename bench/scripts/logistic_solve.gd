# The logistic loss, minimised from zero.
include("logistic.gd")
minimize(L).value
