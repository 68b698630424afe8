/* The GPU has a kernel for each shape of dataset and population. Every one must give exactly the
 * costs of the CPU, which test_backends.c checks against the pair sum. */
#include <stdlib.h>

#include "kernels/backend.h"
#include "kernels/real_ga.h"
#include "tests/support/unit.h"

enum { GENES = 40 };

static const struct ga_backend *need_gpu(void) {
    char fault[GA_FAULT_SIZE];
    const struct ga_backend *gpu = ga_find_cuda_backend(0, fault);
    if (!gpu)
        skip();
    return gpu;
}

/* Every seventh row repeats the one before, so that some residuals tie. */
static struct ga_dispersion_set random_set(int rows, int columns, bool weighted) {
    struct ga_dispersion_set set = {.rows = rows,
                                    .columns = columns,
                                    .column_genes = test_calloc((size_t)columns, sizeof(int)),
                                    .table = test_calloc(ga_row(rows, columns + 1), sizeof(float)),
                                    .cost_factor = weighted ? 1 : 1.0 / rows,
                                    .row_weights =
                                        weighted ? test_calloc((size_t)rows, sizeof(float)) : NULL};
    for (int column = 0; column < columns; column++)
        set.column_genes[column] = (rows + 7 * column) % GENES;
    size_t width = (size_t)columns + 1;
    for (size_t i = 0; i < ga_row(rows, columns + 1); i++)
        set.table[i] = i / width % 7 == 6 ? set.table[i - width] : (float)(2e5 * drand48() - 1e5);
    for (int row = 0; weighted && row < rows; row++) {
        set.row_weights[row] = ldexpf((float)(1 + lrand48() % 1000), -17);
        set.total_weight += set.row_weights[row];
    }
    return set;
}

static struct ga_backend_config config_for(const struct ga_dispersion *objective, int genomes) {
    return (struct ga_backend_config){.shard = {.islands = 1,
                                                .size = genomes,
                                                .genes = GENES,
                                                .words = GENES,
                                                .operators = {.gene_limit = 8}},
                                      .method = {&ga_cpu_real_ga, GA_IF_CUDA(&ga_cuda_real_ga)},
                                      .objective = objective};
}

static int64_t *starters_costs(const struct ga_backend *backend, struct ga_backend_config config) {
    int size = config.shard.size;
    char fault[GA_FAULT_SIZE];
    void *state = backend->open(&config, fault);
    assert_non_null(state);
    backend->spawn(state, 0);
    backend->score(state);
    backend->select(state, (struct ga_survival){0, size, size});
    float *rows = test_calloc(ga_row(size, GENES), sizeof *rows);
    int64_t *costs = test_calloc((size_t)size, sizeof *costs);
    assert_null(backend->read_parents(state, rows, costs));
    backend->close(state);
    test_free(rows);
    return costs;
}

static void compare(int rows, int columns, bool weighted, int genomes) {
    const struct ga_backend *gpu = need_gpu();
    struct ga_dispersion_set sets[2] = {random_set(rows, columns, weighted),
                                        random_set(rows - 1, 3, weighted)};
    struct ga_dispersion objective = {.set_count = 2, .sets = sets};
    int64_t *expected = starters_costs(&ga_cpu_backend, config_for(&objective, genomes));
    int64_t *found = starters_costs(gpu, config_for(&objective, genomes));
    assert_true(expected[0] > 0);
    if (memcmp(found, expected, (size_t)genomes * sizeof *found) != 0)
        fail_msg("%d rows, weighted %d, %d genomes", rows, weighted, genomes);
    test_free(expected);
    test_free(found);
    for (int i = 0; i < 2; i++) {
        test_free(sets[i].column_genes);
        test_free(sets[i].table);
        test_free(sets[i].row_weights);
    }
}

static const int rows_per_thread[] = {24, 32, 40};

TEST(a_few_genomes_on_every_shape) {
    for (int weighted = 0; weighted <= 1; weighted++) {
        compare(12, 5, weighted, 5);
        for (int threads = 1; threads <= 128; threads *= 2)
            for (int i = 0; i < 3; i++)
                compare(threads * rows_per_thread[i], 35, weighted, 5);
    }
}

/* The last tile of the merge is short, alone, or one of several, whatever shared memory holds. */
TEST(a_few_genomes_on_datasets_that_spill) {
    compare(66000, 2, false, 2);
    compare(33000, 2, true, 2);
    compare(170000, 2, false, 2);
}

TEST(many_genomes_on_every_shape) {
    for (int threads = 1; threads <= 32; threads *= 2)
        for (int i = 0; i < 3; i++)
            compare(threads * rows_per_thread[i], 9, false, 100001 / threads | 1);
    compare(60000, 2, false, 700);
    compare(30000, 2, true, 700);
}

TEST(a_job_too_big_is_refused_with_its_size_and_leaves_the_gpu_usable) {
    const struct ga_backend *gpu = need_gpu();
    struct ga_dispersion_set set = random_set(10, 2, false);
    struct ga_dispersion objective = {.set_count = 1, .sets = &set};
    struct ga_backend_config config = config_for(&objective, 1 << 14);
    config.shard.islands = 1 << 12;
    config.shard.genes = config.shard.words = 1 << 12;
    char fault[GA_FAULT_SIZE];
    assert_null(gpu->open(&config, fault));
    const char *needs = strstr(fault, "needs ");
    assert_non_null(needs);
    /* Parents, children and survivors take a tebibyte each. */
    assert_in_range(strtol(needs + strlen("needs "), NULL, 10), 3 << 20, (3 << 20) + (1 << 12));
    test_free(set.column_genes);
    test_free(set.table);
    compare(12, 5, false, 5);
}

/* An argument chooses tests by name, with * as a wildcard. */
int main(int argc, char **argv) {
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_few_genomes_on_every_shape),
        cmocka_unit_test(a_few_genomes_on_datasets_that_spill),
        cmocka_unit_test(many_genomes_on_every_shape),
        cmocka_unit_test(a_job_too_big_is_refused_with_its_size_and_leaves_the_gpu_usable),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
