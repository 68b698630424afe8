/* The ends of warnings: what to do, then the job line that does it. */
#ifndef GA_TORSION_WARNINGS_ADVICE_H
#define GA_TORSION_WARNINGS_ADVICE_H

#include "lib/engine/problem/problem.h"

enum { GA_MOST_ADVISED_GENES = 12 };

/* Free genes to hold at their base values. Starts as {0}. */
struct ga_gene_choice {
    int count; /* may exceed what is kept */
    int slots[GA_MOST_ADVISED_GENES];
};

void ga_choose_gene(struct ga_gene_choice *choice, int slot);

bool ga_is_restrained(const struct ga_problem *problem);

/* A strength that leaves the base all but unchanged. */
double ga_rigid_restraint(const struct ga_problem *problem);

/* `restraint: auto` or, if the job has that, a stronger one than it chose. */
void ga_advise_restraint(const struct ga_problem *problem, struct ga_buffer *out);

/* `fixed`, or a restraint if the genes are too many or the job could not take that line. */
void ga_advise_fixing(const struct ga_problem *problem, const struct ga_gene_choice *choice,
                      struct ga_buffer *out);

#endif
