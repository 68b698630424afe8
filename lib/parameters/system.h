/* The torsions of a whole simulation system, with its box, solvent and extra points. */
#ifndef GA_PARAMETERS_SYSTEM_H
#define GA_PARAMETERS_SYSTEM_H

#include "lib/amber/prmtop.h"

/* Only atoms, bonds and dihedrals: the topology has no energy. Free it even if this fails. */
GA_CHECKED bool ga_system_read(const char *path, struct ga_prmtop *prmtop, struct ga_error *error);

#endif
