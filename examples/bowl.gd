# On a round bowl, each step with lr 0.1 goes a fifth of the way to the bottom.
J(t1, t2) = t1^2 + t2^2
grad(J)

run = descend(J, from=[1, 3], lr=0.1)
path = run.history
path[:5]
assert path.t1[1:5] ~= [0.8, 0.64, 0.512, 0.4096]
assert path.t2[1:5] ~= [2.4, 1.92, 1.536, 1.2288]

plot(run)
