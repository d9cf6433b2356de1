# Two peaks on a decaying baseline, with 8 parameters, over 1,000,000 rows.
t = load("peaks.csv")
x = t.x
y = t.y
start = {b0: 97, b1: 0.009, b2: 100, b3: 65, b4: 20, b5: 70, b6: 178, b7: 16.5}
