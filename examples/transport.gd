# Ship from 4 plants to 30 markets at the least cost, where cost is distance. The places are made up.
plants = random([4, 2], seed=1); markets = random([30, 2], seed=2)
distance = [[norm(plants[i, :] - markets[j, :]) for j in range(30)] for i in range(4)]
orders = 1 + floor(9*random(30, seed=3))
capacity = 0.27*sum(orders)

sym ship[4, 30]
plan(limit) = minimize(sum(distance*ship), over=0..inf,
  subject_to={supply: sum(ship, axis=1) <= limit, demand: sum(ship, axis=0) == orders})
best = plan(capacity)
best

# The multipliers of supply say what one more unit of capacity would save at each plant.
saving = best.constraints.multiplier[:4]
saving
assert sum(saving) ~= (best.value - plan(capacity + 0.01).value)/0.01

# With too little capacity no plan exists, and the message says which constraints conflict.
plan(0.2*sum(orders)).message
