/* The torsion problem's part of report.html, but for its plots. */
#include <stdlib.h>

#include "lib/torsion/report/internal.h"

/* --- The verdict */

/* Scores are sums over datasets. Divided by the weights, those of different datasets compare. */
struct errors {
    double before, fitted, held_out, left_out, test_before, test;
};

static double per_weight(double score, double weight) {
    return weight > 0 ? score / weight : NAN;
}

static struct errors mean_errors(const struct ga_review *review) {
    const struct ga_torsion_model *model = review->model;
    double fitted = 0;
    double held_out = 0;
    double left_out = 0;
    double test = 0;
    for (int i = 0; i < model->dataset_count; i++) {
        double weight = model->datasets[i].weight;
        *(i < ga_fitted_datasets(model) ? &fitted : &test) += weight;
        held_out += isnan(review->datasets[i].scores.held_out) ? 0 : weight;
        left_out += isnan(review->datasets[i].scores.left_out) ? 0 : weight;
    }
    return (struct errors){.before = per_weight(ga_score_before(&review->total), fitted),
                           .fitted = per_weight(review->total.fitted, fitted),
                           .held_out = per_weight(review->total.held_out, held_out),
                           .left_out = per_weight(review->total.left_out, left_out),
                           .test_before = per_weight(ga_score_before(&review->test), test),
                           .test = per_weight(review->test.fitted, test)};
}

static void print_comparison(const char *unseen, double error, double other, const char *whose,
                             struct ga_buffer *out) {
    ga_buffer_print(out, "<p>The error on %s is %s %s, against %s %s.</p>\n", unseen,
                    ga_significant(error, 3).text, GA_ENERGY_UNIT, ga_significant(other, 3).text,
                    whose);
}

struct unseen_error {
    const char *conformers;
    double error, before;
};

/* Of the held-out conformers and the test set, the one that scores higher by these measures. */
static struct unseen_error worse_unseen(const struct errors *errors, double held_out, double test) {
    if (isnan(test) || held_out >= test)
        return (struct unseen_error){"held-out conformers", errors->held_out, errors->before};
    return (struct unseen_error){"the test set", errors->test, errors->test_before};
}

static void print_verdict(const struct errors *errors, struct ga_buffer *out) {
    const char *question = "How trustworthy?";
    struct unseen_error worst = worse_unseen(errors, errors->held_out, errors->test);
    struct unseen_error least_gain =
        worse_unseen(errors, errors->held_out - errors->before, errors->test - errors->test_before);
    if (ga_is_worse_error(errors->fitted, errors->before)) {
        ga_html_verdict(out, question, GA_BAD, "Worse than before the fit");
        print_comparison("the fitted conformers", errors->fitted, errors->before, "before", out);
    } else if (isnan(worst.error)) {
        ga_html_verdict(out, question, GA_UNKNOWN, "Not tested on unseen conformers");
        ga_buffer_print(out, "<p>A fit flatters itself on its own data. The solver measures the "
                             "held-out error, and <code>test: FILE</code> adds a test set.</p>\n");
    } else if (least_gain.error >= least_gain.before) {
        bool worse = ga_is_worse_error(least_gain.error, least_gain.before);
        ga_html_verdict(out, question, worse ? GA_BAD : GA_DOUBTFUL,
                        "Predicts %s than before the fit", worse ? "worse" : "no better");
        print_comparison(least_gain.conformers, least_gain.error, least_gain.before, "before", out);
    } else {
        bool overfitted = ga_is_far_above(worst.error, errors->fitted);
        ga_html_verdict(out, question, overfitted ? GA_DOUBTFUL : GA_GOOD,
                        "%s on unseen conformers", overfitted ? "Much less accurate" : "Holds up");
        print_comparison(worst.conformers, worst.error, errors->fitted, "on those that were fitted",
                         out);
    }
}

static void print_errors(const struct errors *errors, const char *before, struct ga_buffer *out) {
    const struct {
        const char *name, *detail, *classes;
        double error;
    } rows[] = {
        {"Before", before, "before", errors->before},
        {"Fitted", "its own data", "muted", errors->fitted},
        {"Held out", "conformers", "after", errors->held_out},
        {"Left out", "whole datasets", "after", errors->left_out},
        {"Test set", "before", "before", errors->test_before},
        {"Test set", "after", "after", errors->test},
    };
    enum { ROWS = sizeof rows / sizeof *rows };
    double full = 0;
    for (int i = 0; i < ROWS; i++)
        full = fmax(full, rows[i].error);
    full = fmin(full, 4 * fmax(errors->before, errors->fitted));
    ga_buffer_print(out, "<table>\n<thead><tr><th>Mean error</th><th>" GA_ENERGY_UNIT
                         "</th><th></th></tr></thead>\n");
    for (int i = 0; i < ROWS; i++) {
        if (isnan(rows[i].error))
            continue;
        ga_buffer_print(out, "<tr><th>%s <small>%s</small></th><td>%s</td><td class=\"bars\">",
                        rows[i].name, rows[i].detail, ga_fixed(rows[i].error, 3).text);
        ga_html_bar(out, rows[i].classes, rows[i].error, full);
        ga_buffer_print(out, "</td></tr>\n");
    }
    ga_buffer_print(out, "</table>\n");
}

