#include "lib/problems/knapsack/results.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/text.h"
#include "lib/problems/knapsack/page.h"
#include "lib/problems/knapsack/solution_file.h"

static json_t *walk_summary(const struct ga_packing_review *review) {
    const struct ga_walkers *walkers = &review->walkers;
    struct ga_json percentiles = {0};
    for (int i = 0; i < GA_PERCENTILES; i++) {
        char percent[8];
        snprintf(percent, sizeof percent, "%d", ga_step_percents[i]);
        ga_json_set(&percentiles, percent,
                    json_integer(ga_step_percentile(walkers, ga_step_percents[i])));
    }
    struct ga_json walk = {0};
    ga_json_set(&walk, "walkers", json_integer((json_int_t)walkers->count));
    ga_json_set(&walk, "steps", json_integer(review->outcome->settings.walk.steps));
    ga_json_set(&walk, "best_walker", json_integer(walkers->best.walker));
    ga_json_set(&walk, "best_repetition", json_integer(walkers->best.repetition));
    ga_json_set(&walk, "best_step", json_integer(walkers->best.step));
    ga_json_set(&walk, "step_percentiles", ga_json_take(&percentiles));
    return ga_json_take(&walk);
}

/* A whole amount stays exact past 2^53. */
static json_t *json_amount(struct ga_numeral amount) {
    int64_t whole = 0;
    return ga_parse_integer(amount.text, &whole) ? json_integer(whole)
                                                 : json_real(ga_strtod(amount.text, NULL));
}

static void summarise(const struct ga_packing_review *review, struct ga_json *summary) {
    const struct ga_knapsack_instance *instance = &review->model->instance;
    ga_json_set(summary, "items", json_integer(instance->count));
    ga_json_set(summary, "chosen", json_integer(review->chosen));
    ga_json_set(summary, "capacity", json_amount(ga_weight_text(instance, instance->capacity)));
    ga_json_set(summary, "weight", json_amount(ga_weight_text(instance, review->load.weight)));
    ga_json_set(summary, "greedy",
                json_amount(ga_value_text(instance, review->model->greedy.value)));
    if (review->walkers.count > 0)
        ga_json_set(summary, "walk", walk_summary(review));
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
        summarise(&review, &findings->summary);
        print_table(&review, &findings->table);
        print_warnings(&review, &findings->warnings);
        ok = ga_add_packing_page(&review, &findings->page);
    }
    free(review.walkers.finds);
    return ok;
}
