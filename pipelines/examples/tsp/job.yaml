# The shortest round trip through the 610 seeds of a sunflower.
problem: tsp
input: sunflower610.tsp
