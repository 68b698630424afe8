/* A run as genA and RAGTAG make it: one process, from their input files to a ranked population. */
#ifndef GA_LEGACY_RUN_H
#define GA_LEGACY_RUN_H

#include "lib/engine/search/search.h"
#include "lib/torsion/gena/parmfile.h"
#include "lib/torsion/training/labels.h"

struct ga_legacy_inputs {
    enum ga_convention convention;
    const char *training;
    const char *parmfile, *restart; /* either may be NULL */
};

struct ga_legacy_run {
    struct ga_parmfile parmfile;
    struct ga_labels labels;
    struct ga_problem problem; /* its start rows are the restart file's */
    struct ga_population population;
    int *ranking;            /* rows of the best pSize individuals of all islands, best first */
    int *taken;              /* per island, while ranking */
    struct ga_buffer scores; /* the score file */
    double seconds;          /* that the search took */
};

/* Reads and checks every input. Borrows the paths. Close the run even if this fails. */
GA_CHECKED bool ga_legacy_open(struct ga_legacy_run *run, const struct ga_legacy_inputs *inputs,
                               struct ga_buffer *notes, struct ga_error *error);
void ga_legacy_close(struct ga_legacy_run *run);

/* Evolves run->population on an open engine, to the last generation or until `should_stop`, and
 * ranks it. Fills run->scores if `list_scores`. */
GA_CHECKED bool ga_legacy_search(struct ga_legacy_run *run, struct ga_engine *engine,
                                 bool list_scores, bool (*should_stop)(void),
                                 struct ga_error *error);

const float *ga_legacy_genome(const struct ga_legacy_run *run, int rank);

/* genA's is the sum over datasets, RAGTAG's the mean. */
double ga_legacy_score(const struct ga_legacy_run *run, int rank);

#endif
