#include "lib/problems/knapsack/results.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/problems/knapsack/page.h"
#include "lib/problems/knapsack/solution_file.h"

static void print_walk_summary(const struct ga_packing_review *review, struct ga_buffer *out) {
    const struct ga_walkers *walkers = &review->walkers;
    ga_buffer_print(out,
                    "  \"walk\": {\"walkers\": %zu, \"steps\": %d, \"best_walker\": %" PRId64
                    ", \"best_repetition\": %" PRId64 ", \"best_step\": %" PRId64
                    ", \"step_percentiles\": {",
                    walkers->count, review->outcome->settings.walk.steps, walkers->best.walker,
                    walkers->best.repetition, walkers->best.step);
    for (int i = 0; i < GA_PERCENTILES; i++)
        ga_buffer_print(out, "%s\"%d\": %" PRId64, i > 0 ? ", " : "", ga_step_percents[i],
                        ga_step_percentile(walkers, ga_step_percents[i]));
    ga_buffer_print(out, "}},\n");
}

static void print_summary(const struct ga_packing_review *review, struct ga_buffer *out) {
    const struct ga_knapsack_instance *instance = &review->model->instance;
    ga_buffer_print(out,
                    "  \"items\": %d,\n  \"chosen\": %d,\n  \"capacity\": %s,\n  \"weight\": %s,\n"
                    "  \"greedy\": %s,\n",
                    instance->count, review->chosen,
                    ga_weight_text(instance, instance->capacity).text,
                    ga_weight_text(instance, review->load.weight).text,
                    ga_value_text(instance, review->model->greedy.value).text);
    if (review->walkers.count > 0)
        print_walk_summary(review, out);
}

static void print_table(const struct ga_packing_review *review, struct ga_buffer *out) {
    const struct ga_knapsack_instance *instance = &review->model->instance;
    ga_buffer_print(out, "value   %s (ratio greedy: %s)\nweight  %s of %s\nitems   %d of %d\n",
                    ga_value_text(instance, review->load.value).text,
                    ga_value_text(instance, review->model->greedy.value).text,
                    ga_weight_text(instance, review->load.weight).text,
                    ga_weight_text(instance, instance->capacity).text, review->chosen,
                    instance->count);
}

static void print_warnings(const struct ga_packing_review *review, struct ga_buffer *out) {
    const struct ga_knapsack_model *model = review->model;
    if (model->sack.useful == 0)
        ga_buffer_print(out, "no item of any value fits, so the knapsack is empty; check the "
                             "capacity, and that weights and values are not swapped\n");
    if (review->load.value < model->greedy.value)
        ga_buffer_print(out,
                        "plain ratio greedy does better, with a value of %s; use `algorithm: "
                        "genetic` or `solve: true`\n",
                        ga_value_text(&model->instance, model->greedy.value).text);
}

bool ga_knapsack_report(const struct ga_problem *problem, const struct ga_outcome *outcome,
                        struct ga_findings *findings) {
    const struct ga_knapsack_model *model = ga_knapsack_model_of(problem);
    struct ga_packing_review review = {.problem = problem, .model = model, .outcome = outcome};
    for (int gene = 0; gene < problem->genes; gene++) {
        if (outcome->genes[gene] != 0) {
            review.load = ga_load_with(review.load, model->sack.items[gene], true);
            review.chosen++;
        }
    }
    bool ok = ga_gather_walkers(&review.walkers, outcome);
    if (ok) {
        ga_print_packing_file(&review, ga_findings_add_file(findings, GA_PACKING_FILE));
        print_summary(&review, &findings->summary);
        print_table(&review, &findings->table);
        print_warnings(&review, &findings->warnings);
        ok = ga_add_packing_page(&review, &findings->page);
    }
    free(review.walkers.finds);
    return ok;
}