static void add_verdict(const struct ga_review *review, struct ga_page *page) {
    struct errors errors = mean_errors(review);
    print_verdict(&errors, &page->verdicts);
    print_errors(&errors, ga_before_label(review->model), &page->verdicts);
    ga_buffer_print(&page->verdicts,
                    "<p class=\"note\">The error is in the energy difference between two "
                    "conformers of a dataset. The score sums it over datasets; these figures are "
                    "its weighted mean.</p>\n</article>\n");
}

/* --- Scores by dataset */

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

static void add_dataset_scores(const struct ga_review *review, struct ga_page *page) {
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

/* --- The title, the provenance and the whole */

enum { MOST_FILES = 20 };

static void print_subject(const struct ga_review *review, struct ga_buffer *out) {
    const struct ga_torsion_model *model = review->model;
    int fitted = ga_fitted_datasets(model);
    ga_buffer_print(out, "%s of %s, fitted to %s in %s",
                    ga_counted(ga_count_terms(model), "term").text,
                    ga_counted(model->class_count, "torsion type").text,
                    ga_counted(ga_count_conformers(model, 0, fitted), "conformer").text,
                    ga_counted(fitted, "dataset").text);
    if (model->test_count > 0)
        ga_buffer_print(out, ", and tested on %s more",
                        ga_grouped(ga_count_conformers(model, fitted, model->dataset_count)).text);
}

static void print_files(const struct ga_torsion_model *model, struct ga_buffer *out) {
    ga_html_fact(out, "Input files", "%s", model->file_count > 0 ? "" : "not recorded");
    for (int i = 0; i < ga_min(model->file_count, MOST_FILES); i++) {
        ga_buffer_print(out, "%s<code>", i > 0 ? ", " : "");
        ga_html_text(out, ga_portable_file_name(model, i));
        ga_buffer_print(out, "</code>");
    }
    if (model->file_count > MOST_FILES)
        ga_buffer_print(out, " and %s more, which %s names",
                        ga_grouped(model->file_count - MOST_FILES).text, GA_CONFORMERS_FILE);
}

static void print_weighting(const struct ga_torsion_model *model, struct ga_buffer *out) {
    int fitted = ga_fitted_datasets(model);
    bool even_datasets = true;
    bool even_rows = true;
    int64_t counted = 0;
    double effective = 0; /* Kish's effective sample size */
    for (int i = 0; i < fitted; i++) {
        const struct ga_dataset *dataset = &model->datasets[i];
        even_datasets = even_datasets && dataset->weight == model->datasets[0].weight;
        even_rows = even_rows && !dataset->row_weights;
        double sum = 0;
        double squares = 0;
        for (int row = 0; dataset->weight > 0 && row < dataset->rows; row++) {
            double weight = ga_row_weight(dataset->row_weights, row);
            counted += weight > 0;
            sum += weight;
            squares += weight * weight;
        }
        effective += squares > 0 ? sum * sum / squares : 0;
    }
    ga_html_fact(out, "Weighting", "datasets %s; ", even_datasets ? "equal" : "as listed above");
    if (even_rows)
        ga_buffer_print(out, "conformers equal within each dataset");
    else
        ga_buffer_print(out, "%s of %s conformers count, and weigh like %.1f equal ones",
                        ga_grouped(counted).text,
                        ga_grouped(ga_count_conformers(model, 0, fitted)).text, effective);
}

static void print_provenance(const struct ga_review *review, struct ga_buffer *out) {
    const struct ga_torsion_model *model = review->model;
    const struct ga_goal *goal = &review->problem->goal;
    print_files(model, out);
    print_weighting(model, out);
    ga_html_fact(out, "Phases", "%s", model->free_phases ? "free" : "0° or 180°");
    ga_html_fact(out, "Base terms", "%s%s", model->has_base ? "known" : "unknown, so taken as zero",
                 model->keeps_unfitted ? "; periodicities that were not fitted are kept" : "");
    if (goal->max_amplitude > 0)
        ga_html_fact(out, "Largest amplitude", "%g " GA_ENERGY_UNIT, goal->max_amplitude);
    if (goal->max_terms > 0)
        ga_html_fact(out, "Most terms", "%d", goal->max_terms);
}

void ga_add_torsion_page(const struct ga_review *review, struct ga_page *page) {
    page->title = "Torsion fit";
    page->unit = GA_ENERGY_UNIT;
    print_subject(review, &page->subject);
    print_provenance(review, &page->provenance);
    add_verdict(review, page);
    ga_add_agreement(review, page);
    ga_add_profiles(review, page);
    add_dataset_scores(review, page);
    ga_buffer_print(ga_page_section(page, "use", "Using the parameters"),
                    "<p>In tleap, load <code>%s</code> <strong>after</strong> the leaprc, or it is "
                    "silently ignored. In place of ff14SB, name the force field that gave the MM "
                    "energies.</p>\n<pre class=\"paste\">source leaprc.protein.ff14SB\n"
                    "loadamberparams %s</pre>\n</section>\n",
                    GA_FRCMOD_FILE, GA_FRCMOD_FILE);
}
