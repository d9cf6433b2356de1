# A linear program of 20,000 variables: 100 depots serve 200 shops at the least cost.
price = reshape(load("prices.csv").price, [100, 200]); sym sent[100,200]
minimize(sum(price*sent), over=0..inf, subject_to=[sum(sent, axis=1) <= 2.4, sum(sent, axis=0) == 1]).value
