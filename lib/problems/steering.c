#include "lib/problems/steering.h"

#include <stdlib.h>

#include "lib/problems/layout.h"

/* One NaN for every machine, since the hash covers it. */
static const uint32_t no_value = 0x7FC00000;
static const double largest_gene = 1e15;

int ga_count_fixed_genes(const struct ga_problem *problem) {
    int count = 0;
    for (int g = 0; g < problem->declared_genes; g++)
        count += problem->declared[g].slot == GA_FIXED;
    return count;
}

void ga_steering_encode(const struct ga_problem *problem, const double *start, int rows,
                        struct ga_buffer *out) {
    ga_put_count(out, ga_count_fixed_genes(problem));
    for (int g = 0; g < problem->declared_genes; g++) {
        if (problem->declared[g].slot == GA_FIXED) {
            ga_put_count(out, g);
            ga_put_real(out, problem->declared[g].value);
        }
    }
    ga_put_count(out, rows);
    for (size_t i = 0; i < ga_row(rows, problem->declared_genes); i++) {
        float value = (float)start[i] + 0.0f; /* never -0 */
        uint32_t bits = no_value;
        if (!isnan(value))
            memcpy(&bits, &value, sizeof bits);
        if (problem->declared[i % (size_t)problem->declared_genes].slot != GA_FIXED)
            ga_put_u32(out, bits);
    }
}

bool ga_steering_decode(struct ga_problem *problem, struct ga_fields *in) {
    if (problem->kind->stage) {
        in->failed = true;
        return false;
    }
    int most_fixed = problem->kind->genome == GA_REALS ? problem->declared_genes - 1 : 0;
    int fixed = ga_get_count(in, 0, most_fixed);
    for (int left = fixed, least = 0; left > 0 && !in->failed; left--) {
        int g = ga_get_count(in, least, problem->declared_genes - left);
        problem->declared[g].slot = GA_FIXED;
        problem->declared[g].value = ga_get_real(in, -largest_gene, largest_gene);
        least = g + 1;
    }
    problem->start_rows = ga_get_count(in, 0, INT_MAX);
    size_t values = ga_row(problem->start_rows, problem->declared_genes - fixed);
    if (!ga_fields_hold(in, values, sizeof(float)))
        return false;
    if (values == 0)
        return true;
    problem->start = malloc(values * sizeof(float));
    for (size_t i = 0; problem->start && i < values; i++) {
        uint32_t bits = ga_get_u32(in);
        memcpy(&problem->start[i], &bits, sizeof bits);
    }
    return problem->start != NULL;
}

/* Reals need no check: they are brought within the limit as they are used. */
bool ga_start_rows_are_sound(const struct ga_problem *problem) {
    if (problem->start_rows == 0 || problem->kind->genome == GA_REALS)
        return true;
    struct ga_layout layout = ga_layout_of(problem, NULL);
    struct ga_error ignored;
    double *genes = calloc((size_t)problem->genes, sizeof *genes);
    bool ok = genes != NULL;
    for (int row = 0; ok && row < problem->start_rows; row++) {
        for (int g = 0; ok && g < problem->genes; g++) {
            genes[g] = problem->start[ga_row(row, problem->genes) + (size_t)g];
            ok = isnan(genes[g]) || ga_cell_allows(&layout, g, genes[g]);
        }
        ok = ok && ga_check_genes(problem, genes, (struct ga_place){0}, &ignored);
    }
    free(genes);
    return ok;
}
