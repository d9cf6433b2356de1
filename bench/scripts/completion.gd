# The factors of rank 8 of a 1,000x800 matrix, from a fifth of its entries. Rotating both changes nothing.
data = load("ratings.npz")
loss(U[1000,8], V[800,8]) = sum((data.seen*(U@V.T - data.ratings))^2) + 0.1*(sum(U^2) + sum(V^2))
minimize(loss, from={U: data.start[:1000], V: data.start[1000:]}).value
