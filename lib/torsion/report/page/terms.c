#include "lib/torsion/report/page/terms.h"

#include "lib/io/html/html.h"

enum { MOST_NAMED = 4 };

/* `gene` is negative for a term of the base that was not fitted. */
static void print_amplitude(const struct ga_review *review, int gene, double value,
                            struct ga_buffer *out) {
    double error = gene < 0 ? NAN : ga_amplitude_error(review, gene);
    ga_buffer_print(out, "<td>%s <small>", ga_fixed(value, 3).text);
    if (gene < 0)
        ga_buffer_print(out, review->model->keeps_unfitted ? "kept" : "dropped");
    else if (review->problem->declared[gene].slot == GA_FIXED)
        ga_buffer_print(out, "fixed");
    else if (isinf(error))
        ga_buffer_print(out, "± ∞");
    else if (!isnan(error))
        ga_buffer_print(out, "± %s", ga_fixed(error, error < 10 ? 3 : 0).text);
    else if (value == 0 && review->problem->goal.max_terms > 0)
        ga_buffer_print(out, "dropped");
    ga_buffer_print(out, "</small></td>");
}

static void print_height_and_phase(const struct ga_series *series, int n, struct ga_buffer *out) {
    struct ga_amber_term term = ga_series_term(series, n);
    ga_buffer_print(out, "<td>%s, %.0f°</td>", ga_fixed(term.height, 2).text, term.phase);
}

static bool is_tied(const struct ga_torsion_model *model, int type, int other, int n) {
    int gene = model->types[type].genes[n];
    return other != type && gene >= 0 && model->types[other].genes[n] == gene;
}

static bool is_tied_to_any(const struct ga_torsion_model *model, int type, int n) {
    for (int other = 0; other < model->type_count; other++)
        if (is_tied(model, type, other, n))
            return true;
    return false;
}

static void print_ties(const struct ga_torsion_model *model, int type, struct ga_buffer *out) {
    int count = 0;
    for (int other = 0; other < model->type_count; other++) {
        bool tied = false;
        for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++)
            tied = tied || is_tied(model, type, other, n);
        if (tied && ++count <= MOST_NAMED) {
            char text[GA_TYPE_TEXT_SIZE];
            ga_torsion_type_text(&model->types[other], false, text);
            ga_buffer_print(out, count == 1 ? "<p class=\"note\">Tied to " : ", ");
            ga_html_text(out, text);
        }
    }
    if (count > MOST_NAMED)
        ga_buffer_print(out, " and %d more", count - MOST_NAMED);
    if (count > 0)
        ga_buffer_print(out, ".</p>\n");
}

static void print_row(const struct ga_review *review, int type, int n, struct ga_buffer *out) {
    const struct ga_torsion_model *model = review->model;
    const struct ga_series *series = &review->series[type];
    int gene = model->types[type].genes[n];
    ga_buffer_print(out, "<tr><th>%d%s</th>", n,
                    is_tied_to_any(model, type, n) ? " <small>tied</small>" : "");
    print_amplitude(review, gene, series->amplitudes[n][GA_COSINE], out);
    if (model->free_phases)
        print_amplitude(review, gene < 0 ? gene : model->genes + gene,
                        series->amplitudes[n][GA_SINE], out);
    print_height_and_phase(series, n, out);
    if (model->base && !model->free_phases)
        print_height_and_phase(&model->base[type].series, n, out);
    ga_buffer_print(out, "</tr>\n");
}

void ga_print_terms(const struct ga_review *review, int type, struct ga_buffer *out) {
    const struct ga_torsion_model *model = review->model;
    bool shows_base = model->base && !model->free_phases; /* there is no room for both */
    ga_buffer_print(out,
                    "<div class=\"scroll\"><table>\n<thead><tr><th><i>n</i></th>%s"
                    "<th>Height, phase</th>%s</tr></thead>\n",
                    model->free_phases ? "<th>Cosine</th><th>Sine</th>" : "<th>Amplitude</th>",
                    shows_base ? "<th>Base</th>" : "");
    for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++)
        if (model->types[type].genes[n] >= 0 ||
            ga_series_term(&review->series[type], n).height > 0 ||
            (shows_base && ga_series_term(&model->base[type].series, n).height > 0))
            print_row(review, type, n, out);
    ga_buffer_print(out, "</table></div>\n");
    print_ties(model, type, out);
}
