# A maximum-likelihood estimate with standard errors, for lifetimes that follow a Weibull distribution.
# The test was stopped after 150 hours, so some lifetimes are only known to be longer than that.
lifetime = 100*(-log(random(400, seed=1)))^(1/1.5)       # shape 1.5, scale 100
failed = lifetime < 150
hours = min(lifetime, 150)

loglik(k, scale) = sum(failed*(log(k/scale) + (k - 1)*log(hours/scale)) - (hours/scale)^k)
best = maximize(loglik, from={k: 1, scale: mean(hours)})
best

# The covariance of the estimates is the inverse of the observed information.
covariance = inv(-hessian(loglik)(best.at))
stderr = sqrt(diag(covariance))
[{parameter: "k", estimate: best.at.k, stderr: stderr[0]},
 {parameter: "scale", estimate: best.at.scale, stderr: stderr[1]}]

assert best.converged
assert abs(best.at.k - 1.5) < 3*stderr[0] and abs(best.at.scale - 100) < 3*stderr[1]

# Could the failure rate be constant? Naming k holds it fixed; 3.84 is the 95% point of the likelihood ratio.
constant = maximize(loglik(k=1), from=100)
assert constant.at.scale ~= sum(hours)/sum(failed)
assert 2*(best.value - constant.value) > 3.84
