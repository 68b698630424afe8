#include "lib/problems/knapsack/knapsack.h"

#include <stdio.h>
#include <stdlib.h>

#include "lib/base/text.h"
#include "lib/engine/job/job.h"
#include "lib/fit/fit.h"
#include "lib/problems/knapsack/generator.h"
#include "lib/problems/knapsack/reader.h"
#include "lib/problems/knapsack/results.h"
#include "lib/problems/knapsack/searches.h"
#include "lib/problems/knapsack/solution_file.h"
#include "lib/problems/knapsack/solver.h"

#define GENE_STEM "item"

const struct ga_knapsack_model *ga_knapsack_model_of(const struct ga_problem *problem) {
    return problem->data;
}

static bool obtain(struct ga_knapsack_instance *instance, const struct ga_job *job,
                   struct ga_buffer *notes, struct ga_error *error) {
    const struct ga_yaml *recipe = ga_yaml_find(&job->root, "generate");
    if (recipe && job->input[0])
        return GA_FAIL_AT(error, recipe->place, "give input or generate, not both");
    if (recipe)
        return ga_knapsack_generate(instance, recipe, error);
    return ga_knapsack_read(instance, job->input, notes, error);
}

static bool knapsack_compile(const struct ga_job *job, struct ga_compiled *compiled,
                             struct ga_buffer *notes, struct ga_error *error) {
    struct ga_knapsack_instance instance = {0};
    bool ok = obtain(&instance, job, notes, error);
    if (ok) {
        ga_knapsack_encode(&instance, &compiled->data);
        ga_buffer_print(notes, "%s, capacity %s\n", ga_counted(instance.count, "item").text,
                        ga_weight_text(&instance, instance.capacity).text);
    }
    free(instance.items);
    return ok;
}

static bool knapsack_open(struct ga_problem *problem, struct ga_sections *sections) {
    struct ga_fields *payload = &sections->in;
    struct ga_knapsack_model *model = calloc(1, sizeof *model);
    problem->data = model;
    if (!model || !ga_knapsack_decode(&model->instance, payload) ||
        !ga_knapsack_model_build(model) ||
        !ga_declare_numbered_genes(problem, GENE_STEM, model->sack.count))
        return false;
    for (int gene = 0; gene < model->sack.count; gene++)
        snprintf(problem->declared[gene].name.text, GA_GENE_NAME_SIZE, GENE_STEM "%d",
                 model->item_of[gene]);
    return true;
}

static bool knapsack_build(struct ga_problem *problem) {
    int decimals = ga_knapsack_model_of(problem)->instance.value_decimals;
    problem->cost_per_score = (double)ga_amount_in((struct ga_amount){1, 0}, decimals);
    return true;
}

static void knapsack_close(void *data) {
    ga_knapsack_model_free(data);
    free(data);
}

static int knapsack_find_gene(const struct ga_problem *problem, const char *name) {
    const struct ga_knapsack_model *model = problem->data;
    int64_t item = 0;
    if (!ga_parse_integer(name + strcspn(name, "0123456789"), &item) || item >= model->sack.count)
        return -1;
    int gene = model->gene_of[item];
    return strcmp(name, problem->declared[gene].name.text) == 0 ? gene : -1;
}

static bool knapsack_solve(const struct ga_problem *problem, const struct ga_solving *solving,
                           struct ga_solution *solution, struct ga_buffer *notes) {
    const struct ga_knapsack *sack = &ga_knapsack_model_of(problem)->sack;
    uint32_t *row = calloc((size_t)ga_words_for_bits(sack->count), sizeof *row);
    int64_t bound = 0;
    bool ok = row && ga_knapsack_solve(sack, solving->effort, row, &bound);
    if (ok) {
        int64_t value = ga_weigh(sack, row).value;
        for (int gene = 0; gene < sack->count; gene++)
            solution->genes[gene] = ga_bit(row, gene);
        solution->objective = (double)value / problem->cost_per_score;
        solution->bound = (double)bound / problem->cost_per_score;
        if (value < bound)
            ga_buffer_print(notes, "the exact table did not fit, so the solver's packing is not "
                                   "proven optimal; a higher 'effort' may narrow the gap\n");
    }
    free(row);
    return ok;
}

const struct ga_problem_kind ga_knapsack_kind = {
    .genome = GA_BITS,
    .maximises = true,
    .keys = (const char *const[]){"input", "generate", "effort", "gap", NULL},
    .algorithms =
        (const struct ga_algorithm *const[]){&ga_packing_algorithm, &ga_walk_algorithm, NULL},
    .result_files = (const char *const[]){GA_PACKING_FILE, NULL},
    .result_name = "solution",
    .compile = knapsack_compile,
    .open = knapsack_open,
    .build = knapsack_build,
    .close = knapsack_close,
    .report = ga_knapsack_report,
    .find_gene = knapsack_find_gene,
    .survey = ga_survey_walkers,
    .solve = knapsack_solve,
    .is_result = ga_is_packing_file,
    .read_result = ga_read_packing_file,
};
