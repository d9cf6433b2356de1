# A CSV file of 1,000,000 rows and 21 columns, 190 MB.
sum(load("logistic.csv").x0)
