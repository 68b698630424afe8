# The most valuable load for a cargo hold: the GA searches, and ga-solve proves the optimum.
problem: knapsack
input: cargo.txt
