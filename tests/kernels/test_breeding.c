/* The operators, against the distributions that define them. */
#include "kernels/ops/breeding.h"
#include "tests/support/unit.h"

enum { SIZE = 4, GENES = 50, CHILDREN = 40000 };

static float parents[SIZE][GENES];
static const uint64_t wheel[SIZE + 1] = {70, 120, 150, 165, 170};

/* Every gene of parent p is 100 p, so a child's gene tells its parent and its mutation. */
static struct ga_island island_number(int number) {
    for (int p = 0; p < SIZE; p++)
        for (int g = 0; g < GENES; g++)
            parents[p][g] = 100 * (float)p;
    return (struct ga_island){.at = {9, 1, number},
                              .size = SIZE,
                              .genes = GENES,
                              .parents = &parents[0][0],
                              .wheel = wheel};
}

static void breed(struct ga_operators ops, const struct ga_island *island, int index,
                  float *child) {
    ops.tournament = ga_max(ops.tournament, 1);
    ops.gene_limit = ops.gene_limit > 0 ? ops.gene_limit : 1000;
    ga_breed(&ops, island, index, (struct ga_team){0, 1}, child);
}

static void assert_frequency(int count, int trials, double chance) {
    assert_near((double)count / trials, chance, 4.5 * sqrt(chance * (1 - chance) / trials));
}

TEST(mating_shares_follow_their_formulas) {
    const double whole = 16777216;
    assert_near(ga_mating_share(GA_WEIGHT_RELATIVE, 500, 200, 0), whole * exp(-2.5) / exp(-1), 30);
    assert_near(ga_mating_share(GA_WEIGHT_INVERSE, 500, 200, 100), whole * 3 / 6, 30);
    assert_near(ga_mating_share(GA_WEIGHT_BOLTZMANN, 500, 200, 60), whole * exp(-5), 30);
    assert_int_equal(ga_mating_share(GA_WEIGHT_RELATIVE, 1000000, 0, 0), 1);
}

TEST(parents_are_distinct_and_drawn_in_proportion) {
    const double shares[SIZE] = {0.5, 0.3, 0.15, 0.05};
    int pairs[SIZE][SIZE] = {{0}};
    int winners[SIZE] = {0};
    struct ga_stream stream = ga_stream_at((struct ga_occasion){3, 1, 0}, GA_FOR_MATING, 0, 0);
    for (int i = 0; i < CHILDREN; i++) {
        struct ga_parents spun = ga_spin_roulette(&stream, wheel, SIZE);
        pairs[spun.first][spun.second]++;
        struct ga_parents won = ga_hold_tournaments(&stream, 3, SIZE);
        assert_int_not_equal(won.first, won.second);
        winners[won.first]++;
    }
    for (int a = 0; a < SIZE; a++) {
        assert_frequency(winners[a], CHILDREN, (pow(SIZE - a, 3) - pow(SIZE - a - 1, 3)) / 64);
        for (int b = 0; b < SIZE; b++)
            assert_frequency(pairs[a][b], CHILDREN,
                             a == b ? 0 : shares[a] * shares[b] / (1 - shares[a]));
    }
}

/* Breeds a pair, checks that its children complement, and counts the changes of parent. */
static int switches_in_pair(struct ga_operators ops, int pair) {
    struct ga_island island = island_number(0);
    float a[GENES] = {0};
    float b[GENES] = {0};
    breed(ops, &island, 2 * pair, a);
    breed(ops, &island, 2 * pair + 1, b);
    int switches = 0;
    for (int g = 1; g < GENES; g++) {
        assert_true(a[g] != b[g] && a[g] + b[g] == a[0] + b[0]);
        switches += a[g] != a[g - 1];
    }
    return switches;
}

