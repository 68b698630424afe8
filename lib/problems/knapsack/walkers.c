#include "lib/problems/knapsack/walkers.h"

#include <stdlib.h>

#include "kernels/ops/walk.h"
#include "lib/engine/population/population.h"
#include "lib/engine/report/report.h"
#include "lib/problems/knapsack/searches.h"

const int ga_step_percents[GA_PERCENTILES] = {5, 50, 95};

void ga_survey_walkers(const struct ga_problem *problem, const struct ga_population *shard,
                       struct ga_buffer *survey) {
    if (ga_algorithm_of(&shard->header.settings) != &ga_walk_algorithm)
        return;
    for (int i = 0; i < ga_population_rows(shard); i++) {
        const uint32_t *row = ga_population_row(shard, i);
        const uint32_t *state = row + shard->layout.genome_words;
        struct ga_find find = {ga_weigh(&ga_knapsack_model_of(problem)->sack, row),
                               ga_load_count(state + GA_FIND_WALKER),
                               ga_load_count(state + GA_FIND_REPETITION),
                               ga_load_count(state + GA_FIND_STEP)};
        ga_buffer_add(survey, &find, sizeof find);
    }
}

static int compare_steps(const void *left, const void *right) {
    const struct ga_find *a = left;
    const struct ga_find *b = right;
    return (a->step > b->step) - (a->step < b->step);
}

bool ga_gather_walkers(struct ga_walkers *walkers, const struct ga_outcome *outcome) {
    struct ga_buffer all = {0};
    for (int shard = 0; outcome->surveys && shard < outcome->settings.shards; shard++)
        if (outcome->surveys[shard].size > 0)
            ga_buffer_add(&all, outcome->surveys[shard].data, outcome->surveys[shard].size);
    void *finds = all.data;
    *walkers = (struct ga_walkers){.count = all.size / sizeof(struct ga_find), .finds = finds};
    for (size_t i = 0; i < walkers->count; i++)
        if (i == 0 || walkers->finds[i].load.value > walkers->best.load.value)
            walkers->best = walkers->finds[i];
    if (walkers->count > 0)
        qsort(walkers->finds, walkers->count, sizeof *walkers->finds, compare_steps);
    return !all.failed;
}

int64_t ga_step_percentile(const struct ga_walkers *walkers, int percent) {
    size_t rank = (walkers->count * (size_t)percent + 99) / 100;
    return walkers->finds[rank > 0 ? rank - 1 : 0].step;
}
