# Two dose-response curves, and how many times more potent one drug is.
# The data is simulated, with a ratio of 7. Its controls, at a dose of 0, are fitted at the model's limit.
d = load("dose.csv")
f = fit(resp ~ low + (top - low)/(1 + 10^(h*(log10(dose) - logec50[drug]))), d)
f

potency = estimate(f, 10^(logec50.B - logec50.A))
potency
assert potency.low < 7 and 7 < potency.high

# A ratio only means something if the curves are parallel. Slopes of their own fit no better.
slopes = compare(f, fit(resp ~ low + (top - low)/(1 + 10^(h[drug]*(log10(dose) - logec50[drug]))), d))
slopes
assert slopes.p[1] > 0.05

plot(f, log="x", band="confidence", title="Two drugs", xlabel="dose (µM)", ylabel="response (%)")
