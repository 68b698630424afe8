/* The parts of the CPU back end, each against a slow, obvious twin. */
#include <glob.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "kernels/cpu/simd.h"
#include "kernels/cpu/survival.h"
#include "kernels/cpu/vector.h"
#include "tests/support/unit.h"

static int below(int count) {
    return (int)(lrand48() % count);
}

enum { MOST_THREADS = 16, MOST_ITEMS = 100 };

struct tally {
    atomic_int calls[MOST_ITEMS];
    atomic_int inside[MOST_THREADS];
    atomic_bool shared_a_number;
};

static void count_call(void *context, int item, int thread) {
    struct tally *tally = context;
    if (atomic_fetch_add(&tally->inside[thread], 1) > 0)
        tally->shared_a_number = true;
    if (item == 7)
        usleep(1);
    tally->calls[item]++;
    tally->inside[thread]--;
}

TEST(a_pool_runs_each_item_once) {
    for (int threads = 1; threads <= MOST_THREADS; threads += 3) {
        struct ga_pool *pool = ga_pool_open(threads);
        for (int items = 0; items <= MOST_ITEMS; items++) {
            struct tally tally = {0};
            ga_pool_run(pool, count_call, &tally, items);
            for (int i = 0; i < MOST_ITEMS; i++)
                assert_int_equal(tally.calls[i], i < items);
            assert_false(tally.shared_a_number);
        }
        ga_pool_close(pool);
    }
}

/* Returns only once three threads are here. */
static void meet(void *context, int item, int thread) {
    (void)item;
    (void)thread;
    atomic_int *arrived = context;
    for (++*arrived; *arrived < 3;)
        usleep(100);
}

