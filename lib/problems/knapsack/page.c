#include "lib/problems/knapsack/page.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/io/html/html.h"
#include "lib/problems/knapsack/solution_file.h"

enum { MOST_ROWS = 20 };

static void print_verdict(const struct ga_packing_review *review, struct ga_buffer *out) {
    const struct ga_knapsack_instance *instance = &review->model->instance;
    struct ga_load greedy = review->model->greedy;
    int64_t gain = review->load.value - greedy.value;
    const char *question = "Against ratio greedy?";
    if (gain == 0)
        ga_html_verdict(out, question,
                        review->outcome->score == review->outcome->bound ? GA_GOOD : GA_UNKNOWN,
                        "The same value");
    else
        ga_html_verdict(out, question, gain > 0 ? GA_GOOD : GA_BAD, "%s by %s",
                        gain > 0 ? "Better" : "Worse", ga_value_text(instance, llabs(gain)).text);
    ga_buffer_print(out,
                    "<p>Greedy takes each item that fits, in order of value per weight.</p>\n"
                    "<table>\n<thead><tr><th></th><th>Value</th><th>Room left</th></tr></thead>\n");
    for (int i = 0; i < 2; i++) {
        struct ga_load load = i == 0 ? review->load : greedy;
        ga_buffer_print(out, "<tr%s</th><td>%s</td><td>%s</td></tr>\n",
                        i == 0 ? " class=\"main\"><th>This packing" : "><th>Greedy",
                        ga_value_text(instance, load.value).text,
                        ga_weight_text(instance, instance->capacity - load.weight).text);
    }
    ga_buffer_print(out, "</table>\n</article>\n");
}

static double in_user_units(int64_t units, int decimals) {
    return (double)units / pow(10, decimals);
}

static void draw_items(const struct ga_packing_review *review, double *x, double *y,
                       struct ga_buffer *out) {
    const struct ga_knapsack_instance *instance = &review->model->instance;
    struct ga_range weights = GA_EMPTY_RANGE;
    struct ga_range values = GA_EMPTY_RANGE;
    int next[2] = {review->chosen, 0}; /* those packed come first */
    for (int gene = 0; gene < instance->count; gene++) {
        struct ga_load item = review->model->sack.items[gene];
        int slot = next[review->outcome->genes[gene] != 0]++;
        x[slot] = in_user_units(item.weight, instance->weight_decimals);
        y[slot] = in_user_units(item.value, instance->value_decimals);
        ga_range_include(&weights, x[slot]);
        ga_range_include(&values, y[slot]);
    }
    struct ga_plot plot = {
        .out = out,
        .x = {"Weight",
              .range = ga_range_padded(weights, in_user_units(2, instance->weight_decimals))},
        .y = {"Value",
              .range = ga_range_padded(values, in_user_units(2, instance->value_decimals))}};
    ga_buffer_print(out, "<figure><figcaption>All items</figcaption>\n");
    ga_plot_begin(&plot, "Each item's value against its weight");
    ga_plot_scatter(&plot, "muted", x + review->chosen, y + review->chosen,
                    instance->count - review->chosen);
    ga_plot_scatter(&plot, "after", x, y, review->chosen);
    ga_plot_end(&plot);
    ga_buffer_print(out, "<p class=\"key\">");
    ga_plot_key(out, "dots after", "packed");
    ga_plot_key(out, "dots muted", "left out");
    ga_buffer_print(out, "</p>\n</figure>\n");
}

