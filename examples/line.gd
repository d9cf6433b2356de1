# A line through 20 heights and weights, by plain descent on half the mean squared error.
data = load("heights.csv")

# In scalar form,
cost(a, b) = mean((a + b*data.height - data.weight)^2)/2
grad(cost)

# and in matrix form.
X = columns(1, data.height)
J(theta[2]) = mean((X@theta - data.weight)^2)/2
grad(J)

# The valley is long and narrow, so the rate must be tiny and the steps many.
scalar = descend(cost, from=[-90, 0.9], lr=5e-5, gtol=1e-3, nmax=inf)
matrix = descend(J, from=[-90, 0.9], lr=5e-5, gtol=1e-3, nmax=inf)
matrix
assert abs(matrix.steps - 6277499) <= 2
assert matrix.at.theta ~= [-62.44718038, 0.81343906]
assert [scalar.at.a, scalar.at.b] ~= matrix.at.theta

line(height) = scalar.at.a + scalar.at.b*height
plot(plot(data.height, data.weight), line, xlabel="height", ylabel="weight")
