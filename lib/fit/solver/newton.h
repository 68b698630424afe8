/* Minimises a fit's objective, all but its limit on the number of terms, and proves how nearly.
 *
 * Newton's method finds the minimum of the smoothed objective, and follows it as the width shrinks
 * (Madsen and Nielsen's continuation for L1 fits). The slope of each smoothed pair lies in [-1, 1],
 * so every step also gives a dual feasible point, and with it a lower bound. Only + - * / and sqrt
 * are used, in a fixed order: every machine gets the same bits. */
#ifndef GA_SOLVE_NEWTON_H
#define GA_SOLVE_NEWTON_H

#include "lib/fit/solver/landscape.h"

struct ga_newton {
    struct ga_landscape land; /* set its restraint and zeroed genes here */
    double *genes, *direction, *trial;
    double *last_direction, *last_gradient;
};

struct ga_accuracy {
    double gap;    /* relative: stop within this of the optimum */
    bool proven;   /* by the bound; otherwise an estimate will do, which is quicker */
    double cutoff; /* also stop once the bound reaches this; INFINITY for never */
    bool warm;     /* the genes are the last call's minimum, and little has changed */
};

struct ga_minimum {
    double objective;
    double bound;
};

/* As ga_landscape_open. False if out of memory; close it either way. */
GA_CHECKED bool ga_newton_open(struct ga_newton *newton, const struct ga_linear_fit *fit,
                               int threads);
void ga_newton_close(struct ga_newton *newton);

/* Starts at `genes`, and leaves the best that it found there. Genes stay as they started in any
 * direction that the objective does not depend on. */
struct ga_minimum ga_minimise(struct ga_newton *newton, struct ga_accuracy accuracy, double *genes);

#endif
