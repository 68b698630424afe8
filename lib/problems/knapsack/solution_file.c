#include "lib/problems/knapsack/solution_file.h"

#include <inttypes.h>

#include "lib/base/text.h"
#include "lib/io/input.h"

static void print_walk(const struct ga_packing_review *review, struct ga_buffer *out) {
    const struct ga_knapsack_instance *instance = &review->model->instance;
    const struct ga_walkers *walkers = &review->walkers;
    ga_buffer_print(out, "# Walk: %zu walkers, %d repetitions x %d steps\n", walkers->count,
                    review->outcome->generation, review->outcome->settings.walk.steps);
    ga_buffer_print(out, "# Best rank: %" PRId64 "\n# Best repetition: %" PRId64 "\n",
                    walkers->best.walker, walkers->best.repetition);
    ga_buffer_print(out, "# Best weight/value: %s %s\n# Best step: ",
                    ga_weight_text(instance, walkers->best.load.weight).text,
                    ga_value_text(instance, walkers->best.load.value).text);
    for (int i = 0; i < GA_PERCENTILES; i++)
        ga_buffer_print(out, "%d%% = %" PRId64 ", ", ga_step_percents[i],
                        ga_step_percentile(walkers, ga_step_percents[i]));
    ga_buffer_print(out, "best = %" PRId64 "\n", walkers->best.step);
}

static void print_provenance(const struct ga_packing_review *review, struct ga_buffer *out) {
    const struct ga_outcome *outcome = review->outcome;
    const struct ga_settings *settings = &outcome->settings;
    ga_buffer_print(out, "# gapipe %s, problem hash %08x\n", GA_VERSION, review->problem->hash);
    if (outcome->histories)
        ga_buffer_print(
            out, "# Search: algorithm %s, seed %" PRId64 ", shards %d, islands %d, population %d\n",
            ga_algorithm_names[settings->algorithm], settings->seed, settings->shards,
            settings->islands, settings->population);
    if (review->walkers.count > 0)
        print_walk(review, out);
    ga_buffer_print(out, "# Result from: the %s\n", outcome->from_solver ? "solver" : "search");
    if (!isnan(outcome->bound)) {
        ga_buffer_print(out, "# Upper bound: ");
        ga_print_real(out, outcome->bound);
        ga_buffer_print(out, "\n");
    }
}

void ga_print_packing_file(const struct ga_packing_review *review, struct ga_buffer *out) {
    const struct ga_knapsack_instance *instance = &review->model->instance;
    print_provenance(review, out);
    ga_buffer_print(out, "p zeroOne %s %d\n", ga_weight_text(instance, instance->capacity).text,
                    instance->count);
    for (int i = 0; i < instance->count; i++)
        ga_buffer_print(out, "i %d %s %s\n", i,
                        ga_weight_text(instance, instance->items[i].weight).text,
                        ga_value_text(instance, instance->items[i].value).text);
    ga_buffer_print(out, "s %s %s\nk", ga_weight_text(instance, review->load.weight).text,
                    ga_value_text(instance, review->load.value).text);
    for (int i = 0; i < instance->count; i++)
        if (review->outcome->genes[review->model->gene_of[i]] != 0)
            ga_buffer_print(out, " %d", i);
    ga_buffer_print(out, "\n");
}

bool ga_is_packing_file(const char *text) {
    for (; *text; text += strcspn(text, "\r\n")) {
        text += strspn(text, GA_BLANKS "\"\r\n");
        if (ga_to_lower(text[0]) == 'k' && strchr(GA_PUNCTUATION "\r\n", text[1]))
            return true;
    }
    return false;
}

static bool read_choices(const struct ga_knapsack_model *model, char *cursor, struct ga_place place,
                         double *values, struct ga_error *error) {
    for (int gene = 0; gene < model->sack.count; gene++)
        values[gene] = 0;
    for (const char *word = ga_next_word(&cursor); word; word = ga_next_word(&cursor)) {
        int64_t item = 0;
        if (!ga_parse_whole(word, &item) || item < 0 || item >= model->sack.count)
            return GA_FAIL_AT(error, place, "there is no item '%.40s'; they are numbered 0 to %d",
                              word, model->sack.count - 1);
        if (values[model->gene_of[item]] != 0)
            return GA_FAIL_AT(error, place, "item %s is listed twice", word);
        values[model->gene_of[item]] = 1;
    }
    return true;
}

/* `cursor` is past the p of 'p zeroOne CAPACITY ITEMS'. Another capacity or other values still
 * leave the numbers their meaning. */
static bool check_same_items(const struct ga_knapsack_model *model, char *cursor,
                             struct ga_place place, struct ga_error *error) {
    if (ga_count_words(cursor) != 3)
        return true;
    ga_next_word(&cursor);
    ga_next_word(&cursor);
    int64_t count = 0;
    return !ga_parse_whole(ga_next_word(&cursor), &count) || count == model->sack.count ||
           GA_FAIL_AT(error, place,
                      "this is a solution for %s, but the instance has %d; if they are numbered "
                      "alike, remove this line",
                      ga_counted(count, "item").text, model->sack.count);
}

bool ga_read_packing_file(const struct ga_problem *problem, struct ga_input *input, double *values,
                          struct ga_buffer *notes, struct ga_error *error) {
    const struct ga_knapsack_model *model = ga_knapsack_model_of(problem);
    bool found = false;
    while (ga_input_next_content(input, error)) {
        if (!input->line) {
            int64_t weight = 0;
            for (int gene = 0; found && gene < model->sack.count; gene++)
                weight += values[gene] != 0 ? model->sack.items[gene].weight : 0;
            if (weight > model->sack.capacity)
                ga_buffer_print(notes, "%s: its items do not fit, so the worst will be dropped\n",
                                input->place.file);
            return found || GA_FAIL_IN(error, input->place.file, "no 'k' line lists the items");
        }
        (void)ga_row_to_words(input); /* an empty cell in a list shifts nothing */
        char *cursor = input->line;
        const char *tag = ga_next_word(&cursor);
        if (ga_same_word(tag, "p") && !check_same_items(model, cursor, input->place, error))
            return false;
        if (!ga_same_word(tag, "k"))
            continue;
        if (found)
            return GA_FAIL_AT(error, input->place, "a second 'k' line; keep one");
        found = true;
        if (!read_choices(model, cursor, input->place, values, error))
            return false;
    }
    return false;
}
