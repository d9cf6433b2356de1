# 1,000,000 random chords of a convex function of 10 variables.
f(x[10]) = log(sum(exp(x))) + sum(x^2)
convex(f, over=-3..3, method="sample", samples=1e6).verdict == "undecided"
