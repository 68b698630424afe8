#include "lib/fit/solver/solver.h"

#include <stdlib.h>

/* One gene or two, of a vector. */
struct term {
    double x, y;
};

static struct term term_of(const double *vector, int gene, int partner) {
    return (struct term){vector[gene], partner == GA_NO_PARTNER ? 0 : vector[partner]};
}

static double product(struct term a, struct term b) {
    return a.x * b.x + a.y * b.y;
}

static struct term along(struct term from, double step, struct term way) {
    return (struct term){from.x + step * way.x, from.y + step * way.y};
}

static void add_term(double *vector, int gene, int partner, double factor, struct term term) {
    vector[gene] += factor * term.x;
    if (partner != GA_NO_PARTNER)
        vector[partner] += factor * term.y;
}

static void add_curvature(struct ga_landscape *land, double width, double factor) {
    for (int i = 0; i < land->fit->set_count; i++) {
        if (land->sets[i].count == 0)
            continue;
        int columns = land->fit->sets[i].columns;
        memset(land->block, 0, ga_triangle_size(columns) * sizeof *land->block);
        land->gram.dense->triangle = (struct ga_triangle){.values = land->block, .count = columns};
        ga_smoothed_curvature(&land->sets[i], width, land->gram.dense);
        ga_gram_add_block(&land->gram, land->sets[i].set, land->block, factor);
    }
}

bool ga_landscape_open(struct ga_landscape *land, const struct ga_linear_fit *fit, int threads) {
    *land = (struct ga_landscape){.restraint = fit->restraint,
                                  .fit = fit,
                                  .sets = calloc((size_t)fit->set_count, sizeof *land->sets),
                                  .gradient = calloc(3 * (size_t)fit->genes, sizeof(double))};
    bool ok = land->sets && land->gradient && ga_gram_open(&land->gram, fit, threads);
    land->factor_cost = land->gram.cost;
    int widest = 1;
    for (int i = 0; ok && i < fit->set_count; i++) {
        ok = ga_smoothed_open(&land->sets[i], &fit->sets[i]);
        widest = ga_max(widest, fit->sets[i].columns);
        land->total_weight += land->sets[i].count > 0 ? fit->sets[i].weight : 0;
        land->factor_cost += ga_curvature_cost(&fit->sets[i], land->sets[i].count);
        land->rows += land->sets[i].count;
        land->cells += (double)land->sets[i].count * fit->sets[i].columns;
    }
    land->block = ok ? calloc(ga_triangle_size(widest), sizeof(double)) : NULL;
    land->spread = ok ? calloc(ga_gram_size(&land->gram), sizeof(double)) : NULL;
    if (!land->block || !land->spread)
        return false;
    land->data_slope = land->gradient + fit->genes;
    land->width_slope = land->data_slope + fit->genes;
    add_curvature(land, INFINITY, 1);
    memcpy(land->spread, land->gram.values, ga_gram_size(&land->gram) * sizeof(double));
    return true;
}

void ga_landscape_close(struct ga_landscape *land) {
    for (int i = 0; land->sets && i < land->fit->set_count; i++)
        ga_smoothed_close(&land->sets[i]);
    ga_gram_close(&land->gram);
    free(land->sets);
    free(land->gradient);
    free(land->block);
    free(land->spread);
    *land = (struct ga_landscape){0};
}

bool ga_is_zeroed(const struct ga_landscape *land, int gene) {
    return land->zeroed && land->zeroed[gene];
}

static double restraint_cost(const struct ga_landscape *land, const double *genes) {
    struct ga_linear_fit fit = *land->fit;
    fit.restraint = land->restraint;
    return ga_restraint_cost(&fit, genes);
}

static const double work_per_sorted_row = 60;

double ga_landscape_objective(struct ga_landscape *land, const double *genes) {
    double objective = restraint_cost(land, genes);
    for (int i = 0; i < land->fit->set_count; i++) {
        ga_smoothed_place(&land->sets[i], genes);
        ga_smoothed_try(&land->sets[i], 0);
        objective += ga_smoothed_score(&land->sets[i]);
    }
    land->work += land->cells + work_per_sorted_row * land->rows;
    return objective;
}

