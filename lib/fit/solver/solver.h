/* The exact solver of a linear fit. */
#ifndef GA_FIT_SOLVER_SOLVER_H
#define GA_FIT_SOLVER_SOLVER_H

#include "kernels/cpu/pool.h"
#include "kernels/ops/op.h"
#include "lib/base/base.h"
#include "lib/fit/fit.h"

/* --- What the solver would need for a fit, known before it starts. Work grows as the cube of the
 * genes that interact, so past some size the solver must say no rather than run for days. */

/* Multiplications in one Newton step, for each unit of `effort`. A solution takes some 40 steps. */
#define GA_MOST_STEP_COST 1e12

/* Efforts are fractions of that, for the work as a whole. */
struct ga_budget {
    double solving;
    double restraining; /* to choose the restraint */
    double validating;  /* with such a choice in each part, if `auto_restraint` */
    double bytes;       /* for one fit at a time, beside the fit's own */
};

/* False if out of memory. */
GA_CHECKED bool ga_draw_up_budget(struct ga_budget *budget, const struct ga_linear_fit *fit,
                                  bool auto_restraint);

/* The multiplications that go into a set's curvature, were it to have this many rows. */
double ga_curvature_cost(const struct ga_linear_set *set, int rows);

/* --- The two matrix products that take nearly all the time of a large fit, in tiles that stay in
 * registers. Each cell is one sum in a fixed order, with no fused operation, so its bits depend on
 * neither the threads nor the processor. A BLAS promises no such thing. */

enum { GA_DENSE_DEPTH = 128 }; /* vectors that are worked on together */

/* The lower half of a symmetric matrix, which may be part of a larger one. Cell (a, b), for b <= a,
 * is values[rows[a] + columns[b]]. If both lists are NULL, the rows follow each other. */
struct ga_triangle {
    double *values;
    int count;
    const size_t *rows;
    const int *columns;
};

/* The number of cells in such a half, which is also where row `count` of a larger one starts. */
GA_OP size_t ga_triangle_size(int count) {
    return ga_row(count, count + 1) / 2;
}

/* Room to work on one triangle at a time. */
struct ga_dense {
    struct ga_triangle triangle;
    int waiting; /* products that are not yet added */
    double *left, *right;
    struct ga_pool *pool; /* NULL where threads would not pay */
};

/* For triangles of up to `widest` rows. `threads` 0 means every available core. NULL if out of
 * memory. */
struct ga_dense *ga_dense_open(int widest, int threads);
void ga_dense_close(struct ga_dense *dense);

/* Adds factor x y' to dense->triangle, by the time that ga_dense_flush returns. */
void ga_dense_add(struct ga_dense *dense, double factor, const double *x, const double *y);
void ga_dense_flush(struct ga_dense *dense);

/* Adds dense->triangle times each of `count` vectors, GA_DENSE_DEPTH at most, to its product. Both
 * are stored one after another. */
void ga_dense_multiply(struct ga_dense *dense, const double *vectors, int count, double *products);

/* --- A symmetric matrix over a fit's genes, in which only genes that share a set or a term meet,
 * and its Cholesky factor. Only each row's envelope is stored, so that a fit of many molecules
 * costs little more than its parts. LAPACK has no such layout, and its last bits vary by processor.
 */

struct ga_gram {
    int genes;
    int *position; /* of each gene's row and column */
    int *first;    /* by position: the first column that its row stores */
    size_t *start; /* by position: where that row begins; one more marks the end */
    int tallest;   /* the most cells in a column, so no fewer than any set has columns */
    double cost;   /* about the multiplications that the factor takes */
    double *values;
    /* Room to work in, which copies may share. */
    double *work;
    int *panel_rows;
    size_t *panel_offsets;
    struct ga_dense *dense;
};

/* The layout alone, with no values. False if out of memory; close it either way, here and below. */
GA_CHECKED bool ga_gram_plan(struct ga_gram *gram, const struct ga_linear_fit *fit);

/* All zero. `threads` 0 means every available core; no result depends on it. */
GA_CHECKED bool ga_gram_open(struct ga_gram *gram, const struct ga_linear_fit *fit, int threads);
void ga_gram_close(struct ga_gram *gram);

size_t ga_gram_size(const struct ga_gram *gram);

/* Where a cell is among the values, by positions. */
GA_OP size_t ga_gram_offset(const struct ga_gram *gram, int row, int column) {
    return gram->start[row] - (size_t)gram->first[row] + (size_t)column;
}

/* The one cell for (gene, other) and (other, gene). They share a set or a term. */
double *ga_gram_cell(const struct ga_gram *gram, int gene, int other);

/* Adds `factor` times a set's own matrix: the lower half of columns x columns, row after row. */
void ga_gram_add_block(struct ga_gram *gram, const struct ga_linear_set *set, const double *block,
                       double factor);

