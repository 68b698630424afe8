#include "lib/problems/spots/page.h"

#include <inttypes.h>
#include <stdlib.h>

#include "lib/base/maths.h"
#include "lib/io/html/html.h"

enum { MOST_ROWS = 10, CURVE_POINTS = 100 };

/* A centre is a float, so little lies below this. */
static const double smallest_rms = 1e-10;

static void print_verdicts(const struct ga_spot_review *review, double median,
                           struct ga_buffer *out) {
    int unsettled = review->unsettled.count;
    ga_html_verdict(out, "Did the swarms settle?", unsettled > 0 ? GA_DOUBTFUL : GA_GOOD,
                    "%s of %s", ga_grouped(review->patches->count - unsettled).text,
                    ga_grouped(review->patches->count).text);
    ga_buffer_print(out, "<p>A swarm has settled if no step of %g in x or y improves on its centre",
                    2 * GA_SPOT_TOLERANCE);
    if (review->search.target >= 0)
        ga_buffer_print(out, ", or if it reached the target, as %s did",
                        ga_grouped(review->on_target).text);
    ga_buffer_print(out, ".</p>\n</article>\n");
    ga_html_verdict(out, "How well does the model fit?",
                    review->misfits.count > 0 ? GA_DOUBTFUL : GA_GOOD, "Median rms %s",
                    ga_significant(median, 3).text);
    ga_buffer_print(out,
                    "<p>The worst is %s. A spot's peak is 0.159. Centres on the edge of the box, "
                    "whose spots may lie beyond it: %s.</p>\n</article>\n",
                    ga_significant(review->worst_rms, 3).text,
                    ga_grouped(review->on_edge.count).text);
}

static void draw_centres(const struct ga_spot_review *review, struct ga_buffer *out) {
    int count = review->patches->count;
    double *x = calloc(2 * (size_t)count, sizeof *x);
    if (!x) {
        out->failed = true;
        return;
    }
    for (int i = 0; i < count; i++) {
        x[i] = review->centres[i].x;
        x[count + i] = review->centres[i].y;
    }
    struct ga_plot plot = {.out = out,
                           .x = {"x (pixels)", {-1.1, 1.1}, false, 0.5},
                           .y = {"y (pixels)", {-1.1, 1.1}, false, 0.5}};
    ga_buffer_print(out, "<figure>\n<figcaption>Centres</figcaption>\n");
    ga_plot_begin(&plot, "The fitted centres within the box");
    ga_plot_scatter(&plot, "after", x, x + count, count);
    ga_plot_end(&plot);
    ga_buffer_print(out, "</figure>\n");
    free(x);
}

static struct ga_axis rms_axis(double low, double high) {
    low = fmax(low, smallest_rms) / 2;
    return (struct ga_axis){"rms", {low, fmax(2 * high, 20 * low)}, true, 0};
}

static void draw_spread(const struct ga_row_value *sorted, int count, struct ga_buffer *out) {
    double share[CURVE_POINTS + 1];
    double rms[CURVE_POINTS + 1];
    for (int i = 0; i <= CURVE_POINTS; i++) {
        share[i] = 100.0 * i / (double)CURVE_POINTS;
        rms[i] = fmax(sorted[(int64_t)(count - 1) * i / CURVE_POINTS].value, smallest_rms);
    }
    struct ga_plot plot = {.out = out,
                           .x = {"Patches, best first (%)", {0, 100}, false, 25},
                           .y = rms_axis(rms[0], rms[CURVE_POINTS])};
    ga_buffer_print(out, "<figure>\n<figcaption>Residuals</figcaption>\n");
    ga_plot_begin(&plot, "The rms of every patch, in order");
    ga_plot_line(&plot, "line after", share, rms, CURVE_POINTS + 1);
    ga_plot_end(&plot);
    ga_buffer_print(out, "</figure>\n");
}

