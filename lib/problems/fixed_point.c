#include "lib/problems/fixed_point.h"

#include <stdlib.h>

struct centre {
    double median; /* of the targets */
    double spread; /* the median distance from it */
};

static double power_of_two_below(double value) {
    int exponent = 0;
    frexp(value, &exponent);
    return ldexp(1, exponent - 1);
}

/* Medians, so that one wild energy neither shifts the rest nor widens the genes' range. */
static bool find_centre(const struct ga_linear_set *set, struct centre *centre) {
    double *distances = calloc((size_t)set->rows, sizeof *distances);
    if (!distances)
        return false;
    centre->median = ga_median(set->targets, NULL, set->rows);
    for (int row = 0; row < set->rows; row++)
        distances[row] = fabs(set->targets[row] - centre->median);
    centre->spread = ga_median(distances, NULL, set->rows);
    free(distances);
    return !isnan(centre->spread);
}

/* A bound on any residual of any allowed genome, with a margin for rounding in float. */
static double reach_of(const struct ga_linear_set *set, double median, double gene_limit) {
    double reach = 1;
    for (int row = 0; row < set->rows; row++) {
        double cells = 0;
        for (int column = 0; column < set->columns; column++)
            cells += fabs(set->cells[ga_row(row, set->columns) + (size_t)column]);
        reach = fmax(reach, fabs(set->targets[row] - median) + gene_limit * cells);
    }
    return 1.01 * reach;
}

/* Leaves cost_factor giving a score, not yet a cost. */
static bool convert_set(const struct ga_linear_set *set, double median, double reach,
                        struct ga_dispersion_set *fixed) {
    *fixed = (struct ga_dispersion_set){.rows = set->rows, .columns = set->columns};
    fixed->column_genes = malloc((size_t)set->columns * sizeof(int));
    fixed->table = malloc(ga_row(set->rows, set->columns + 1) * sizeof(float));
    if (!fixed->column_genes || !fixed->table)
        return false;
    memcpy(fixed->column_genes, set->column_genes, (size_t)set->columns * sizeof(int));

    /* Gaps between residuals must fit 31 bits, and rows^2 / 4 of the widest gap 62. */
    double rows = set->rows;
    double scale = power_of_two_below(fmin(0x1p30, 0x1p63 / (rows * rows)) / reach);
    float *out = fixed->table;
    const double *cell = set->cells;
    for (int row = 0; row < set->rows; row++) {
        *out++ = (float)((set->targets[row] - median) * scale);
        for (int column = 0; column < set->columns; column++)
            *out++ = (float)(-*cell++ * scale);
    }
    fixed->cost_factor = set->weight / (rows * (rows - 1) / 2) / scale;
    return true;
}

/* Costs of at most 15 digits pass through a double and its decimal form unchanged. */
static double cost_unit_for(double worst_score) {
    double unit = 1;
    while (worst_score * unit >= 1e15)
        unit /= 10;
    while (worst_score * unit < 1e14 && unit < 1e22)
        unit *= 10;
    return unit;
}

bool ga_dispersion_build(struct ga_dispersion *objective, const struct ga_linear_fit *fit) {
    const struct ga_linear_set *sets = fit->sets;
    int count = fit->set_count;
    *objective = (struct ga_dispersion){.sets = calloc((size_t)count, sizeof *objective->sets)};
    struct centre *centres = calloc((size_t)count, sizeof *centres);
    bool ok = objective->sets && centres;

    /* Far beyond any physical amplitude, yet near enough to leave residuals a fine grid. */
    double gene_limit = 256;
    for (int i = 0; ok && i < count; i++) {
        ok = find_centre(&sets[i], &centres[i]);
        while (sets[i].weight > 0 && gene_limit < 32 * centres[i].spread)
            gene_limit *= 2;
    }
    double worst_score = 0;
    for (int i = 0; ok && i < count; i++) {
        double reach = reach_of(&sets[i], centres[i].median, gene_limit);
        worst_score += 2 * reach * sets[i].weight;
        ok = convert_set(&sets[i], centres[i].median, reach,
                         &objective->sets[objective->set_count++]);
    }
    objective->gene_limit = (float)gene_limit;
    objective->cost_per_score = cost_unit_for(worst_score);
    for (int i = 0; i < objective->set_count; i++)
        objective->sets[i].cost_factor *= objective->cost_per_score;
    free(centres);
    return ok;
}

void ga_dispersion_free(struct ga_dispersion *objective) {
    for (int i = 0; i < objective->set_count; i++) {
        free(objective->sets[i].column_genes);
        free(objective->sets[i].table);
    }
    free(objective->sets);
    *objective = (struct ga_dispersion){0};
}
