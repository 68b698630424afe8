# Refits ff14SB's side-chain torsions of serine and valine. Paths start from this file's directory.

fit: # every instance of each type is found, in every molecule
  - types: [N-CX-2C-OH, C-CX-2C-OH, CX-2C-OH-HO] # serine's chi1 and chi2
    periodicities: [1, 2, 3, 4]
  - types: [N-CX-3C-CT, C-CX-3C-CT] # valine's chi1
    periodicities: [1, 2, 3, 4]

datasets: # energies are compared only within a dataset
  - name: ser_alpha
    topology: ser.prmtop
    coordinates: ser_alpha.mdcrd
    energies: ser_alpha.xtb.hartree
    unit: hartree
  - name: ser_beta
    topology: ser.prmtop
    coordinates: ser_beta.mdcrd
    energies: ser_beta.xtb.hartree
    unit: hartree
  - name: val_alpha
    topology: val.prmtop
    coordinates: val_alpha.mdcrd
    energies: val_alpha.xtb.hartree
    unit: hartree
  - name: val_beta
    topology: val.prmtop
    coordinates: val_beta.mdcrd
    energies: val_beta.xtb.hartree
    unit: hartree

restraint: auto # towards the old terms; none fits the data alone
