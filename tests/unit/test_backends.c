/* One list of cases on every back end that this machine can run, against slow, obvious twins. */
#include <stdio.h>
#include <stdlib.h>

#include "kernels/backend.h"
#include "kernels/cpu/simd.h"
#include "lib/problems/fixed_point.h"
#include "tests/unit/unit.h"

enum { GENES = 9, MOST_SETS = 4 };

struct subject {
    const struct ga_backend *backend;
    enum ga_simd simd;
};

struct rig {
    const struct ga_backend *backend;
    void *state;
    struct ga_linear_set sets[MOST_SETS];
    int set_count;
    struct ga_dispersion objective;
    int rows;
    float (*genomes)[GENES];
    int64_t *costs;
};

static double between(double low, double high) {
    return low + (high - low) * drand48();
}

static struct ga_linear_set random_set(int rows, int columns) {
    struct ga_linear_set set = {between(0.5, 2),
                                rows,
                                columns,
                                test_calloc((size_t)columns, sizeof(int)),
                                test_calloc((size_t)rows, sizeof(double)),
                                test_calloc(ga_row(rows, columns), sizeof(double)),
                                NULL};
    for (int column = 0; column < columns; column++)
        set.column_genes[column] = (rows + 2 * column) % GENES;
    for (int row = 0; row < rows; row++)
        set.targets[row] = between(1000, 1010);
    /* Cells of +-1 let the farthest genomes reach the edge of the integer range. */
    for (size_t i = 0; i < ga_row(rows, columns); i++)
        set.cells[i] = fmax(-1, fmin(1, between(-3, 3)));
    return set;
}

/* `sizes` ends with 0. */
static struct rig open_rig(void **state, const int *sizes, int islands, int size) {
    const struct subject *subject = *state;
    if (!subject->backend)
        skip();
    struct rig rig = {.backend = subject->backend, .rows = islands * size};
    for (; sizes[rig.set_count] > 0; rig.set_count++)
        rig.sets[rig.set_count] =
            random_set(sizes[rig.set_count], 1 + sizes[rig.set_count] % GENES);
    struct ga_linear_fit fit = {.genes = GENES, .set_count = rig.set_count, .sets = rig.sets};
    assert_true(ga_dispersion_build(&rig.objective, &fit));
    struct ga_backend_config config = {.shard = {.islands = islands, .size = size, .genes = GENES},
                                       .objective = &rig.objective,
                                       .threads = 2,
                                       .simd = subject->simd};
    char fault[GA_FAULT_SIZE];
    rig.state = subject->backend ? subject->backend->open(&config, fault) : NULL;
    assert_non_null(rig.state);
    rig.genomes = test_calloc((size_t)rig.rows, sizeof *rig.genomes);
    rig.costs = test_calloc((size_t)rig.rows, sizeof *rig.costs);
    return rig;
}

static void close_rig(struct rig *rig) {
    rig->backend->close(rig->state);
    for (int i = 0; i < rig->set_count; i++) {
        test_free(rig->sets[i].column_genes);
        test_free(rig->sets[i].targets);
        test_free(rig->sets[i].cells);
    }
    ga_dispersion_free(&rig->objective);
    test_free(rig->genomes);
    test_free(rig->costs);
}

/* Offers the rig's genomes as children, and leaves the survivors in their place. */
static void offer(struct rig *rig, struct ga_survival survival) {
    rig->backend->load(rig->state, rig->genomes[0]);
    rig->backend->score(rig->state);
    rig->backend->select(rig->state, survival);
    assert_null(rig->backend->read_parents(rig->state, rig->genomes[0], rig->costs));
}

static double score_by_pairs(const struct rig *rig, const float *genome) {
    double score = 0;
    for (const struct ga_linear_set *set = rig->sets; set < rig->sets + rig->set_count; set++) {
        double *r = test_calloc((size_t)set->rows, sizeof *r);
        double sum = 0;
        for (int i = 0; i < set->rows; i++) {
            r[i] = set->targets[i];
            for (int c = 0; c < set->columns; c++)
                r[i] -= genome[set->column_genes[c]] * set->cells[i * set->columns + c];
            for (int j = 0; j < i; j++)
                sum += fabs(r[i] - r[j]);
        }
        score += set->weight * sum / (0.5 * set->rows * (set->rows - 1));
        test_free(r);
    }
    return score;
}

/* The first genomes lie at corners of the allowed range, where a wrap-round would show. */
static void check_scores(void **state, const int *sizes, int count) {
    struct rig rig = open_rig(state, sizes, 1, count);
    for (int i = 0; i < count; i++)
        for (int g = 0; g < GENES; g++) {
            float gene = (float)between(-2, 2);
            rig.genomes[i][g] = i < count / 2 ? copysignf(rig.objective.gene_limit, gene) : gene;
        }
    offer(&rig, (struct ga_survival){0, count, count});
    for (int i = 0; i < count; i++) {
        double expected = score_by_pairs(&rig, rig.genomes[i]);
        assert_near((double)rig.costs[i] / rig.objective.cost_per_score, expected,
                    2e-5 + 1e-6 * expected);
    }
    close_rig(&rig);
}

