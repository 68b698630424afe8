# Finds the centre of the spot in each 3 x 3 patch. See docs/problems/spots.md.
#     ga-run pipelines/examples/spots/job.yaml -o out

problem: spots
input: patches.txt
