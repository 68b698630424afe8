# Many small islands, on 55 seeds. In every generation, each island replaces its worst tour by the
# best of a random other island.
problem: tsp
input: sunflower55.tsp
islands: 2048
population: 50
migration: {every: 1, migrants: 1, topology: random}
stop_on_agreement: true
