# A soap film under a load, on a 120x120 grid: pinned at its rim, and sagging onto a floor.
n = 120; sym z[n,n]
east = n*(z[:-1, 1:] - z[:-1, :-1]); south = n*(z[1:, :-1] - z[:-1, :-1])
minimize((sum(sqrt(1 + east^2 + south^2)) + 1.5*sum(z))/n^2, over=-0.08..inf,
    subject_to=[z[0] == 0, z[-1] == 0, z[1:-1, 0] == 0, z[1:-1, -1] == 0]).value
