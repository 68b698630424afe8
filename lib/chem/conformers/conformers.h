/* Streams geometries paired with their energies, from one set of files or from two. */
#ifndef GA_CONFORMERS_CONFORMERS_H
#define GA_CONFORMERS_CONFORMERS_H

#include "lib/chem/conformers/energies.h"

struct ga_conformer {
    const struct ga_frame *frame; /* NULL after the last */
    /* Its geometry is NULL, `frame` itself, or another file's, which the caller can compare with
     * `frame`. QM programs move and turn the molecule, so use shape.h or compare angles. */
    const struct ga_energy *energy;
};

struct ga_conformers;

/* Either set of files may be empty: the other then gives both. NULL on failure. */
struct ga_conformers *ga_conformers_open(struct ga_patterns coordinates,
                                         struct ga_energy_files energies, struct ga_atoms atoms,
                                         struct ga_error *error);
void ga_conformers_close(struct ga_conformers *conformers);

/* Fails, with both totals, if one set of files ends before the other. */
GA_CHECKED bool ga_conformers_next(struct ga_conformers *conformers, struct ga_conformer *conformer,
                                   struct ga_error *error);

#endif
