# A dose-response curve, fitted to made-up measurements with no starting values.

hill(dose, bottom, top, ec50, slope) = bottom + (top - bottom)/(1 + (ec50/dose)^slope)

dose = 10^linspace(-10, -4, 25)  # mol/L
response = hill(dose, 4, 96, 2e-7, 1.3) + 2*normal(25, seed=1)

curve = fit(response ~ hill(dose, bottom, top, ec50, slope))
curve

# The fitted model is a function of the dose, like any other.
print("at 1 µmol/L:", curve.model(1e-6))

# Is the slope needed? Hold it at 1, and compare the sums of squares by an F ratio.
simple = fit(response ~ hill(dose, bottom, top, ec50, 1))
ratio = (simple.rss - curve.rss)/(curve.rss/curve.dof)
print("F ratio for the slope:", ratio)

assert curve.converged
assert abs(curve.at.ec50 - 2e-7) < 3*curve.stderr.ec50
assert ratio > 4.33  # the 95% point of F with 1 and 21 degrees of freedom