TEST(every_small_size_scores_as_the_pair_sum) {
    for (int rows = 2; rows <= 140; rows++)
        check_scores(state, (int[]){rows, 0}, 37);
}

TEST(sizes_around_each_power_of_two_score_as_the_pair_sum) {
    for (int power = 256; power <= 4096; power *= 2)
        for (int rows = power - 1; rows <= power + 1; rows++)
            check_scores(state, (int[]){rows, 0}, 3);
}

TEST(large_and_mixed_sizes_score_as_the_pair_sum) {
    check_scores(state, (int[]){513, 2, 5000, 33, 0}, 3);
    check_scores(state, (int[]){9000, 12000, 17000, 0}, 2);
}

struct candidate {
    int level; /* orders the costs */
    int name;  /* parents first, then by index */
};

static int compare_candidates(const void *left, const void *right) {
    const struct candidate *a = left;
    const struct candidate *b = right;
    return a->level != b->level ? a->level - b->level : a->name - b->name;
}

/* A set of 9 rows uses gene 0 alone, and its score rises with that gene from 100 on. Gene 1 names
 * the individual. There are few levels, so ties abound. */
static void make_candidates(struct rig *rig, int first_name, struct candidate *candidates) {
    for (int i = 0; i < rig->rows; i++) {
        candidates[i] = (struct candidate){(int)between(0, 40), first_name + i};
        rig->genomes[i][0] = (float)(100 + candidates[i].level);
        rig->genomes[i][1] = (float)candidates[i].name;
    }
}

static void check_survival(void **state, int size, struct ga_survival survival) {
    enum { ISLANDS = 3 };
    struct rig rig = open_rig(state, (int[]){9, 0}, ISLANDS, size);
    struct candidate *parents = test_calloc(3 * (size_t)rig.rows, sizeof *parents);
    struct candidate *children = parents + rig.rows;
    struct candidate *pool = children + rig.rows;
    make_candidates(&rig, 0, parents);
    offer(&rig, (struct ga_survival){0, size, size});
    make_candidates(&rig, rig.rows, children);
    offer(&rig, survival);

    for (int first = 0; first < rig.rows; first += size) {
        qsort(parents + first, (size_t)size, sizeof *pool, compare_candidates);
        qsort(children + first, (size_t)survival.offered, sizeof *pool, compare_candidates);
        memcpy(pool, parents + first, (size_t)survival.parents * sizeof *pool);
        memcpy(pool + survival.parents, children + first, (size_t)survival.taken * sizeof *pool);
        qsort(pool, (size_t)survival.parents + (size_t)survival.taken, sizeof *pool,
              compare_candidates);
        for (int i = 0; i < size; i++)
            assert_int_equal((int)rig.genomes[first + i][1], pool[i].name);
    }
    test_free(parents);
    close_rig(&rig);
}

TEST(survivors_are_those_of_a_plain_sort) {
    const int sizes[] = {2, 31, 256, 257, 2000, 16385};
    for (int i = 0; i < 6; i++) {
        int size = sizes[i];
        int few = 1 + size / 10;
        check_survival(state, size, (struct ga_survival){size, size, size});
        check_survival(state, size, (struct ga_survival){few, size, size - few});
        check_survival(state, size, (struct ga_survival){size - few, few, few});
        check_survival(state, size, (struct ga_survival){size, size, 0});
    }
}

static int run_on(const char *name, const struct ga_backend *backend, enum ga_simd simd) {
    struct subject subject = {ga_simd_find(simd) ? backend : NULL, simd};
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(every_small_size_scores_as_the_pair_sum, &subject),
        cmocka_unit_test_prestate(sizes_around_each_power_of_two_score_as_the_pair_sum, &subject),
        cmocka_unit_test_prestate(large_and_mixed_sizes_score_as_the_pair_sum, &subject),
        cmocka_unit_test_prestate(survivors_are_those_of_a_plain_sort, &subject),
    };
    printf("back end: %s\n", name);
    srand48(1);
    return cmocka_run_group_tests_name(name, tests, NULL, NULL);
}

int main(void) {
    char fault[GA_FAULT_SIZE];
    return run_on("portable", &ga_cpu_backend, GA_SIMD_PORTABLE) +
           run_on("avx2", &ga_cpu_backend, GA_SIMD_AVX2) +
           run_on("avx512", &ga_cpu_backend, GA_SIMD_AVX512) +
           run_on("cuda", ga_find_cuda_backend(0, fault), GA_SIMD_AUTO);
}
