/* A whole fit's objective, smoothed so that Newton's method applies: pairs as in smoothed.h, and
 * the limit on terms as a wall that steepens as the width shrinks. */
#ifndef GA_SOLVE_LANDSCAPE_H
#define GA_SOLVE_LANDSCAPE_H

#include "lib/fit/solver/gram.h"
#include "lib/fit/solver/smoothed.h"

struct ga_landscape {
    /* The caller may change these between calls. */
    double restraint;
    const bool *zeroed; /* by gene, or NULL; such genes are 0 and stay so */
    double width;

    const struct ga_linear_fit *fit;
    struct ga_smoothed *sets;
    double total_weight;
    double *block;
    struct ga_gram gram;
    double *spread; /* a gram's values: the curvature, times the width, were every pair near */
    double work;    /* about the arithmetic done so far: a clock that all machines agree on */
    double rows, cells;
    double factor_cost; /* multiplications, with those of the curvature */

    /* What ga_landscape_survey found. */
    double objective;   /* the true one, with no wall */
    double hoped_bound; /* what the bound would be if the gradient vanished */

    double *gradient;    /* of the smoothed objective; 0 for zeroed genes */
    double *data_slope;  /* the part from the data, for all genes */
    double *width_slope; /* the part that is inversely proportional to the width */
};

/* fit->limit must be positive, and `threads` is as for the gram. False if out of memory; close it
 * either way. */
GA_CHECKED bool ga_landscape_open(struct ga_landscape *land, const struct ga_linear_fit *fit,
                                  int threads);
void ga_landscape_close(struct ga_landscape *land);

bool ga_is_zeroed(const struct ga_landscape *land, int gene);

/* The true objective. Spoils the last survey. */
double ga_landscape_objective(struct ga_landscape *land, const double *genes);

/* After that: about the same, but from quartiles, so that a wild energy does not swell it. */
double ga_landscape_typical(const struct ga_landscape *land, const double *genes);

void ga_landscape_survey(struct ga_landscape *land, const double *genes);

/* After a survey of these genes: factors the curvature, with `damping` times the spread added, and
 * `ridge` times the largest diagonal cell on the diagonal. An infinite width leaves the spread and
 * the restraint alone. */
void ga_landscape_factor(struct ga_landscape *land, const double *genes, double damping,
                         double ridge);

/* About how many surveys, each with a solve and a search along a line, take as long as that. */
double ga_landscape_steps_per_factor(const struct ga_landscape *land);

/* After a survey of these genes: the derivative of the smoothed objective along a line. */
void ga_landscape_aim(struct ga_landscape *land, const double *direction);
double ga_landscape_slope(struct ga_landscape *land, const double *genes, const double *direction,
                          double step);

/* After a survey of these genes, which it spoils: a lower bound on the objective of any allowed
 * genes. It is close if the direction aimed at is a short Newton step. Taking that step in the dual
 * point alone escapes the rounding of the residuals, which a narrow width magnifies. */
double ga_landscape_bound(struct ga_landscape *land, const double *genes);

#endif
