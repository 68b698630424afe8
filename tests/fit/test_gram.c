/* The factor and the inverse, over several panels, against Gauss-Jordan elimination. */
#include <stdlib.h>

#include "lib/fit/solver/gram.h"
#include "tests/support/unit.h"

enum { GENES = 421, MOST_SETS = 64 };

struct example {
    struct ga_linear_set sets[MOST_SETS];
    int columns[MOST_SETS][GENES];
    int partners[GENES];
    struct ga_linear_fit fit;
    double matrix[GENES][GENES], middle[GENES][GENES];
    double inverse[GENES][GENES];
};

static double draw(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)(*state >> 11) / 0x1p53 - 0.5;
}

static void add_square(const struct ga_linear_set *set, double sum[GENES][GENES], uint64_t *state) {
    double x[GENES];
    for (int a = 0; a < set->columns; a++)
        x[a] = draw(state);
    for (int a = 0; a < set->columns; a++)
        for (int b = 0; b < set->columns; b++)
            sum[set->column_genes[a]][set->column_genes[b]] += x[a] * x[b] + (a == b) * 0.1;
}

static void eliminate(double a[GENES][GENES]) {
    for (int k = 0; k < GENES; k++) {
        double pivot = a[k][k];
        a[k][k] = 1;
        for (int j = 0; j < GENES; j++)
            a[k][j] /= pivot;
        for (int i = 0; i < GENES; i++) {
            double factor = i == k ? 0 : a[i][k];
            a[i][k] -= factor;
            for (int j = 0; j < GENES; j++)
                a[i][j] -= factor * a[k][j];
        }
    }
}

/* Each set has a block of genes, and of the others a random share. */
static struct example *make_example(int set_count, double share) {
    struct example *example = calloc(1, sizeof *example);
    assert_non_null(example);
    uint64_t state = 1;
    for (int i = 0; i < set_count; i++) {
        struct ga_linear_set *set = &example->sets[i];
        set->column_genes = example->columns[i];
        for (int g = GENES - 1; g >= 0; g--)
            if (g * set_count / GENES == i || draw(&state) + 0.5 < share)
                set->column_genes[set->columns++] = g;
        for (int k = 0; k < 5; k++) {
            add_square(set, example->matrix, &state);
            add_square(set, example->middle, &state);
        }
    }
    for (int g = 0; g < GENES; g++)
        example->partners[g] = GA_NO_PARTNER;
    example->fit = (struct ga_linear_fit){.genes = GENES,
                                          .set_count = set_count,
                                          .sets = example->sets,
                                          .partners = example->partners};
    memcpy(example->inverse, example->matrix, sizeof example->inverse);
    eliminate(example->inverse);
    return example;
}

static void load(struct ga_gram *gram, const struct example *example,
                 const double cells[GENES][GENES], int threads) {
    assert_true(ga_gram_open(gram, &example->fit, threads));
    for (int a = 0; a < GENES; a++)
        for (int b = 0; b <= a; b++)
            if (cells[a][b] != 0)
                *ga_gram_cell(gram, a, b) = cells[a][b];
}

static void check_row(const struct example *example, const struct ga_gram *inverse,
                      const struct ga_gram *sandwich, int a) {
    double half[GENES] = {0};
    for (int j = 0; j < GENES; j++)
        for (int k = 0; k < GENES; k++)
            half[k] += example->inverse[a][j] * example->middle[j][k];
    for (int b = 0; b < GENES; b++) {
        if (example->matrix[a][b] == 0)
            continue;
        double whole = 0;
        for (int k = 0; k < GENES; k++)
            whole += half[k] * example->inverse[b][k];
        assert_true(fabs(ga_gram_value(inverse, a, b) - example->inverse[a][b]) < 1e-11);
        assert_true(fabs(ga_gram_value(sandwich, a, b) - whole) < 1e-9);
    }
}

static void check_example(int set_count, double share) {
    const struct example *example = make_example(set_count, share);
    struct ga_gram inverses[2];
    struct ga_gram sandwiches[2];
    for (int i = 0; i < 2; i++) {
        load(&inverses[i], example, example->matrix, 1 + 2 * i);
        load(&sandwiches[i], example, example->middle, 1);
        assert_true(ga_gram_invert(&inverses[i], sandwiches[i].values));
    }
    for (int a = 0; a < GENES; a++)
        check_row(example, inverses, sandwiches, a);
    size_t bytes = ga_gram_size(inverses) * sizeof(double);
    assert_memory_equal(inverses[0].values, inverses[1].values, bytes);
    assert_memory_equal(sandwiches[0].values, sandwiches[1].values, bytes);
    for (int i = 0; i < 2; i++) {
        ga_gram_close(&inverses[i]);
        ga_gram_close(&sandwiches[i]);
    }
    free((void *)example);
}

static void all_genes_interact(void **state) {
    (void)state;
    check_example(1, 0);
}

static void blocks_stand_apart(void **state) {
    (void)state;
    check_example(9, 0);
}

static void the_envelope_is_ragged(void **state) {
    (void)state;
    check_example(MOST_SETS, 0.01);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(all_genes_interact),
                                       cmocka_unit_test(blocks_stand_apart),
                                       cmocka_unit_test(the_envelope_is_ragged)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
