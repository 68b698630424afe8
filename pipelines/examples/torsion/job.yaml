# Fits 20 side-chain torsion amplitudes of serine and valine. Only input is required.
problem: torsion
input: ser_val.train # relative to this file
seed: 1
# With no generations key, the run ends when its best score stalls.
