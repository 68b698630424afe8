/* The text of ga-prep --init: a job that fits the torsions that some conformers scan. */
#ifndef GA_PREP_STARTER_H
#define GA_PREP_STARTER_H

#include "lib/base/base.h"
#include "lib/chem/conformers/conformers.h"

/* Files are named as seen from the working directory. */
struct ga_starter {
    const char *topology;
    struct ga_patterns coordinates;
    struct ga_energy_files energies; /* without files if the coordinates' give them */
    const char *job;                 /* where the text will go; "-" is in the working directory */
};

/* Reads every conformer first, so that what is wrong with the files shows now. */
GA_CHECKED bool ga_print_starter(const struct ga_starter *starter, struct ga_buffer *out,
                                 struct ga_error *error);

#endif
