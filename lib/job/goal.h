/* What a job asks of a fit beyond a low score. It is stored in problem.bin. */
#ifndef GA_JOB_GOAL_H
#define GA_JOB_GOAL_H

#include "lib/files/binary.h"
#include "lib/files/yaml_tree.h"

/* All zero is the plain objective. */
struct ga_goal {
    double restraint;     /* kcal/mol per (kcal/mol)^2 of distance from the base */
    bool auto_restraint;  /* cross-validation chooses it */
    double max_amplitude; /* 0 for none */
    int max_terms;        /* 0 for none */
};

GA_CHECKED bool ga_goal_read(struct ga_goal *goal, const struct ga_yaml *job,
                             struct ga_error *error);
bool ga_goal_is_plain(const struct ga_goal *goal);

void ga_goal_encode(const struct ga_goal *goal, struct ga_buffer *out);
/* Sets in->failed if it is malformed. */
void ga_goal_decode(struct ga_goal *goal, struct ga_fields *in);

#endif
