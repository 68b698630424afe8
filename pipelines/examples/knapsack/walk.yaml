# The blind random walk on a generated instance. It does not even match ratio greedy.
problem: knapsack
generate: {capacity: 5000, items: 100, max_weight: 1000, delta: 100, seed: 1}
algorithm: walk
population: 1024 # walkers in each shard
shards: 2
generations: 5 # repetitions
walk: {steps: 10000}
solve: false # so that the result is the walk's own
