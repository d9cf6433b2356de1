# A long-only portfolio of four made-up assets, swept from bold to cautious.
returns = [0.03, 0.06, 0.09, 0.12]
spread = [0.04, 0.10, 0.16, 0.25]
correlation = [[1, 0.2, 0.1, 0], [0.2, 1, 0.4, 0.3], [0.1, 0.4, 1, 0.6], [0, 0.3, 0.6, 1]]
covariance = outer(spread, spread)*correlation

variance(w[4]) = w@covariance@w
utility(w[4], aversion) = returns@w - aversion/2*variance(w)

# Fully invested, with at most 60% in one asset.
choose(a) = maximize(utility(aversion=a), subject_to=[sum(w) == 1, 0 <= w <= 0.6])
choose(3)

point(a, w[4]) = {aversion: a, gain: returns@w, risk: sqrt(variance(w))}
frontier = [point(a, choose(a).at.w) for a in [0.5, 1, 2, 4, 8, 16, 32]]
frontier
plot(frontier.risk, frontier.gain, xlabel="risk", ylabel="expected return")

assert choose(0.5).at.w ~= [0, 0, 0.4, 0.6]
assert max(frontier.risk[1:] - frontier.risk[:-1]) < 1e-12      # more caution never adds risk

# The multiplier of a constraint is its price: here, the variance that one more unit of return costs.
least(goal) = minimize(variance, over=0..1, subject_to=[returns@w >= goal, sum(w) == 1])
assert least(0.08).constraints.multiplier[0] ~= (least(0.0801).value - least(0.0799).value)/0.0002