double ga_landscape_typical(const struct ga_landscape *land, const double *genes) {
    double typical = restraint_cost(land, genes);
    for (int i = 0; i < land->fit->set_count; i++) {
        const struct ga_smoothed *set = &land->sets[i];
        int quarter = set->count / 4;
        if (set->count > 0)
            typical += set->set->weight *
                       (set->sorted[set->count - 1 - quarter].value - set->sorted[quarter].value);
    }
    return typical;
}

/* The wall's second derivative. A hard one would stop every step at the next gene to reach it. */
static double wall_stiffness(const struct ga_landscape *land) {
    double limit = land->fit->limit;
    return 0.1 * land->total_weight / (1 + limit * limit) / land->width;
}

/* The wall's gradient is this times the term. */
static double wall_factor(const struct ga_landscape *land, struct term term) {
    double size = sqrt(product(term, term));
    double limit = land->fit->limit;
    return size > limit ? wall_stiffness(land) * (size - limit) / size : 0;
}

static void survey_term(struct ga_landscape *land, const double *genes, int gene, int partner) {
    struct term at = term_of(genes, gene, partner);
    struct term slope = term_of(land->data_slope, gene, partner);
    struct term centre = term_of(land->fit->centre, gene, partner);
    if (ga_is_zeroed(land, gene)) {
        add_term(land->width_slope, gene, partner, -1, term_of(land->width_slope, gene, partner));
        return;
    }
    double wall = wall_factor(land, at);
    double size = sqrt(product(at, at));
    land->hoped_bound += wall * size * (size - land->fit->limit);
    add_term(land->width_slope, gene, partner, wall, at);
    add_term(land->gradient, gene, partner, 1,
             along(along(slope, wall, at), 2 * land->restraint, along(at, -1, centre)));
}

void ga_landscape_survey(struct ga_landscape *land, const double *genes) {
    const struct ga_linear_fit *fit = land->fit;
    land->objective = ga_landscape_objective(land, genes);
    memset(land->gradient, 0, 3 * (size_t)fit->genes * sizeof(double));
    land->hoped_bound = restraint_cost(land, genes);
    for (int i = 0; i < fit->set_count; i++) {
        struct ga_smoothed *set = &land->sets[i];
        ga_smoothed_find_pull(set, land->width);
        ga_smoothed_add_gradient(set, set->pull, land->data_slope);
        ga_smoothed_add_gradient(set, set->near_pull, land->width_slope);
        land->hoped_bound += ga_smoothed_support(set);
    }
    for (int g = 0; g < fit->genes; g++)
        if (fit->partners[g] < g)
            survey_term(land, genes, g, fit->partners[g]);
    land->work += 2 * land->cells;
}

static void add_wall_curvature(struct ga_landscape *land, const double *genes, int gene,
                               int partner) {
    struct term at = term_of(genes, gene, partner);
    double across = wall_factor(land, at);
    if (across == 0)
        return;
    double outward = (wall_stiffness(land) - across) / product(at, at);
    *ga_gram_cell(&land->gram, gene, gene) += across + outward * at.x * at.x;
    if (partner != GA_NO_PARTNER) {
        *ga_gram_cell(&land->gram, partner, partner) += across + outward * at.y * at.y;
        *ga_gram_cell(&land->gram, gene, partner) += outward * at.x * at.y;
    }
}

