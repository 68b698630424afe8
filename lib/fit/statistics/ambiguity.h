/* The genes of a fit that are loose because of how the data were sampled, not because of noise. */
#ifndef GA_SOLVE_AMBIGUITY_H
#define GA_SOLVE_AMBIGUITY_H

#include "lib/fit/statistics/precision.h"

enum { GA_NO_GROUP = -1, GA_MOST_SURPLUS = 12 };

struct ga_ambiguity {
    bool *is_constant; /* by gene: loose because its columns hardly vary */
    int *groups;       /* by gene: the first of those that can stand in for it, or GA_NO_GROUP */
    int surplus_count;
    int surplus[GA_MOST_SURPLUS]; /* members of groups, to hold fixed */
    bool settled;                 /* whether that would leave no gene loose but the constant ones */
};

/* A loose gene has a standard error above `tolerance`, and over five times what an even scan of it
 * alone would give. Genes of a higher `rank` are surplus first. False if out of memory; free it
 * either way. */
GA_CHECKED bool ga_find_ambiguity(struct ga_ambiguity *ambiguity,
                                  const struct ga_precision *precision, int genes, double tolerance,
                                  const int *rank);
void ga_ambiguity_free(struct ga_ambiguity *ambiguity);

#endif