/* The items before the break item all fit, and a good packing differs from them in few. */
static void print_exceptions(const struct ga_packing_review *review, struct ga_buffer *out) {
    const struct ga_knapsack_model *model = review->model;
    const struct ga_knapsack *sack = &model->sack;
    ga_buffer_print(out, "<figure><figcaption>Choices against the order</figcaption>\n<table>\n"
                         "<thead><tr><th>Item</th><th>Rank</th><th>Weight</th><th>Value</th>"
                         "<th></th></tr></thead>\n");
    int count = 0;
    for (int gene = 0; gene < sack->count; gene++) {
        bool packed = review->outcome->genes[gene] != 0;
        if (packed != (gene < sack->break_item) && ++count <= MOST_ROWS)
            ga_buffer_print(out,
                            "<tr><th>%d</th><td>%d</td><td>%s</td><td>%s</td><td>%s</td></tr>\n",
                            model->item_of[gene], gene + 1,
                            ga_weight_text(&model->instance, sack->items[gene].weight).text,
                            ga_value_text(&model->instance, sack->items[gene].value).text,
                            packed ? "packed" : "left out");
    }
    ga_buffer_print(out,
                    "</table>\n<p class=\"note\">By value per weight, the first %s would fit "
                    "together. This packing differs from that in %s%s.</p>\n</figure>\n",
                    ga_counted(sack->break_item, "item").text, ga_counted(count, "item").text,
                    count > MOST_ROWS ? ", of which these are the first" : "");
}

static void add_walk(const struct ga_packing_review *review, struct ga_page *page) {
    const struct ga_walkers *walkers = &review->walkers;
    int steps = review->outcome->settings.walk.steps;
    struct ga_buffer *out = ga_page_section(page, "walk", "Walk");
    ga_buffer_print(out, "<dl>");
    ga_html_fact(out, "Work", "%s × %s × %s", ga_counted((int64_t)walkers->count, "walker").text,
                 ga_counted(review->outcome->generation, "repetition").text,
                 ga_counted(steps, "step").text);
    ga_html_fact(out, "Best",
                 "%s, by walker %" PRId64 " at step %" PRId64 " of repetition %" PRId64,
                 ga_value_text(&review->model->instance, walkers->best.load.value).text,
                 walkers->best.walker, walkers->best.step, walkers->best.repetition);
    ga_html_fact(out, "Step of each walker's best", "%s", "");
    for (int i = 0; i < GA_PERCENTILES; i++)
        ga_buffer_print(out, "%s%d%% by %s", i > 0 ? "; " : "", ga_step_percents[i],
                        ga_grouped(ga_step_percentile(walkers, ga_step_percents[i])).text);
    double x[101];
    double y[101];
    for (int percent = 0; percent <= 100; percent++) {
        x[percent] = (double)ga_step_percentile(walkers, percent);
        y[percent] = percent;
    }
    const char *caption = "When walkers found their best";
    struct ga_plot plot = {.out = out,
                           .x = {"Step", .range = {0, steps}, .step = steps < 5 ? 1 : 0},
                           .y = {"Walkers (%)", .range = {0, 100}}};
    ga_buffer_print(out, "\n</dl>\n<figure><figcaption>%s</figcaption>\n", caption);
    ga_plot_begin(&plot, caption);
    ga_plot_line(&plot, "after", x, y, 101);
    ga_plot_end(&plot);
    ga_buffer_print(out, "<p class=\"note\">A straight line means that late steps paid as well as "
                         "early ones.</p>\n</figure>\n</section>\n");
}

bool ga_add_packing_page(const struct ga_packing_review *review, struct ga_page *page) {
    const struct ga_knapsack_instance *instance = &review->model->instance;
    double *points = calloc(2 * (size_t)instance->count, sizeof *points);
    if (!points)
        return false;
    page->title = "Knapsack";
    ga_buffer_print(&page->subject, "%s, capacity %s", ga_counted(instance->count, "item").text,
                    ga_weight_text(instance, instance->capacity).text);
    print_verdict(review, &page->verdicts);

    struct ga_buffer *out = ga_page_section(page, "packing", "Packing");
    ga_buffer_print(out,
                    "<p>It holds %s, of weight %s and value %s. The <code>k</code> line of %s "
                    "lists them.</p>\n<div class=\"panels\">\n",
                    ga_counted(review->chosen, "item").text,
                    ga_weight_text(instance, review->load.weight).text,
                    ga_value_text(instance, review->load.value).text, GA_PACKING_FILE);
    draw_items(review, points, points + instance->count, out);
    print_exceptions(review, out);
    ga_buffer_print(out, "</div>\n</section>\n");
    if (review->walkers.count > 0)
        add_walk(review, page);
    free(points);
    return true;
}
