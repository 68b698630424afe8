/* Reads genes from any AMBER frcmod. */
#ifndef GA_TORSION_FRCMOD_READER_H
#define GA_TORSION_FRCMOD_READER_H

#include "lib/chem/amber/amber.h"
#include "lib/engine/problem/problem.h"

/* The `read_result` of a torsion problem. */
GA_CHECKED bool ga_frcmod_read(const struct ga_problem *problem, struct ga_input *input,
                               double *amplitudes, struct ga_buffer *notes, struct ga_error *error);

#endif
