#include "lib/torsion/report/page/sections.h"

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

struct trial {
    const char *conformers;
    double error, before;
};

/* Of the held-out conformers and the test set, the one that scores higher by these measures. */
static struct trial harsher(const struct errors *errors, double held_out, double test) {
    if (isnan(test) || held_out >= test)
        return (struct trial){"held-out conformers", errors->held_out, errors->before};
    return (struct trial){"the test set", errors->test, errors->test_before};
}

static void print_answer(const struct errors *errors, struct ga_buffer *out) {
    const char *question = "How trustworthy?";
    struct trial worst = harsher(errors, errors->held_out, errors->test);
    struct trial least_gain =
        harsher(errors, errors->held_out - errors->before, errors->test - errors->test_before);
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

static void print_table(const struct errors *errors, const char *before, struct ga_buffer *out) {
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

void ga_add_trust_verdict(const struct ga_review *review, struct ga_page *page) {
    struct errors errors = mean_errors(review);
    print_answer(&errors, &page->verdicts);
    print_table(&errors, ga_before_label(review->model), &page->verdicts);
    ga_buffer_print(&page->verdicts,
                    "<p class=\"note\">The error is in the energy difference between two "
                    "conformers of a dataset. The score sums it over datasets; these figures are "
                    "its weighted mean.</p>\n</article>\n");
}
