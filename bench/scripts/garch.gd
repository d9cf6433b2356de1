# The likelihood of a GARCH(1, 1) model of 100,000 returns, maximised.
change = load("returns.csv").change
variance = iterate({v: base + shock*change[step]^2 + memory*v}, from={v: 1}, steps=len(change)).v[:-1]
minimize(mean(log(variance) + change^2/variance), from={base: 0.1, shock: 0.1, memory: 0.7}, over=0.001..0.99).value
