#include "lib/engine/problem/problem.h"

#include <stdlib.h>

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

static bool are_bits(const float *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (values[i] != 0 && values[i] != 1 && !isnan(values[i]))
            return false;
    return true;
}

/* `last_row` starts as zeros, and has for each number the last row, from 1, that held it. */
static bool are_permutations(const float *values, int rows, int genes, int *last_row) {
    for (int row = 1; row <= rows; row++) {
        for (int g = 0; g < genes; g++) {
            float value = *values++;
            if (value != floorf(value) || value < 1 || value > (float)genes ||
                last_row[(int)value - 1] == row)
                return false;
            last_row[(int)value - 1] = row;
        }
    }
    return true;
}

/* Reals need no check: they are brought within the limit as they are used. */
static bool check_start_rows(const struct ga_problem *problem, struct ga_fields *in) {
    int genes = problem->declared_genes;
    if (problem->kind->genome == GA_BITS)
        in->failed = !are_bits(problem->start, ga_row(problem->start_rows, genes));
    if (problem->kind->genome != GA_PERMUTATION)
        return !in->failed;
    int *last_row = calloc((size_t)genes, sizeof *last_row);
    if (!last_row)
        return false;
    in->failed = !are_permutations(problem->start, problem->start_rows, genes, last_row);
    free(last_row);
    return !in->failed;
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
    return problem->start && check_start_rows(problem, in);
}
