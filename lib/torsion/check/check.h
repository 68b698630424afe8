/* Whether tleap built a topology with a frcmod, as its score assumed. */
#ifndef GA_PARAMETERS_CHECK_H
#define GA_PARAMETERS_CHECK_H

#include "lib/chem/amber/amber.h"
#include "lib/engine/problem/problem.h"

struct ga_check {
    const char *prmtop;
    struct ga_frcmod *frcmod;
    /* If the job has `datasets`, the problem is its own, and their energies are compared too. */
    const struct ga_job *job;
    const struct ga_problem *problem;

    struct ga_buffer report; /* as far as the check got; empty if a file could not be read */
    struct ga_buffer warnings;
};

/* Fails if the topology does not pass. Free both buffers either way. */
GA_CHECKED bool ga_check_topology(struct ga_check *check, struct ga_error *error);

#endif
