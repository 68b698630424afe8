/* The energy of one frame in vacuum, as sander gives it with ntb=0, igb=6 and no cut-off, and with
 * the same bits on every machine. */
#ifndef GA_AMBER_ENERGY_H
#define GA_AMBER_ENERGY_H

#include "lib/chem/amber/prmtop.h"

/* In kcal/mol. sander's DIHED is proper + improper. */
struct ga_mm_energy {
    double bond, angle, proper, improper, cmap;
    double vdw_14, electrostatic_14, vdw, electrostatic;
    double total;
};

/* `xyz` holds x, y and z of each atom in turn. Fails if atoms overlap or the energy is undefined;
 * the message starts with `frame`, the place of the coordinates. Threads may share a topology. */
GA_CHECKED bool ga_mm_energy(const struct ga_prmtop *prmtop, const double *xyz,
                             struct ga_place frame, struct ga_mm_energy *energy,
                             struct ga_error *error);

#endif