TEST(crossover_gives_complementary_children) {
    struct ga_operators one_point = {.crossover = GA_CROSS_ONE_POINT, .crossover_rate = 0.8F};
    struct ga_operators uniform = {.crossover = GA_CROSS_UNIFORM, .crossover_rate = 1};
    int crossed = 0;
    int switches = 0;
    for (int pair = 0; pair < CHILDREN; pair++) {
        int cuts = switches_in_pair(one_point, pair);
        assert_in_range(cuts, 0, 1);
        crossed += cuts;
        switches += switches_in_pair(uniform, pair);
    }
    assert_frequency(crossed, CHILDREN, 0.8);
    assert_frequency(switches, CHILDREN * (GENES - 1), 0.5);
}

struct steps {
    int moved, moved_last, upward, below;
};

static struct steps tally_steps(struct ga_operators ops, int number, float threshold) {
    struct ga_island island = island_number(number);
    memset(parents, 0, sizeof parents);
    struct steps steps = {0};
    for (int i = 0; i < CHILDREN; i++) {
        float child[GENES] = {0};
        breed(ops, &island, i, child);
        for (int g = 0; g < GENES; g++) {
            assert_true(fabsf(child[g]) <= ops.mutation_step);
            steps.moved += child[g] != 0;
            steps.upward += child[g] > 0;
            steps.below += child[g] != 0 && fabsf(child[g]) < threshold;
        }
        steps.moved_last += child[GENES - 1] != 0;
    }
    return steps;
}

TEST(uniform_mutation_grows_with_the_island_number) {
    const int numbers[] = {0, 5, 400, 2000};
    for (int i = 0; i < 4; i++) {
        struct ga_operators ops = {.mutation = GA_MUTATE_UNIFORM,
                                   .mutation_rate = 0.01F,
                                   .mutation_growth = 0.1F,
                                   .mutation_step = 0.5F};
        struct steps steps = tally_steps(ops, numbers[i], 0.1F);
        double rate = fmin(1, (1 + numbers[i] / 10.0) * 0.01);
        assert_frequency(steps.moved, CHILDREN * GENES, rate);
        assert_frequency(steps.moved_last, CHILDREN, rate);
        assert_frequency(steps.upward, steps.moved, 0.5);
        assert_frequency(steps.below, steps.moved, 0.2);
    }
}

TEST(log_uniform_mutation_spans_four_decades) {
    struct ga_operators ops = {.mutation_rate = 1, .mutation_step = 2};
    struct steps steps = tally_steps(ops, 0, 0.002F);
    assert_int_equal(steps.moved, CHILDREN);
    assert_frequency(steps.moved_last, CHILDREN, 1.0 / (double)GENES);
    assert_frequency(steps.upward, CHILDREN, 0.5);
    assert_frequency(steps.below, CHILDREN, 0.25);
}

TEST(a_team_makes_the_same_child_within_the_limit) {
    struct ga_island island = island_number(0);
    for (int i = 0; i < 2000; i++) {
        struct ga_operators ops = {.tournament = 2,
                                   .crossover = i / 2 % 2,
                                   .crossover_rate = 0.9F,
                                   .mutation = i / 4 % 2,
                                   .mutation_rate = 0.3F,
                                   .mutation_step = 5000,
                                   .difference_rate = 0.4F,
                                   .gene_limit = 300};
        float alone[GENES] = {0};
        float together[GENES] = {0};
        breed(ops, &island, i, alone);
        for (int member = 7; member >= 0; member--)
            ga_breed(&ops, &island, i, (struct ga_team){member, 8}, together);
        for (int g = 0; g < GENES; g++)
            assert_true(alone[g] == together[g] && fabsf(alone[g]) <= 300);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(mating_shares_follow_their_formulas),
        cmocka_unit_test(parents_are_distinct_and_drawn_in_proportion),
        cmocka_unit_test(crossover_gives_complementary_children),
        cmocka_unit_test(uniform_mutation_grows_with_the_island_number),
        cmocka_unit_test(log_uniform_mutation_spans_four_decades),
        cmocka_unit_test(a_team_makes_the_same_child_within_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
