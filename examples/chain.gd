# A chain of 100 rigid links hangs between two posts in the shape of least potential energy.
n = 100; link = 1.5/n
sym x[n + 1], y[n + 1]

hang(floor_level) = minimize(link*sum(y[1:] + y[:-1])/2, from={x: linspace(0, 1, n + 1)}, subject_to={
  links: (x[1:] - x[:-1])^2 + (y[1:] - y[:-1])^2 <= link^2,
  posts: [x[0] == 0, y[0] == 0, x[-1] == 1, y[-1] == 0],
  ground: y >= floor_level})

free = hang(-1)
free
resting = hang(-0.4)
plot(resting.at.x, resting.at.y)

# A free chain is a catenary, whose sag follows from its length.
a = minimize((2*a*sinh(0.5/a) - 1.5)^2, from=0.3).at.a
assert abs(min(free.at.y) - (a - a*cosh(0.5/a))) < 1e-4
assert min(resting.at.y) == -0.4                # exactly on the ground
