"""The least scores of the torsion sets, by linear programmes that met their dual bounds."""

SER_VAL = 2.23232886  # the shipped example
OPTIMA = {
    "cnx": 3.13008334,
    "butane": 0.11239326,
    "mse": 0.21566117,
    "tpomet": 1.19228181,
    "xtb": SER_VAL,
    "xtb.genA": SER_VAL,
    "xtb.tied": SER_VAL,
    "side1": 1.55421525,
    "side15": 23.06518987,
}
