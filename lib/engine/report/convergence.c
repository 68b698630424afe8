#include "lib/engine/report/convergence.h"

#include <stdio.h>
#include <stdlib.h>

#include "lib/base/maths.h"
#include "lib/engine/report/optimality.h"
#include "lib/engine/run/run.h"
#include "lib/io/html/html.h"

enum { MOST_LINES = 32, MOST_RECORDS = 256 }; /* the longest run has fewer records */

/* The islands' best objectives, by record. */
struct course {
    const struct ga_outcome *outcome;
    int islands, records;
    double limit; /* the bound or, without one, the best found */
    double generations[MOST_RECORDS];
    double best[MOST_RECORDS], median[MOST_RECORDS], worst[MOST_RECORDS];
};

static void rank_islands(const struct course *course, int record, struct ga_row_value *ranked) {
    int count = 0;
    for (int shard = 0; shard < course->outcome->settings.shards; shard++) {
        const struct ga_history *history = &course->outcome->histories[shard];
        for (int island = 0; island < history->islands; island++)
            ranked[count++].value = history->best[record * history->islands + island];
    }
    ga_sort_values(ranked, ranked + count, count);
}

static bool follow(struct course *course, const struct ga_outcome *outcome) {
    *course = (struct course){.outcome = outcome, .limit = outcome->bound};
    for (int shard = 0; shard < outcome->settings.shards; shard++)
        course->islands += outcome->histories[shard].islands;
    struct ga_row_value *ranked = calloc(2 * (size_t)course->islands + 1, sizeof *ranked);
    if (!ranked)
        return false;
    double found = outcome->maximised ? -INFINITY : INFINITY;
    int first = outcome->maximised ? course->islands - 1 : 0;
    for (int generation = 0; generation < outcome->generation && course->records < MOST_RECORDS;) {
        int record = course->records++;
        generation = ga_outcome_generation(outcome, record);
        rank_islands(course, record, ranked);
        course->generations[record] = generation;
        course->best[record] = ranked[first].value;
        course->median[record] = ranked[course->islands / 2].value;
        course->worst[record] = ranked[course->islands - 1 - first].value;
        if (ga_outcome_excess(outcome, ranked[first].value, found) < 0)
            found = ranked[first].value;
    }
    if (isnan(course->limit))
        course->limit = found;
    free(ranked);
    return true;
}

/* A logarithmic plot shows the distance from the limit. */
static const double *plotted(const struct course *course, const struct ga_plot *plot,
                             const double *objectives, int stride, double *values) {
    for (int record = 0; record < course->records; record++) {
        double objective = objectives[ga_row(record, stride)];
        values[record] = plot->y.logarithmic
                             ? ga_outcome_excess(course->outcome, objective, course->limit)
                             : objective;
    }
    return values;
}

static void draw_islands(const struct course *course, const struct ga_plot *plot) {
    double low[MOST_RECORDS];
    double high[MOST_RECORDS];
    const double *x = course->generations;
    int records = course->records;
    if (course->islands > MOST_LINES) {
        ga_plot_band(plot, "after", x, plotted(course, plot, course->best, 1, low),
                     plotted(course, plot, course->worst, 1, high), records);
        ga_plot_line(plot, "thin muted", x, plotted(course, plot, course->median, 1, low), records);
    } else if (course->islands > 1) {
        for (int shard = 0; shard < course->outcome->settings.shards; shard++) {
            const struct ga_history *own = &course->outcome->histories[shard];
            for (int island = 0; island < own->islands; island++)
                ga_plot_line(plot, "thin muted", x,
                             plotted(course, plot, own->best + island, own->islands, low), records);
        }
    }
    ga_plot_line(plot, "after", x, plotted(course, plot, course->best, 1, low), records);
}

static void print_figure(const struct course *course, const char *caption, const char *quantity,
                         struct ga_axis y, struct ga_page *page) {
    char label[80];
    snprintf(label, sizeof label, page->unit ? "%s (%s)" : "%s", quantity, page->unit);
    y.label = label;
    int last = course->outcome->generation;
    struct ga_plot plot = {
        .out = &page->sections, .x = {"Generation", {0, last}, .step = last < 5 ? 1 : 0}, .y = y};
    ga_buffer_print(plot.out, "<figure><figcaption>%s</figcaption>\n", caption);
    ga_plot_begin(&plot, caption);
    draw_islands(course, &plot);
    if (!y.logarithmic && !isnan(course->outcome->bound))
        ga_plot_level(&plot, "before", course->limit);
    ga_plot_end(&plot);
    ga_buffer_print(plot.out, "</figure>\n");
}

static double least_difference(const struct ga_outcome *outcome) {
    return outcome->whole ? 1 : GA_NEGLIGIBLE_GAP;
}

static void print_figures(const struct course *course, struct ga_page *page) {
    struct ga_range all = GA_EMPTY_RANGE;
    for (int record = 0; record < course->records; record++) {
        ga_range_include(&all, course->best[record]);
        ga_range_include(&all, course->worst[record]);
    }
    const struct ga_outcome *outcome = course->outcome;
    double low = ga_outcome_excess(outcome, all.low, course->limit);
    double high = ga_outcome_excess(outcome, all.high, course->limit);
    double least = fmax(fmin(low, high), least_difference(outcome));
    double most = fmax(fmax(low, high), 10 * least);
    struct ga_range decades = {pow(10, floor(log10(least) + 1e-9)), 1.5 * most};
    ga_range_include(&all, course->limit);
    print_figure(course, "Best objective", "Objective",
                 (struct ga_axis){.range = ga_range_padded(all, 1e-3)}, page);
    char caption[48];
    snprintf(caption, sizeof caption, "%s the %s",
             outcome->maximised ? "Depth below" : "Height above",
             isnan(outcome->bound) ? "best found" : "proven bound");
    print_figure(course, caption, "Difference",
                 (struct ga_axis){.range = decades, .logarithmic = true}, page);
}

static void print_key(const struct course *course, struct ga_buffer *out) {
    ga_buffer_print(out, "<p class=\"key\">");
    ga_plot_key(out, "line after", "best of all");
    if (course->islands > 1)
        ga_plot_key(out, "line thin muted",
                    course->islands > MOST_LINES ? "median island" : "each island");
    if (course->islands > MOST_LINES)
        ga_plot_key(out, "band after", "best to worst island");
    if (!isnan(course->outcome->bound))
        ga_plot_key(out, "line before", "proven bound");
    ga_buffer_print(out, "</p>\n");
}

void ga_add_convergence(const struct ga_outcome *outcome, struct ga_page *page) {
    if (!outcome->histories || outcome->generation == 0)
        return;
    struct ga_buffer *out = ga_page_section(page, "convergence", "Convergence");
    struct course course;
    if (!follow(&course, outcome)) {
        out->failed = true;
        return;
    }
    ga_buffer_print(out, "<p>The search ran %s for %s, and reached %s.</p>\n",
                    ga_counted(course.islands, "island").text,
                    ga_counted(outcome->generation, "generation").text,
                    ga_objective_numeral(outcome, outcome->ga_objective).text);
    print_key(&course, out);
    ga_buffer_print(out, "<div class=\"panels\">\n");
    print_figures(&course, page);
    ga_buffer_print(out,
                    "</div>\n<p class=\"note\">%sDifferences under %s lie on the axis. %s has "
                    "every island's history.</p>\n</section>\n",
                    course.islands > MOST_LINES ? "There are too many islands to draw each. " : "",
                    ga_significant(least_difference(outcome), 1).text, GA_SCORES_FILE);
}