void ga_landscape_factor(struct ga_landscape *land, const double *genes, double damping,
                         double ridge) {
    const struct ga_linear_fit *fit = land->fit;
    struct ga_gram *gram = &land->gram;
    size_t size = ga_gram_size(gram);
    for (size_t i = 0; i < size; i++)
        gram->values[i] = damping * land->spread[i];
    if (isfinite(land->width))
        add_curvature(land, land->width, 1 / land->width);
    /* Cells are sums of cosines, so this floor is small beside any column that varies. */
    double largest = 1e-6 * damping * land->total_weight + 1e-100;
    for (int g = 0; g < fit->genes; g++)
        largest = fmax(largest, *ga_gram_cell(gram, g, g));
    for (int g = 0; g < fit->genes; g++) {
        double *diagonal = ga_gram_cell(gram, g, g);
        *diagonal = ga_is_zeroed(land, g)
                        ? 1e100
                        : fmax(*diagonal, 0) + ridge * largest + 2 * land->restraint;
    }
    for (int g = 0; g < fit->genes; g++)
        if (fit->partners[g] < g)
            add_wall_curvature(land, genes, g, fit->partners[g]);
    ga_gram_factor(gram, 1e-15);
    land->work += (double)size * (30 + (double)size / fit->genes) + 4 * land->cells;
}

double ga_landscape_steps_per_factor(const struct ga_landscape *land) {
    double step = 4 * land->cells + 2 * (double)ga_gram_size(&land->gram) +
                  5 * work_per_sorted_row * land->rows;
    return land->factor_cost / (2 * step); /* dense products are the quicker kind */
}

void ga_landscape_aim(struct ga_landscape *land, const double *direction) {
    for (int i = 0; i < land->fit->set_count; i++)
        ga_smoothed_aim(&land->sets[i], direction);
    land->work += land->cells;
}

double ga_landscape_slope(struct ga_landscape *land, const double *genes, const double *direction,
                          double step) {
    const struct ga_linear_fit *fit = land->fit;
    double slope = 0;
    for (int i = 0; i < fit->set_count; i++) {
        ga_smoothed_try(&land->sets[i], step);
        ga_smoothed_find_pull(&land->sets[i], land->width);
        slope += ga_smoothed_slope(&land->sets[i]);
    }
    for (int g = 0; g < fit->genes; g++) {
        int partner = fit->partners[g];
        if (partner > g)
            continue;
        struct term way = term_of(direction, g, partner);
        struct term at = along(term_of(genes, g, partner), step, way);
        slope +=
            wall_factor(land, at) * product(at, way) +
            2 * land->restraint * product(along(at, -1, term_of(fit->centre, g, partner)), way);
    }
    land->work += work_per_sorted_row * land->rows;
    return slope;
}

/* The data's score is at least its support plus slope x move. This is the least that such a plane
 * and the restraint add for one term, wherever that moves within the limit. */
static double least_addition(const struct ga_landscape *land, struct term at, struct term slope,
                             struct term centre, bool zeroed) {
    struct term best = {0, 0};
    struct term way = along(
        (struct term){2 * land->restraint * centre.x, 2 * land->restraint * centre.y}, -1, slope);
    double length = sqrt(product(way, way));
    if (!zeroed && length > 0)
        best = along(best, fmin(land->fit->limit / length, 0.5 / land->restraint), way);
    struct term stretch = along(best, -1, centre);
    return product(slope, along(best, -1, at)) + land->restraint * product(stretch, stretch);
}

double ga_landscape_bound(struct ga_landscape *land, const double *genes) {
    const struct ga_linear_fit *fit = land->fit;
    memset(land->data_slope, 0, (size_t)fit->genes * sizeof(double));
    double support = 0;
    double overshoot = 0;
    for (int i = 0; i < fit->set_count; i++) {
        struct ga_smoothed *set = &land->sets[i];
        overshoot = fmax(overshoot, ga_smoothed_extend_pull(set, land->width));
        ga_smoothed_add_gradient(set, set->pull, land->data_slope);
        support += ga_smoothed_support(set);
    }
    double shrink = 1 / (1 + overshoot); /* brings every pair's slope back within +-1 */
    double bound = shrink * support;
    for (int g = 0; g < fit->genes; g++) {
        int partner = fit->partners[g];
        if (partner > g)
            continue;
        struct term slope =
            along((struct term){0, 0}, shrink, term_of(land->data_slope, g, partner));
        bound += least_addition(land, term_of(genes, g, partner), slope,
                                term_of(fit->centre, g, partner), ga_is_zeroed(land, g));
    }
    land->work += land->cells + work_per_sorted_row * land->rows;
    return bound;
}
