/* What a job asks of a fit beyond a low score. It is stored in problem.bin. */
#ifndef GA_PROBLEMS_GOAL_H
#define GA_PROBLEMS_GOAL_H

#include "lib/io/binary.h"

enum { GA_MOST_TERMS = 1 << 16 };

#define GA_STRONGEST_RESTRAINT 1e6
#define GA_LEAST_MAX_AMPLITUDE 0.001
#define GA_LARGEST_MAX_AMPLITUDE 1e6

/* All zero is the plain objective. */
struct ga_goal {
    double restraint;     /* kcal/mol per (kcal/mol)^2 of distance from the base */
    bool auto_restraint;  /* cross-validation chooses it */
    double max_amplitude; /* 0 for none */
    int max_terms;        /* 0 for none */
};

bool ga_goal_is_plain(const struct ga_goal *goal);

void ga_goal_encode(const struct ga_goal *goal, struct ga_buffer *out);
/* Sets in->failed if it is malformed. */
void ga_goal_decode(struct ga_goal *goal, struct ga_fields *in);

#endif
