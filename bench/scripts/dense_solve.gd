# One linear system of 2,000 unknowns, with no structure.
i = range(2000); A = cos(outer(i + 0.25, i)) + 80*eye(2000)
sum(solve(A, ones(2000)))
