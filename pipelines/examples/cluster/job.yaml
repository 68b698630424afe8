problem: cluster
input: reads.fasta   # aligned, with ;size= labels
threshold: 2         # the differences allowed
rule: greedy         # or mothur
