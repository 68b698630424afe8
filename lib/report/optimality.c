#include "lib/report/optimality.h"

#include "lib/page/html.h"

static const double small_gap = 1e-3; /* relative */

static void print_answer(const struct ga_outcome *outcome, struct ga_buffer *out) {
    const char *question = "How optimal?";
    double gap = ga_outcome_gap(outcome);
    if (isnan(outcome->bound)) {
        ga_html_verdict(out, question, GA_UNKNOWN, "Best found, not proven");
        ga_buffer_print(out, "<p>No lower bound is known, so a better result may exist.</p>\n");
    } else if (outcome->objective - outcome->bound < GA_NEGLIGIBLE_GAP) {
        ga_html_verdict(out, question, GA_GOOD, "Proven optimal");
        ga_buffer_print(out, "<p>The result meets a proven lower bound, so no search, however "
                             "long, can better it.</p>\n");
    } else {
        ga_html_verdict(out, question, gap <= small_gap ? GA_GOOD : GA_DOUBTFUL,
                        "Within %s%% of the best possible", ga_significant(100 * gap, 2).text);
        ga_buffer_print(out, "<p>No result can go below the proven bound, so a longer search "
                             "could gain at most the gap.</p>\n");
    }
}

static void print_row(const char *name, double value, bool stressed, struct ga_buffer *out) {
    if (!isnan(value))
        ga_buffer_print(out, "<tr%s><th>%s</th><td>%s</td></tr>\n",
                        stressed ? " class=\"main\"" : "", name, ga_fixed(value, 6).text);
}

void ga_print_optimality(const struct ga_outcome *outcome, const char *unit,
                         struct ga_buffer *out) {
    print_answer(outcome, out);
    ga_buffer_print(out, "<table>\n<thead><tr><th>Lower is better</th><th>%s</th></tr></thead>\n",
                    unit ? unit : "");
    bool restrained = outcome->objective != outcome->score;
    print_row("Score", outcome->score, !restrained, out);
    if (restrained)
        print_row("Objective: score plus restraint", outcome->objective, true, out);
    print_row("Proven lower bound", outcome->bound, false, out);
    double excess = outcome->objective - outcome->bound;
    if (excess < GA_NEGLIGIBLE_GAP)
        ga_buffer_print(out, "<tr><th>Gap</th><td>none</td></tr>\n");
    else
        print_row("Gap", excess, false, out);
    if (outcome->from_solver)
        print_row("The search alone reached", outcome->ga_objective, false, out);
    ga_buffer_print(out, "</table>\n</article>\n");
}
