#include "lib/problems/sequences/page.h"

#include <stdlib.h>

#include "lib/base/maths.h"
#include "lib/io/html/html.h"

enum { MOST_ROWS = 20, MOST_DISTANCES = 10, CURVE_POINTS = 200, LONGEST_NAME = 80 };

struct view {
    const struct ga_clusters *clusters;
    struct ga_cluster_rule rule;
    double reads;
    /* Minus the counts, sorted: of the sequences, and of the clusters. */
    struct ga_row_value *before, *after;
};

static void print_verdict(const struct view *view, struct ga_buffer *out) {
    const struct ga_clusters *clusters = view->clusters;
    const struct ga_sequences *sequences = clusters->sequences;
    int64_t moved = 0;
    for (int i = 0; i < sequences->count; i++)
        moved += clusters->members[i].centre != i ? sequences->items[i].count : 0;
    ga_html_verdict(out, "What came of the sequences?", GA_GOOD, "%s from %s",
                    ga_counted(clusters->count, "cluster").text,
                    ga_counted(sequences->count, "sequence").text);
    ga_buffer_print(out,
                    "<p>Centres absorbed %s, with %.1f%% of the reads. Clusters of a single read: "
                    "%s.</p>\n</article>\n",
                    ga_counted(sequences->count - clusters->count, "sequence").text,
                    100 * (double)moved / view->reads,
                    ga_grouped(ga_count_singletons(clusters)).text);
}

/* At ranks that are evenly spaced on a logarithmic axis. */
static void draw_curve(const struct ga_plot *plot, const char *classes,
                       const struct ga_row_value *sorted, int count) {
    double ranks[CURVE_POINTS];
    double reads[CURVE_POINTS];
    for (int i = 0; i < CURVE_POINTS; i++) {
        ranks[i] = round(pow(count, i / (double)(CURVE_POINTS - 1)));
        reads[i] = -sorted[(int)ranks[i] - 1].value;
    }
    ga_plot_line(plot, classes, ranks, reads, CURVE_POINTS);
}

static void add_abundances(const struct view *view, struct ga_page *page) {
    int sequences = view->clusters->sequences->count;
    struct ga_buffer *out = ga_page_section(page, "abundance", "Abundance");
    ga_buffer_print(out,
                    "<p>Reads by rank. Clustering shortens the tail of rare sequences, which is "
                    "where sequencing errors lie.</p>\n<p class=\"key\">");
    ga_plot_key(out, "line before", "Sequences");
    ga_plot_key(out, "line after", "Clusters");
    ga_buffer_print(out, "</p>\n<figure>\n");
    struct ga_plot plot = {.out = out,
                           .x = {"Rank", {0.8, fmax(10, 1.25 * sequences)}, true, 0},
                           .y = {"Reads", {0.7, fmax(10, -1.5 * view->after[0].value)}, true, 0}};
    ga_plot_begin(&plot, "Reads against rank, before and after clustering");
    draw_curve(&plot, "line after", view->after, view->clusters->count);
    draw_curve(&plot, "line before", view->before, sequences);
    ga_plot_end(&plot);
    ga_buffer_print(out, "</figure>\n</section>\n");
}

static void print_cluster(const struct view *view, int centre, struct ga_buffer *out) {
    const struct ga_sequences *sequences = view->clusters->sequences;
    const struct ga_cluster_member *member = &view->clusters->members[centre];
    ga_buffer_print(out, "<tr><th class=\"name\">line %s",
                    ga_grouped(sequences->items[centre].line).text);
    if (sequences->format != GA_COUNTED_LINES) {
        const char *header = ga_sequence_header(sequences, centre);
        char name[LONGEST_NAME + 1] = "";
        memcpy(name, header, (size_t)ga_min(ga_name_length(header), LONGEST_NAME));
        ga_buffer_print(out, ": ");
        ga_html_text(out, name);
    }
    ga_buffer_print(out, "</th><td>%s</td><td>%s</td><td>%s</td><td>%.1f%%</td><td class=\"bars\">",
                    ga_grouped(member->sequences).text,
                    ga_grouped(sequences->items[centre].count).text, ga_grouped(member->reads).text,
                    100 * (double)member->reads / view->reads);
    ga_html_bar(out, "after", (double)member->reads, -view->after[0].value);
    ga_buffer_print(out, "</td></tr>\n");
}