static void draw_history(const struct ga_spot_review *review, struct ga_buffer *out) {
    int last = review->generations;
    struct ga_range range = GA_EMPTY_RANGE;
    for (int trace = 0; trace < review->traced; trace++) {
        ga_range_include(&range, ga_traced_rms(review, trace, 0));
        ga_range_include(&range, ga_traced_rms(review, trace, last));
    }
    struct ga_plot plot = {.out = out,
                           .x = {"Generation", {0, ga_max(last, 5)}, false, 0},
                           .y = rms_axis(range.low, range.high)};
    ga_buffer_print(out, "<figure>\n<figcaption>The best of %s</figcaption>\n",
                    ga_counted(review->traced, "swarm").text);
    ga_plot_begin(&plot, "The best rms of some swarms against the generation");
    int points = ga_min(last + 1, CURVE_POINTS);
    for (int trace = 0; trace < review->traced; trace++) {
        double generations[CURVE_POINTS];
        double rms[CURVE_POINTS];
        for (int i = 0; i < points; i++) {
            int generation = last * i / ga_max(points - 1, 1);
            generations[i] = generation;
            rms[i] = fmax(ga_traced_rms(review, trace, generation), smallest_rms);
        }
        ga_plot_line(&plot, "line thin after", generations, rms, points);
    }
    ga_plot_end(&plot);
    ga_buffer_print(out, "</figure>\n");
}

static void add_worst(const struct ga_spot_review *review, const struct ga_row_value *sorted,
                      struct ga_page *page) {
    struct ga_buffer *out = ga_page_section(page, "worst", "Worst fits");
    ga_buffer_print(out, "<div class=\"scroll\"><table>\n<thead><tr><th>Line</th><th>x</th>"
                         "<th>y</th><th>rms</th><th></th></tr></thead>\n");
    int count = review->patches->count;
    for (int i = count - 1; i >= ga_max(0, count - MOST_ROWS); i--) {
        struct ga_centre centre = review->centres[sorted[i].row];
        ga_buffer_print(out, "<tr><th>%s</th><td>%s</td><td>%s</td><td>%s</td><td class=\"bars\">",
                        ga_grouped(review->patches->lines[sorted[i].row]).text,
                        ga_fixed(centre.x, 4).text, ga_fixed(centre.y, 4).text,
                        ga_significant(sorted[i].value, 3).text);
        ga_html_bar(out, "after", sorted[i].value, fmax(review->worst_rms, smallest_rms));
        ga_buffer_print(out, "</td></tr>\n");
    }
    ga_buffer_print(out, "</table></div>\n<p class=\"note\"><code>centres.tsv</code> lists every "
                         "patch.</p>\n</section>\n");
}

static void print_search(const struct ga_spot_review *review, struct ga_buffer *out) {
    const struct ga_spot_search *search = &review->search;
    ga_html_fact(out, "Search", "swarm, seed %" PRIu64 "; %s for each patch; %s, %s", search->seed,
                 ga_counted(search->particles, "particle").text,
                 ga_counted(review->generations, "generation").text,
                 ga_counted(review->evaluations, "evaluation").text);
    ga_html_fact(out, "Update", "inertia %g, cognitive %g, social %g", search->rule.inertia,
                 search->rule.cognitive, search->rule.social);
}

void ga_add_spots_page(const struct ga_spot_review *review, struct ga_page *page) {
    int count = review->patches->count;
    page->title = "Spot centres";
    ga_buffer_print(&page->subject, "%s of 3 × 3 pixels, fitted with a Gaussian of width 1",
                    ga_counted(count, "spot").text);
    print_search(review, &page->provenance);
    struct ga_row_value *sorted = ga_sorted_values(review->rms, count);
    if (!sorted) {
        page->sections.failed = true;
        return;
    }
    print_verdicts(review, (sorted[count / 2].value + sorted[(count - 1) / 2].value) / 2,
                   &page->verdicts);
    struct ga_buffer *out = ga_page_section(page, "spots", "Spots");
    ga_buffer_print(out, "<div class=\"panels\">\n");
    draw_centres(review, out);
    draw_spread(sorted, count, out);
    draw_history(review, out);
    ga_buffer_print(out, "</div>\n</section>\n");
    add_worst(review, sorted, page);
    free(sorted);
}