/* Replaces the matrix by its factor. Where rounding leaves a pivot below `least` times its diagonal
 * cell, the pivot is raised to that; every diagonal cell must be positive. */
void ga_gram_factor(struct ga_gram *gram, double least);

/* With the factor: replaces b, by gene, with the solution of M x = b. */
void ga_gram_solve(const struct ga_gram *gram, double *b);

/* --- The cells of a matrix's inverse that lie within its envelope, by Takahashi's recurrence. They
 * cost about twice the factor, where the whole inverse would cost a solve for every gene. */

#define GA_LEAST_PIVOT 1e-14 /* with which the inverse calls ga_gram_factor */

/* Replaces M, which is positive definite, by its inverse. `middle` is NULL, or holds the values of
 * a matrix V of the same layout, and then gets those of M^-1 V M^-1. False if out of memory. */
GA_CHECKED bool ga_gram_invert(struct ga_gram *gram, double *middle);

/* The same, once M is factored. */
GA_CHECKED bool ga_gram_invert_factor(struct ga_gram *gram, double *middle);

/* Any cell: 0 outside the envelope. */
double ga_gram_value(const struct ga_gram *gram, int gene, int other);

/* --- One set's score with the kink of each pair rounded off: |e| becomes a parabola where |e| is
 * less than a width. Near pairs are neighbours in sorted order, so the slope and the curvature take
 * a sort and a sliding window, and no pair is ever stored. */

struct ga_smoothed {
    const struct ga_linear_set *set;
    int count;                   /* of the rows that have weight; 0 if no pair has any */
    double scale;                /* from a sum over pairs to a score */
    struct ga_row_value *sorted; /* their residuals at the last trial */
    double *means;               /* by column */
    /* By row. */
    double *residuals;
    double *shift; /* of the residuals, along the direction being searched */
    /* The smoothed score's derivative by each residual. Whatever the residuals and the width, the
     * true score of any others is at least their product with this: it is a dual point. */
    double *pull;
    double *near_pull; /* the part that comes from near pairs */
};

/* False if out of memory; close it either way. */
GA_CHECKED bool ga_smoothed_open(struct ga_smoothed *smoothed, const struct ga_linear_set *set);
void ga_smoothed_close(struct ga_smoothed *smoothed);

void ga_smoothed_place(struct ga_smoothed *smoothed, const double *genes);
void ga_smoothed_aim(struct ga_smoothed *smoothed, const double *direction);

/* Sorts the residuals that lie `step` along the direction. */
void ga_smoothed_try(struct ga_smoothed *smoothed, double step);

/* The rest are of the last trial. The score is the true one. */
double ga_smoothed_score(const struct ga_smoothed *smoothed);
void ga_smoothed_find_pull(struct ga_smoothed *smoothed, double width);

/* Adds to the pull what the shift would, were the same pairs to stay near. That can push a pair's
 * slope past +-1; the result is by how much, at most. */
double ga_smoothed_extend_pull(struct ga_smoothed *smoothed, double width);

/* The sum of pull x residual, and of pull x shift. */
double ga_smoothed_support(const struct ga_smoothed *smoothed);
double ga_smoothed_slope(const struct ga_smoothed *smoothed);

/* Adds the genes' share of a derivative by row to a gradient. */
void ga_smoothed_add_gradient(const struct ga_smoothed *smoothed, const double *by_row,
                              double *gradient);

/* Adds the second derivative, times the width, to dense->triangle, which is by column. */
void ga_smoothed_curvature(const struct ga_smoothed *smoothed, double width,
                           struct ga_dense *dense);

/* --- A whole fit's objective, smoothed so that Newton's method applies: pairs as in smoothed.h,
 * and the limit on terms as a wall that steepens as the width shrinks. */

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

/* --- Minimises a fit's objective, all but its limit on the number of terms, and proves how nearly.
 *
 * Newton's method finds the minimum of the smoothed objective, and follows it as the width shrinks
 * (Madsen and Nielsen's continuation for L1 fits). The slope of each smoothed pair lies in [-1, 1],
 * so every step also gives a dual feasible point, and with it a lower bound. Only + - * / and sqrt
 * are used, in a fixed order: every machine gets the same bits. */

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

/* --- The best fit with a limited number of terms, by branch and bound. */

/* Like ga_minimise, but within the fit's most_terms. The number of subsets can be astronomical, so
 * it gives up after `effort`, in the landscape's units of work, with the best that it found and a
 * bound that is true but loose. False if out of memory. */
GA_CHECKED bool ga_minimise_sparsely(struct ga_newton *newton, struct ga_accuracy accuracy,
                                     double effort, double *genes, struct ga_minimum *minimum);

#endif
