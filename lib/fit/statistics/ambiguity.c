/* Finds collinear genes by their variance inflation (Marquardt, Technometrics 12, 591, 1970), here
 * Z_gg x ideal_g, where Z is the inverse Hessian. Column g of Z says how the other genes make up
 * for a move of gene g, so it names g's group. Fixing g leaves Z - Z_g Z_g' / Z_gg, and the search
 * goes on in that. */
#include "lib/fit/statistics/statistics.h"

#include <stdlib.h>

/* Variances, as multiples of an even scan's. A gene whose error was infinite has no error to scale,
 * so it stays loose above the second. */
static const double loose_inflation = 25;
static const double singular_inflation = 1e4;

/* A group holds a gene, its foremost partner, and loose genes that do this share as much. */
static const double least_share = 0.25;

struct search {
    struct ga_ambiguity *result;
    const struct ga_gene_precision *genes;
    int count;
    double tolerance;
    struct ga_gram factor;
    double *first_variances, *variances; /* the inverse's diagonal, at first and now */
    double *taken; /* by surplus gene: the vector whose square was taken from the inverse */
};

static bool is_constant(const struct ga_gene_precision *gene, double tolerance) {
    return gene->error > tolerance && gene->curvature * loose_inflation <= gene->ideal;
}

/* 0 unless the gene is loose. */
static double looseness(const struct search *search, int g) {
    const struct ga_gene_precision *gene = &search->genes[g];
    double inflation = search->variances[g] * gene->ideal;
    if (search->result->is_constant[g] || !(inflation > loose_inflation))
        return 0;
    double error = gene->error * sqrt(search->variances[g] / search->first_variances[g]);
    bool loose = isinf(error) ? inflation > singular_inflation : error > search->tolerance;
    return loose ? inflation : 0;
}

static int find_loosest(const struct search *search) {
    int loosest = -1;
    for (int g = 0; g < search->count; g++)
        if (looseness(search, g) > (loosest < 0 ? 0 : looseness(search, loosest)))
            loosest = g;
    return loosest;
}

static void copy_with_constants_fixed(struct search *search, const struct ga_gram *hessian) {
    memcpy(search->factor.values, hessian->values, ga_gram_size(hessian) * sizeof(double));
    for (int g = 0; g < search->count; g++)
        if (search->result->is_constant[g])
            *ga_gram_cell(&search->factor, g, g) += 1e6 * search->genes[g].ideal;
}

static void find_column(const struct search *search, int gene, double *column) {
    memset(column, 0, (size_t)search->count * sizeof *column);
    column[gene] = 1;
    ga_gram_solve(&search->factor, column);
    for (int i = 0; i < search->result->surplus_count; i++) {
        const double *taken = search->taken + ga_row(i, search->count);
        ga_add_multiple(column, -taken[gene], taken, search->count);
    }
}

static void join(const struct search *search, int a, int b) {
    int *groups = search->result->groups;
    int ours = groups[a] == GA_NO_GROUP ? a : groups[a];
    int theirs = groups[b] == GA_NO_GROUP ? b : groups[b];
    for (int g = 0; g < search->count; g++)
        if (g == a || g == b || groups[g] == ga_max(ours, theirs))
            groups[g] = ga_min(ours, theirs);
}

static double effect(const struct search *search, const double *column, int g) {
    bool counts = !search->result->is_constant[g] && search->genes[g].curvature > 0;
    return counts ? fabs(column[g]) * sqrt(search->genes[g].curvature) : 0;
}

/* Gives the member that is most readily spared. */
static int form_group(const struct search *search, int gene, const double *column,
                      const int *rank) {
    double foremost = 0;
    for (int g = 0; g < search->count; g++)
        foremost = g == gene ? foremost : fmax(foremost, effect(search, column, g));
    int spare = gene;
    join(search, gene, gene);
    for (int g = 0; g < search->count; g++) {
        double own = effect(search, column, g);
        if (own <= least_share * foremost || (own < foremost && looseness(search, g) == 0))
            continue;
        join(search, gene, g);
        if (looseness(search, g) > 0 &&
            (rank[g] != rank[spare] ? rank[g] > rank[spare] : g > spare))
            spare = g;
    }
    return spare;
}

static void fix_gene(struct search *search, int gene, double *column) {
    find_column(search, gene, column);
    double scale = 1 / sqrt(column[gene]);
    for (int g = 0; g < search->count; g++) {
        column[g] *= scale;
        search->variances[g] -= column[g] * column[g];
    }
    search->variances[gene] = 0;
    search->result->surplus[search->result->surplus_count++] = gene;
}

static bool run_search(struct search *search, const struct ga_gram *hessian, const int *rank) {
    copy_with_constants_fixed(search, hessian);
    if (!ga_gram_invert(&search->factor, NULL))
        return false;
    for (int g = 0; g < search->count; g++)
        search->variances[g] = search->first_variances[g] = *ga_gram_cell(&search->factor, g, g);
    copy_with_constants_fixed(search, hessian);
    ga_gram_factor(&search->factor, GA_LEAST_PIVOT);
    int gene = find_loosest(search);
    for (; gene >= 0 && search->result->surplus_count < GA_MOST_SURPLUS;
         gene = find_loosest(search)) {
        double *column = search->taken + ga_row(search->result->surplus_count, search->count);
        find_column(search, gene, column);
        fix_gene(search, form_group(search, gene, column, rank), column);
    }
    search->result->settled = gene < 0;
    return true;
}

bool ga_find_ambiguity(struct ga_ambiguity *ambiguity, const struct ga_precision *precision,
                       int genes, double tolerance, const int *rank) {
    *ambiguity = (struct ga_ambiguity){.is_constant = calloc((size_t)genes, sizeof(bool)),
                                       .groups = calloc((size_t)genes, sizeof(int)),
                                       .settled = true};
    if (!ambiguity->is_constant || !ambiguity->groups)
        return false;
    bool any = false;
    for (int g = 0; g < genes; g++) {
        ambiguity->is_constant[g] = is_constant(&precision->genes[g], tolerance);
        ambiguity->groups[g] = GA_NO_GROUP;
        any = any || (precision->genes[g].error > tolerance && !ambiguity->is_constant[g]);
    }
    if (!any)
        return true;
    struct search search = {ambiguity,
                            precision->genes,
                            genes,
                            tolerance,
                            precision->hessian,
                            calloc((size_t)genes, sizeof(double)),
                            calloc((size_t)genes, sizeof(double)),
                            calloc(ga_row(GA_MOST_SURPLUS, genes), sizeof(double))};
    search.factor.values = calloc(ga_gram_size(&precision->hessian), sizeof(double));
    bool ok = search.factor.values && search.first_variances && search.variances && search.taken &&
              run_search(&search, &precision->hessian, rank);
    free(search.factor.values);
    free(search.first_variances);
    free(search.variances);
    free(search.taken);
    return ok;
}

void ga_ambiguity_free(struct ga_ambiguity *ambiguity) {
    free(ambiguity->is_constant);
    free(ambiguity->groups);
    *ambiguity = (struct ga_ambiguity){0};
}