static int sleeping_threads(void) {
    glob_t found;
    int count = 0;
    assert_int_equal(glob("/proc/self/task/*/stat", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char line[256] = "";
        FILE *file = fopen(found.gl_pathv[i], "r");
        count += file && fgets(line, sizeof line, file) && strstr(line, ") S ");
        assert_true(!file || fclose(file) == 0);
    }
    globfree(&found);
    return count;
}

TEST(threads_that_fell_asleep_come_back_to_work) {
    struct ga_pool *pool = ga_pool_open(3);
    for (int round = 0; round < 3; round++) {
        while (sleeping_threads() < 2)
            usleep(1000);
        atomic_int arrived = 0;
        ga_pool_run(pool, meet, &arrived, 3);
        assert_int_equal(arrived, 3);
    }
    ga_pool_close(pool);
}

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    assert_true(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

TEST(the_least_quota_of_any_enclosing_group_limits_the_cores) {
    static const char *const tree[][2] = {
        {"job", NULL},
        {"job/cpu.max", "250000 100000\n"},
        {"job/step", NULL},
        {"job/step/cpu.max", "max 100000\n"},
        {"cpu,cpuacct", NULL},
        {"cpu,cpuacct/cpu.cfs_quota_us", "200000\n"},
        {"cpu,cpuacct/cpu.cfs_period_us", "50000\n"},
        {"cpu", NULL},
        {"cpu/cpu.cfs_quota_us", "-1\n"},
        {"cpu/cpu.cfs_period_us", "100000\n"},
        {"groups", ""},
    };
    static const struct {
        const char *groups;
        int cores;
    } cases[] = {{"0::/job/step\n", 3},
                 {"0::/\n", INT_MAX},
                 {"4:memory:/job\n1:cpu,cpuacct:/unseen/in/a/container\n", 4},
                 {"1:cpu:/\nnonsense\n", INT_MAX}};
    int files = sizeof tree / sizeof *tree;
    char folder[] = "/tmp/gapipe-groups-XXXXXX";
    assert_true(mkdtemp(folder) && chdir(folder) == 0);
    assert_int_equal(ga_cgroup_cores("groups", folder), INT_MAX);
    for (int i = 0; i < files; i++) {
        if (tree[i][1])
            write_file(tree[i][0], tree[i][1]);
        else
            assert_int_equal(mkdir(tree[i][0], 0700), 0);
    }
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        write_file("groups", cases[i].groups);
        assert_int_equal(ga_cgroup_cores("groups", folder), cases[i].cores);
    }
    for (int i = files - 1; i >= 0; i--)
        assert_int_equal(remove(tree[i][0]), 0);
    assert_true(chdir("/") == 0 && remove(folder) == 0);
}

enum spread { ALL_EQUAL, FEW_VALUES, EVEN, EVERY_MAGNITUDE, EXTREMES, SPREADS };

static int64_t random_cost(enum spread spread) {
    if (spread <= FEW_VALUES)
        return below(spread == ALL_EQUAL ? 1 : 5);
    if (spread == EVEN)
        return mrand48();
    int64_t size = spread == EXTREMES ? GA_LARGEST_COST - below(3) : llrint(exp2(53 * drand48()));
    return below(2) ? size : -size;
}

static int by_cost_then_index(const void *left, const void *right) {
    const struct ga_ranked *a = left;
    const struct ga_ranked *b = right;
    return a->cost != b->cost ? (a->cost > b->cost) - (a->cost < b->cost) : a->index - b->index;
}

static void sort_plainly(struct ga_ranked *entries, int count) {
    qsort(entries, (size_t)count, sizeof *entries, by_cost_then_index);
}

/* A row's first word names it: parents by rank, and children after them. */
static void check_selection(struct ga_pool *pool, int size, enum spread of_parents,
                            enum spread of_children, struct ga_survival survival) {
    enum { MOST = 2500, WORDS = 3 };
    static uint32_t words[3][MOST * WORDS];
    static int64_t costs[3][MOST];
    static struct ga_ranked scratch[2][MOST];
    static struct ga_ranked expected[2 * MOST];
    struct ga_ranked *children = expected + size;
    for (int i = 0; i < size; i++)
        expected[i] = (struct ga_ranked){random_cost(of_parents), 0};
    sort_plainly(expected, size);
    for (int i = 0; i < size; i++) {
        costs[0][i] = expected[i].cost;
        costs[1][i] = children[i].cost = random_cost(of_children);
        words[0][ga_row(i, WORDS)] = (uint32_t)(expected[i].index = i);
        words[1][ga_row(i, WORDS)] = (uint32_t)(children[i].index = size + i);
    }
    sort_plainly(children, survival.offered);
    memmove(expected + survival.parents, children, (size_t)survival.taken * sizeof *children);
    sort_plainly(expected, survival.parents + survival.taken);

    struct ga_shard shard = {.islands = 1, .size = size, .words = WORDS};
    struct ga_broods broods = {
        {words[0], costs[0]}, {words[1], costs[1]}, {words[2], costs[2]}, scratch[0], scratch[1]};
    ga_cpu_select(pool, &shard, survival, &broods);
    for (int i = 0; i < size; i++) {
        assert_int_equal(broods.parents.words[ga_row(i, WORDS)], expected[i].index);
        assert_int_equal(broods.parents.costs[i], expected[i].cost);
    }
}

TEST(an_island_shared_among_threads_keeps_the_survivors_of_a_plain_sort) {
    for (int threads = 1; threads <= MOST_THREADS; threads += 5) {
        struct ga_pool *pool = ga_pool_open(threads);
        for (int pair = 0; pair < SPREADS * SPREADS; pair++) {
            int size = 2 + below(2499);
            int few = 1 + below(size - 1);
            const struct ga_survival rules[] = {{size, size, size},
                                                {0, size, size},
                                                {few, size, size - few},
                                                {size - few, few, few},
                                                {size, size, few}};
            for (int i = 0; i < 5; i++)
                check_selection(pool, size, (enum spread)(pair / SPREADS),
                                (enum spread)(pair % SPREADS), rules[i]);
        }
        ga_pool_close(pool);
    }
}

static struct ga_operators random_operators(void) {
    return (struct ga_operators){.selection = below(2),
                                 .tournament = 1 + below(20),
                                 .crossover = below(2),
                                 .crossover_rate = 0.8F,
                                 .mutation = below(2),
                                 .mutation_rate = 0.3F,
                                 .mutation_step = 0.5F,
                                 .difference_rate = 0.5F * (float)below(3),
                                 .gene_limit = 1};
}

TEST(drawing_ahead_changes_no_child) {
    enum { SIZE = 53, MOST_GENES = 150 };
    static float parents[SIZE * MOST_GENES];
    uint64_t wheel[SIZE + 1] = {0};
    for (int i = 0; i < SIZE * MOST_GENES; i++)
        parents[i] = (float)drand48();
    for (int i = 0; i < SIZE; i++)
        wheel[i + 1] = wheel[i] + 1 + (uint64_t)below(1000);
    for (int trial = 0; trial < 600; trial++) {
        const struct ga_simd_kernels *simd = ga_simd_find((enum ga_simd)(1 + trial % 3));
        if (!simd)
            continue;
        struct ga_operators ops = random_operators();
        struct ga_island island = {
            .at = {(uint64_t)mrand48() * 0x100000001U, below(INT_MAX), trial},
            .size = SIZE,
            .genes = 1 + below(MOST_GENES),
            .parents = parents,
            .wheel = wheel};
        int first = below(SIZE);
        int end = first + 1 + below(SIZE - first);
        float found[SIZE * MOST_GENES] = {0};
        float expected[SIZE * MOST_GENES] = {0};
        simd->breed(&ops, &island, first, end, found);
        for (int i = first; i < end; i++)
            ga_breed(&ops, &island, i, (struct ga_team){0, 1}, expected + ga_row(i, island.genes));
        assert_memory_equal(found, expected, sizeof found);
    }
}

enum { MOST_ROWS = 140000 };

/* With no columns the residuals are the table itself, the same in every lane. */
static void check_pair_sum(enum ga_simd wanted, struct ga_dispersion_set set) {
    static struct ga_ranked sorted[MOST_ROWS];
    for (int i = 0; i < set.rows; i++) {
        sorted[i] = (struct ga_ranked){(int64_t)set.table[i],
                                       set.row_weights ? (int)set.row_weights[i] : 1};
        set.total_weight += sorted[i].index;
    }
    sort_plainly(sorted, set.rows);
    int64_t pair_sum = 0;
    int64_t weight_below = 0;
    for (int i = 1; i < set.rows; i++) {
        weight_below += sorted[i - 1].index;
        pair_sum += (sorted[i].cost - sorted[i - 1].cost) * weight_below *
                    ((int64_t)set.total_weight - weight_below);
    }

    /* The fences are out of order, so a network that strayed into one would change it. */
    enum { FENCE = 256 * GA_VECTOR_BYTES };
    static _Alignas(GA_VECTOR_BYTES) char space[4 * MOST_ROWS * GA_VECTOR_BYTES];
    static char fence[FENCE];
    for (int i = 0; i < FENCE; i++)
        fence[i] = (char)(127 - i / GA_VECTOR_BYTES);
    char *beyond = space + FENCE + (ga_scratch_vectors(&set) * 16 << (wanted - GA_SIMD_PORTABLE));
    memcpy(space, fence, FENCE);
    memcpy(beyond, fence, FENCE);
    int64_t costs[GA_BATCH] = {0};
    set.cost_factor = 1;
    ga_simd_find(wanted)->score(&set, set.table, 2, space + FENCE, costs);
    assert_int_equal(costs[0], (int64_t)(double)pair_sum);
    assert_int_equal(costs[1], costs[0]);
    assert_true(memcmp(space, fence, FENCE) == 0 && memcmp(beyond, fence, FENCE) == 0);
}

static void check_network(enum ga_simd wanted, int rows, bool weighted) {
    static float table[MOST_ROWS];
    static float weights[MOST_ROWS];
    for (int i = 0; i < rows; i++) {
        table[i] = (float)(below(1 << 20) - (1 << 19));
        weights[i] = (float)(1 + below(4));
    }
    check_pair_sum(wanted, (struct ga_dispersion_set){.rows = rows,
                                                      .table = table,
                                                      .row_weights = weighted ? weights : NULL});
}

TEST(every_size_of_network_sorts_exactly) {
    for (enum ga_simd wanted = GA_SIMD_PORTABLE; wanted <= GA_SIMD_AVX512; wanted++) {
        for (int rows = 2; ga_simd_find(wanted) && rows <= 9000; rows += rows < 1100 ? 1 : 37) {
            check_network(wanted, rows, false);
            check_network(wanted, rows, true);
        }
    }
}

enum shape {
    ONE_KEY,
    TIES,
    HALF_TIED,
    BELL,
    OUTLIERS,
    POWERS,
    ENDS,
    RISING,
    FALLING,
    COMB,
    SHAPES
};

static int shaped_key(enum shape shape, int row, int rows) {
    const int limit = (1 << 30) / 200 * 199;
    int sign = below(2) ? 1 : -1;
    int bell = below(1 << 18) + below(1 << 18) - below(1 << 18) - below(1 << 18);
    const int keys[SHAPES] = {[ONE_KEY] = -limit,
                              [TIES] = below(40),
                              [HALF_TIED] = sign > 0 ? 7 : bell,
                              [BELL] = bell,
                              [OUTLIERS] = below(10) ? bell / 100 : sign * below(limit),
                              [POWERS] = sign * (int)pow(limit, drand48()),
                              [ENDS] = below(20) ? bell : sign * limit,
                              [RISING] = row,
                              [FALLING] = -3 * row,
                              /* Evenly spaced samples see only zeros. */
                              [COMB] = row % (rows / 128) ? bell : 0};
    return keys[shape];
}

TEST(buckets_sum_any_distribution_exactly) {
    static float table[MOST_ROWS];
    const int sizes[] = {4097, 16385, 65537, 131072};
    for (enum ga_simd wanted = GA_SIMD_PORTABLE; wanted <= GA_SIMD_AVX512; wanted++) {
        for (int trial = 0; ga_simd_find(wanted) && trial < 4 * SHAPES; trial++) {
            int rows = sizes[trial / SHAPES];
            for (int i = 0; i < rows; i++)
                table[i] = (float)shaped_key((enum shape)(trial % SHAPES), i, rows);
            check_pair_sum(wanted, (struct ga_dispersion_set){.rows = rows, .table = table});
            /* Clumps go to the network, unless the rows that are sampled for them hide them. */
            for (int i = 0; i < 128; i++)
                table[ga_row(rows / GA_TILE_ROWS / 128 * i, GA_TILE_ROWS)] = (float)i;
            check_pair_sum(wanted, (struct ga_dispersion_set){.rows = rows, .table = table});
        }
    }
}

/* Products that lie half-way between two floats, and addends too small for a double to notice. */
TEST(the_portable_multiply_add_rounds_once) {
    for (int trial = 0; trial < 100000; trial++) {
        ga_floats terms[3];
        for (int lane = 0; lane < GA_LANES; lane++) {
            terms[0][lane] = ldexpf((float)(4097 + below(2000)), -below(160));
            terms[1][lane] = (float)(4097 + below(2000)) * (below(2) ? 1.0F : -1.0F);
            terms[2][lane] = ldexpf((float)mrand48(), -below(180));
        }
        ga_floats fused = ga_fused(terms[0], terms[1], terms[2]);
        for (int lane = 0; lane < GA_LANES; lane++)
            assert_true(fused[lane] == fmaf(terms[0][lane], terms[1][lane], terms[2][lane]));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pool_runs_each_item_once),
        cmocka_unit_test(threads_that_fell_asleep_come_back_to_work),
        cmocka_unit_test(the_least_quota_of_any_enclosing_group_limits_the_cores),
        cmocka_unit_test(an_island_shared_among_threads_keeps_the_survivors_of_a_plain_sort),
        cmocka_unit_test(drawing_ahead_changes_no_child),
        cmocka_unit_test(the_portable_multiply_add_rounds_once),
        cmocka_unit_test(every_size_of_network_sorts_exactly),
        cmocka_unit_test(buckets_sum_any_distribution_exactly),
    };
    srand48(1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
