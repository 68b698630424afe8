/* What a problem's solver is asked, and what it finds. */
#ifndef GA_PROBLEMS_SOLUTION_H
#define GA_PROBLEMS_SOLUTION_H

#include <stdbool.h>

/* Weighted like the set's score, and NAN where unknown. */
struct ga_set_errors {
    double held_out; /* each row under a fit that did not see it */
    double left_out; /* under a fit to other sets alone, if they use all its genes */
};

/* Starts as {0}, which knows nothing. Free `sets`. */
struct ga_validation {
    int set_count;
    struct ga_set_errors *sets;
};

struct ga_solving {
    bool held_out; /* also cross-validate */
    int effort;    /* times the usual work, for a solver that may give up */
    int threads;   /* 0 for every available core; the result does not depend on it */
};

/* In the user's terms. */
struct ga_solution {
    double *genes;                   /* the caller's, one for each free gene */
    double objective;                /* of those genes */
    double bound;                    /* at least 0; an upper one if the problem maximises */
    struct ga_validation validation; /* may stay empty */
};

#endif
