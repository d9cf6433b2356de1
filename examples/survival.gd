# Survival in two arms of a trial that ends after 600 days, when many patients are still alive.
# The times are simulated, and the treatment makes them twice as long.
arm = [["control", "treated"][floor(i/60)] for i in range(120)]
lifetime = quantile(Weibull(1.4, where(arm == "treated", 700, 350)), random(120))
days = min(lifetime, 600)
alive = lifetime > 600

f = fit(days ~ Weibull(shape, scale[arm]), censored=alive)
f

gain = estimate(f, scale.treated/scale.control)
gain
assert gain.low < 2 and 2 < gain.high
estimate(f, quantile(Weibull(shape, scale.treated), 0.5))  # the median of the treated
estimate(f, (scale.control/scale.treated)^shape)           # the hazard ratio

effect = compare(fit(days ~ Weibull(shape, scale), censored=alive), f)
effect
assert effect.p[1] < 0.01

plot(f, title="Survival by arm")
