# The ratio of two peak areas in a spectrum of counts, with its interval.
# The spectrum is simulated, with a ratio of 0.75.
shift = linspace(1200, 1750, 276)
spectrum(x, base, A1, m1, s1, g1, A2, m2, s2, g2) = base + A1*voigt(x - m1, s1, g1) + A2*voigt(x - m2, s2, g2)
counts = quantile(Poisson(spectrum(shift, 60, 9000, 1350, 10, 12, 12000, 1582, 6, 9)), random(276))

f = fit(counts ~ Poisson(spectrum(shift, base, A1, m1, s1, g1, A2, m2, s2, g2)), from={m1: 1350, m2: 1580})
f

ratio = estimate(f, A1/A2)
ratio
assert ratio.low < 0.75 and 0.75 < ratio.high

plot(f, band="prediction", title="Two Voigt peaks", xlabel="Raman shift (1/cm)")
