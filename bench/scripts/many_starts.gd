# 1,000 fixed steps from each of 10,000 starts.
descend((w - 0.5)^2 + 2 + sin(4*w), from=-3..3, starts=10000, eps=0, nmax=1000).value
