# The two rates of an SIR model, fitted to 20 days of cases in a town of 1,000.
d = load("outbreak.csv")
fit(ill ~ ode({S: -spread*S*I/1000, I: spread*S*I/1000 - recovery*I}, from={S: 998, I: 2}, at=day).I, d,
    from={spread: 1, recovery: 0.2}).rss
