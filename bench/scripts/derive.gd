# The Lennard-Jones energy of 30 atoms: built, differentiated twice and evaluated once.
pair(r2) = r2^-6 - 2*r2^-3
E(x[90]) = sum(pair(sum((x[3*i + k] - x[3*j + k])^2 for k in range(3))) for i in range(30) for j in range(i))
sqrt(sum(hessian(E)(3*sin(range(90)^2))^2))