static void add_largest(const struct view *view, struct ga_page *page) {
    struct ga_buffer *out = ga_page_section(page, "clusters", "Largest clusters");
    ga_buffer_print(out,
                    "<div class=\"scroll\"><table>\n<thead><tr><th>Centre</th><th>Sequences</th>"
                    "<th>Own reads</th><th>All reads</th><th>Share</th><th></th></tr></thead>\n");
    for (int i = 0; i < ga_min(view->clusters->count, MOST_ROWS); i++)
        print_cluster(view, view->after[i].row, out);
    ga_buffer_print(out, "</table></div>\n<p class=\"note\"><code>clusters.tsv</code> lists every "
                         "cluster, and <code>members.tsv</code> every sequence.</p>\n</section>\n");
}

static void add_distances(const struct view *view, struct ga_page *page) {
    const struct ga_clusters *clusters = view->clusters;
    int widest = ga_min(view->rule.threshold, clusters->sequences->length);
    int width = ga_divide_up(widest + 1, MOST_DISTANCES);
    int sequences[MOST_DISTANCES] = {0};
    int64_t reads[MOST_DISTANCES] = {0};
    int most = 1;
    for (int i = 0; i < clusters->sequences->count; i++) {
        if (clusters->members[i].centre == i)
            continue;
        int bin = ga_min(clusters->members[i].differences, widest) / width;
        most = ga_max(most, ++sequences[bin]);
        reads[bin] += clusters->sequences->items[i].count;
    }
    struct ga_buffer *out = ga_page_section(page, "absorbed", "Absorbed sequences");
    ga_buffer_print(out, "<div class=\"scroll\"><table>\n<thead><tr><th>Differences from the centre"
                         "</th><th>Reads</th><th>Sequences</th><th></th></tr></thead>\n");
    for (int bin = 0; bin * width <= widest; bin++) {
        ga_buffer_print(out, "<tr><th>%d", bin * width);
        if (width > 1 && bin * width < widest)
            ga_buffer_print(out, " to %d", ga_min(widest, (bin + 1) * width - 1));
        ga_buffer_print(out, "</th><td>%s</td><td>%s</td><td class=\"bars\">",
                        ga_grouped(reads[bin]).text, ga_grouped(sequences[bin]).text);
        ga_html_bar(out, "after", sequences[bin], most);
        ga_buffer_print(out, "</td></tr>\n");
    }
    ga_buffer_print(out, "</table></div>\n</section>\n");
}

static bool sort_counts(struct view *view) {
    int count = view->clusters->sequences->count;
    double *values = malloc((size_t)count * sizeof *values);
    if (!values)
        return false;
    for (int i = 0; i < count; i++)
        values[i] = -(double)view->clusters->sequences->items[i].count;
    view->before = ga_sorted_values(values, count);
    for (int i = 0; i < count; i++)
        values[i] = -(double)view->clusters->members[i].reads;
    view->after = ga_sorted_values(values, count);
    free(values);
    return view->before && view->after;
}

void ga_add_cluster_page(const struct ga_clusters *clusters, struct ga_cluster_rule rule,
                         struct ga_page *page) {
    const struct ga_sequences *sequences = clusters->sequences;
    int64_t reads = ga_count_reads(sequences);
    struct view view = {.clusters = clusters, .rule = rule, .reads = (double)reads};
    page->title = "Sequence clusters";
    ga_buffer_print(&page->subject, "%s of %s, with %s, clustered at up to %s",
                    ga_counted(sequences->count, "sequence").text,
                    ga_counted(sequences->length, "column").text, ga_counted(reads, "read").text,
                    ga_counted(rule.threshold, "difference").text);
    ga_html_fact(&page->provenance, "Rule", "%s, threshold %d", ga_rule_names[rule.name],
                 rule.threshold);
    if (sort_counts(&view)) {
        print_verdict(&view, &page->verdicts);
        add_abundances(&view, page);
        add_largest(&view, page);
        add_distances(&view, page);
    } else {
        page->sections.failed = true;
    }
    free(view.before);
    free(view.after);
}
