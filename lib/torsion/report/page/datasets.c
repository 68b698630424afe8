#include <stdlib.h>

#include "lib/io/html/html.h"
#include "lib/torsion/report/page/sections.h"
#include "lib/torsion/torsion.h"

enum { MOST_ROWS = 40, COLUMNS = 5 };

struct table {
    const struct ga_review *review;
    const struct ga_scores *total; /* a column is shown if this has it */
    int first, count;
    double full; /* the score of a bar that fills its cell */
    struct ga_buffer *out;
};

static double score_in(const struct ga_scores *scores, int column) {
    return (const double[COLUMNS]){scores->no_torsions, scores->base, scores->fitted,
                                   scores->held_out, scores->left_out}[column];
}

static void print_heading(const struct table *table) {
    static const char *const names[COLUMNS] = {"No torsions", "Base", "Fitted", "Held out",
                                               "Left out"};
    ga_buffer_print(table->out, "<thead><tr><th>Dataset</th><th>Conformers</th><th>Weight</th>");
    for (int column = 0; column < COLUMNS; column++)
        if (!isnan(score_in(table->total, column)))
            ga_buffer_print(table->out, "<th>%s</th>", names[column]);
    ga_buffer_print(table->out, "<th class=\"name\"><span class=\"before\">Before</span>, and "
                                "<span class=\"after\">fitted</span> below</th></tr></thead>\n");
}

static void print_scores(const struct table *table, const struct ga_scores *scores) {
    for (int column = 0; column < COLUMNS; column++)
        if (!isnan(score_in(table->total, column)))
            ga_buffer_print(table->out, "<td>%s</td>", ga_fixed(score_in(scores, column), 3).text);
}

static void print_row(const struct table *table, int index) {
    const struct ga_dataset *dataset = &table->review->model->datasets[index];
    const struct ga_scores *scores = &table->review->datasets[index].scores;
    struct ga_buffer *out = table->out;
    ga_buffer_print(out, "<tr><th class=\"name\">");
    ga_html_text(out, dataset->name);
    ga_buffer_print(out, "</th><td>%s</td><td>%g</td>", ga_grouped(dataset->rows).text,
                    dataset->weight);
    print_scores(table, scores);
    ga_buffer_print(out, "<td class=\"bars\">");
    ga_html_bar(out, "before", ga_score_before(scores), table->full);
    ga_html_bar(out, "after", scores->fitted, table->full);
    ga_buffer_print(out, "</td></tr>\n");
}

/* Fills `shown` with all the datasets in order or, if they are too many, the worst. */
static bool choose_rows(struct table *table, int shown[MOST_ROWS]) {
    const struct ga_dataset_review *datasets = table->review->datasets;
    struct ga_row_value *ranked = calloc(2 * (size_t)table->count, sizeof *ranked);
    if (!ranked)
        return false;
    for (int i = 0; i < table->count; i++)
        ranked[i] = (struct ga_row_value){-datasets[table->first + i].scores.fitted, i};
    if (table->count > MOST_ROWS)
        ga_sort_values(ranked, ranked + table->count, table->count);
    int rows = ga_min(table->count, MOST_ROWS);
    double lengths[MOST_ROWS];
    for (int i = 0; i < rows; i++) {
        shown[i] = table->first + ranked[i].row;
        const struct ga_scores *scores = &datasets[shown[i]].scores;
        lengths[i] = fmax(ga_score_before(scores), scores->fitted);
    }
    struct ga_range range = GA_EMPTY_RANGE;
    ga_range_include_bulk(&range, lengths, rows);
    table->full = range.high;
    free(ranked);
    return true;
}

static void print_table(struct table table) {
    struct ga_buffer *out = table.out;
    int shown[MOST_ROWS];
    if (!choose_rows(&table, shown)) {
        out->failed = true;
        return;
    }
    ga_buffer_print(out, "<div class=\"scroll\"><table class=\"scores\">\n");
    print_heading(&table);
    for (int i = 0; i < ga_min(table.count, MOST_ROWS); i++)
        print_row(&table, shown[i]);
    int64_t conformers =
        ga_count_conformers(table.review->model, table.first, table.first + table.count);
    ga_buffer_print(out, "<tfoot><tr><th>Total</th><td>%s</td><td></td>",
                    ga_grouped(conformers).text);
    print_scores(&table, table.total);
    ga_buffer_print(out, "<td></td></tr></tfoot>\n</table></div>\n");
    if (table.count > MOST_ROWS)
        ga_buffer_print(out,
                        "<p class=\"note\">These are the %d worst of %s datasets. The total "
                        "covers all, and %s lists them.</p>\n",
                        MOST_ROWS, ga_grouped(table.count).text, GA_DATASETS_FILE);
}

void ga_add_dataset_scores(const struct ga_review *review, struct ga_page *page) {
    struct ga_buffer *out = ga_page_section(page, "datasets", "Scores by dataset");
    int fitted = ga_fitted_datasets(review->model);
    ga_buffer_print(out, "<p>A dataset's score is its weight times its mean error, in %s.",
                    GA_ENERGY_UNIT);
    if (!isnan(review->total.held_out))
        ga_buffer_print(out, " <em>Held out</em> scores each conformer under a fit without it.");
    if (!isnan(review->total.left_out))
        ga_buffer_print(out, " <em>Left out</em> scores a dataset under a fit to the others, where "
                             "they share its types.");
    ga_buffer_print(out, "</p>\n");
    print_table((struct table){review, &review->total, 0, fitted, .out = out});
    if (review->model->test_count > 0) {
        ga_buffer_print(out, "<h3>Test set</h3>\n");
        print_table(
            (struct table){review, &review->test, fitted, review->model->test_count, .out = out});
    }
    ga_buffer_print(out, "</section>\n");
}
