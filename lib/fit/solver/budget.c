#include "lib/fit/solver/solver.h"

#include "lib/fit/statistics/statistics.h"

/* About so many solutions: both repeat the fit often, but to a loose tolerance. */
static const double restraining_cost = 10;
static const double validating_cost = 10;

enum { ROWS_PER_SCATTER = 64 }; /* moving a set's curvature into the gram costs as much as these */
static const double bytes_per_row = 80;

double ga_curvature_cost(const struct ga_linear_set *set, int rows) {
    return (double)(rows + ROWS_PER_SCATTER) * (double)ga_triangle_size(set->columns);
}

bool ga_draw_up_budget(struct ga_budget *budget, const struct ga_linear_fit *fit,
                       bool auto_restraint) {
    struct ga_gram gram;
    bool ok = ga_gram_plan(&gram, fit);
    double whole = gram.cost;
    double sampled = gram.cost;
    double rows = 0;
    int widest = 0;
    for (int i = 0; i < fit->set_count; i++) {
        const struct ga_linear_set *set = &fit->sets[i];
        whole += ga_curvature_cost(set, set->rows);
        sampled += ga_curvature_cost(set, ga_sampled_rows(set));
        rows += set->rows;
        widest = ga_max(widest, set->columns);
    }
    budget->solving = whole / GA_MOST_STEP_COST;
    budget->restraining = restraining_cost * sampled / GA_MOST_STEP_COST;
    budget->validating =
        validating_cost * (budget->solving + (auto_restraint ? budget->restraining : 0));
    size_t cells = ok ? 2 * ga_gram_size(&gram) + ga_triangle_size(widest) : 0;
    budget->bytes = (double)(cells * sizeof(double)) + bytes_per_row * rows;
    ga_gram_close(&gram);
    return ok;
}
