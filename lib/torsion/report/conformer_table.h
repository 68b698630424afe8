/* Each conformer's energies before and after the fit, and conformers.tsv. */
#ifndef GA_TORSION_CONFORMER_TABLE_H
#define GA_TORSION_CONFORMER_TABLE_H

#include "lib/torsion/report/review.h"

/* The E_QM that a dataset's relative energies count from: that of its lowest conformer, passing
 * over any that has no weight or a wild residual. */
double ga_reference_energy(const struct ga_review *review, int dataset);

/* One of the model's files, less the folder of an absolute path, which belongs to one machine. */
const char *ga_portable_file_name(const struct ga_torsion_model *model, int file);

void ga_print_conformers_tsv(const struct ga_review *review, struct ga_buffer *out);

#endif
