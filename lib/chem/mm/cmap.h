/* A correction map is a bicubic surface over two dihedrals, with the slopes of cubic splines. */
#ifndef GA_AMBER_CMAP_H
#define GA_AMBER_CMAP_H

#include "lib/chem/amber/prmtop.h"

/* From the values of the nodes. */
void ga_cmap_find_slopes(struct ga_cmap_grid *grid);

/* The angles are in degrees, from -180 to 180. */
double ga_cmap_value(const struct ga_cmap_grid *grid, double phi, double psi);

#endif
