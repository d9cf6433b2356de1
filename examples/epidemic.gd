# An epidemic in a town of 5000, fitted to made-up daily counts of the ill, with no starting values.

N = 5000
sir(b, g, times) = ode({S: -b*S*I/N, I: b*S*I/N - g*I, R: g*I}, from={S: N - 3, I: 3, R: 0}, at=times)

day = range(1, 41)
ill = round(sir(0.6, 0.2, day).I*exp(0.08*normal(40, seed=1)))

# The scatter grows with the count, so the fit is to logarithms.
found = fit(log(ill) ~ log(sir(b, g, day).I))
found
print("each case infects", found.at.b/found.at.g, "others")

plot(plot(day, ill), sir(found.at.b, found.at.g, linspace(0, 60, 121)), xlabel="day", ylabel="people")

assert found.converged
assert abs(found.at.b - 0.6) < 3*found.stderr.b
assert abs(found.at.g - 0.2) < 3*found.stderr.g
