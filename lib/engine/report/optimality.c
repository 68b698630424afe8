#include "lib/engine/report/optimality.h"

#include "lib/io/html/html.h"

static const double small_gap = 1e-3; /* relative */

struct ga_numeral ga_objective_numeral(const struct ga_outcome *outcome, double value) {
    return outcome->whole ? ga_grouped(llround(value)) : ga_fixed(value, 6);
}

/* A bound that is not whole has eight digits. */
static bool meets_bound(const struct ga_outcome *outcome) {
    return ga_outcome_excess(outcome, outcome->objective, outcome->bound) < GA_NEGLIGIBLE_GAP ||
           (!outcome->whole && ga_outcome_gap(outcome) < 2e-7);
}

static void print_answer(const struct ga_outcome *outcome, struct ga_buffer *out) {
    const char *question = "How optimal?";
    const char *side = outcome->maximised ? "upper" : "lower";
    double gap = ga_outcome_gap(outcome);
    if (isnan(outcome->bound)) {
        ga_html_verdict(out, question, GA_UNKNOWN, "Best found, not proven");
        ga_buffer_print(out, "<p>No %s bound is known, so a better result may exist.</p>\n", side);
    } else if (meets_bound(outcome)) {
        ga_html_verdict(out, question, GA_GOOD, "Proven optimal");
        ga_buffer_print(out,
                        "<p>The result meets a proven %s bound, so no search, however "
                        "long, can better it.</p>\n",
                        side);
    } else {
        ga_html_verdict(out, question, gap <= small_gap ? GA_GOOD : GA_DOUBTFUL,
                        "Within %s%% of the best possible", ga_significant(100 * gap, 2).text);
        ga_buffer_print(out,
                        "<p>No result can go %s the proven bound, so a longer search "
                        "could gain at most the gap.</p>\n",
                        outcome->maximised ? "above" : "below");
    }
}

static void print_row(const struct ga_outcome *outcome, const char *name, double value,
                      bool stressed, struct ga_buffer *out) {
    if (!isnan(value))
        ga_buffer_print(out, "<tr%s><th>%s</th><td>%s</td></tr>\n",
                        stressed ? " class=\"main\"" : "", name,
                        ga_objective_numeral(outcome, value).text);
}

void ga_print_optimality(const struct ga_outcome *outcome, const char *unit,
                         struct ga_buffer *out) {
    print_answer(outcome, out);
    ga_buffer_print(out, "<table>\n<thead><tr><th>%s is better</th><th>%s</th></tr></thead>\n",
                    outcome->maximised ? "Higher" : "Lower", unit ? unit : "");
    bool restrained = outcome->objective != outcome->score;
    print_row(outcome, "Score", outcome->score, !restrained, out);
    if (restrained)
        print_row(outcome, "Objective: score plus restraint", outcome->objective, true, out);
    print_row(outcome, outcome->maximised ? "Proven upper bound" : "Proven lower bound",
              outcome->bound, false, out);
    double excess = ga_outcome_excess(outcome, outcome->objective, outcome->bound);
    if (meets_bound(outcome))
        ga_buffer_print(out, "<tr><th>Gap</th><td>none</td></tr>\n");
    else
        print_row(outcome, "Gap", excess, false, out);
    if (outcome->from_solver)
        print_row(outcome, "The search alone reached", outcome->ga_objective, false, out);
    ga_buffer_print(out, "</table>\n</article>\n");
}
