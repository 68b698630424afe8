/* The section "Torsions and amplitudes": the profile and the terms of each class. */
#include <stdlib.h>

#include "lib/engine/run/run.h"
#include "lib/torsion/report/internal.h"

/* --- The table of terms */

enum { MOST_NAMED = 4 };

/* `term` is NULL for one of the base that was not fitted. */
static void print_amplitude(const struct ga_review *review, const struct ga_fitted_term *term,
                            int column, double value, struct ga_buffer *out) {
    double error = term ? ga_amplitude_error(review, term->genes[column]) : NAN;
    ga_buffer_print(out, "<td>%s <small>", ga_fixed(value, 3).text);
    if (!review->amplitudes)
        ga_buffer_print(out, "kept");
    else if (!term)
        ga_buffer_print(out, review->model->keeps_unfitted ? "kept" : "dropped");
    else if (review->problem->declared[term->genes[column]].slot == GA_FIXED)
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

static bool is_tied(const struct ga_torsion_class *torsion, const struct ga_torsion_class *other,
                    int n) {
    const struct ga_fitted_term *a = ga_find_term(torsion, n), *b = ga_find_term(other, n);
    return other != torsion && a && b && a->genes[GA_COSINE] == b->genes[GA_COSINE];
}

static bool is_tied_to_any(const struct ga_torsion_model *model,
                           const struct ga_torsion_class *torsion, int n) {
    for (int i = 0; i < model->class_count; i++)
        if (is_tied(torsion, &model->classes[i], n))
            return true;
    return false;
}

static void print_ties(const struct ga_torsion_model *model, const struct ga_torsion_class *torsion,
                       struct ga_buffer *out) {
    int count = 0;
    for (int i = 0; i < model->class_count; i++) {
        const struct ga_torsion_class *other = &model->classes[i];
        bool tied = false;
        for (int t = 0; t < torsion->term_count; t++)
            tied = tied || is_tied(torsion, other, torsion->terms[t].periodicity);
        if (tied && ++count <= MOST_NAMED) {
            ga_buffer_print(out, count == 1 ? "<p class=\"note\">Tied to " : ", ");
            ga_html_text(out, other->name);
        }
    }
    if (count > MOST_NAMED)
        ga_buffer_print(out, " and %d more", count - MOST_NAMED);
    if (count > 0)
        ga_buffer_print(out, ".</p>\n");
}

static void print_row(const struct ga_review *review, int index, int n, struct ga_buffer *out) {
    const struct ga_torsion_model *model = review->model;
    const struct ga_torsion_class *torsion = &model->classes[index];
    const struct ga_series *series = &review->series[index];
    ga_buffer_print(out, "<tr><th>%d%s</th>", n,
                    is_tied_to_any(model, torsion, n) ? " <small>tied</small>" : "");
    for (int c = 0; c < (model->free_phases ? 2 : 1); c++)
        print_amplitude(review, ga_find_term(torsion, n), c, series->amplitudes[n][c], out);
    print_height_and_phase(series, n, out);
    if (model->has_base && !model->free_phases)
        print_height_and_phase(&torsion->base.series, n, out);
    ga_buffer_print(out, "</tr>\n");
}

static void print_terms(const struct ga_review *review, int index, struct ga_buffer *out) {
    const struct ga_torsion_model *model = review->model;
    bool shows_base = model->has_base && !model->free_phases; /* there is no room for both */
    ga_buffer_print(out,
                    "<div class=\"scroll\"><table>\n<thead><tr><th><i>n</i></th>%s"
                    "<th>Height, phase</th>%s</tr></thead>\n",
                    model->free_phases ? "<th>Cosine</th><th>Sine</th>" : "<th>Amplitude</th>",
                    shows_base ? "<th>Base</th>" : "");
    const struct ga_torsion_class *torsion = &model->classes[index];
    struct ga_periodicities shown = ga_class_periodicities(torsion, &review->series[index]);
    if (shows_base)
        ga_add_periodicities_of(&shown, &torsion->base.series);
    for (int i = 0; i < shown.count; i++)
        print_row(review, index, shown.items[i], out);
    ga_buffer_print(out, "</table></div>\n");
    print_ties(model, torsion, out);
}

/* --- The profiles */

enum { UNFOLDED = 12, MOST_SHOWN = 240, BINS = 72, POINTS = 145 };

/* How often the fit saw a class near each angle from -180 to 180 degrees. Scans stop at round
 * angles, so those are the middles of the bins. */
struct sampling {
    int64_t counts[BINS + 1];
};

static void count_angles(const struct ga_dataset *dataset, struct sampling *by_class) {
    for (int row = 0; row < dataset->rows; row++) {
        if (ga_row_weight(dataset->row_weights, row) == 0)
            continue;
        const double *angles = ga_row_angles(dataset, row);
        for (int i = 0; i < dataset->angle_count; i++) {
            int bin = (int)((angles[i] + 180 + GA_LARGEST_ANGLE) * (double)BINS / 360 + 0.5) % BINS;
            by_class[dataset->angle_classes[i]].counts[bin]++;
            by_class[dataset->angle_classes[i]].counts[BINS] += bin == 0;
        }
    }
}

/* Twice the mean square difference between the fitted profile and the base's. */
static double change_of(const struct ga_review *review, int index) {
    struct ga_series change =
        ga_series_difference(&review->series[index], &review->model->classes[index].base.series);
    return ga_series_squared_norm(&change);
}

static void print_profile(const struct ga_review *review, int index,
                          const struct sampling *sampling, struct ga_buffer *out) {
    const struct ga_series *base = &review->model->classes[index].base.series;
    double angles[POINTS];
    double before[POINTS];
    double after[POINTS];
    struct ga_range range = GA_EMPTY_RANGE;
    for (int i = 0; i < POINTS; i++) {
        angles[i] = -180 + 360.0 * i / (POINTS - 1);
        before[i] = ga_series_energy(base, angles[i]);
        after[i] = ga_series_energy(&review->series[index], angles[i]);
        ga_range_include(&range, before[i]);
        ga_range_include(&range, after[i]);
    }
    struct ga_plot plot = {.out = out,
                           .x = {"Dihedral angle (degrees)", {-180, 180}, .step = 60},
                           .y = {"Energy (" GA_ENERGY_UNIT ")", .range = ga_range_padded(range, 1)},
                           .height = 210,
                           .strip = 20};
    ga_plot_begin(&plot, "The torsion's energy by angle, and the angles sampled");
    ga_plot_strip(&plot, sampling->counts, BINS + 1);
    if (review->model->has_base)
        ga_plot_line(&plot, "before", angles, before, POINTS);
    ga_plot_line(&plot, "after", angles, after, POINTS);
    ga_plot_end(&plot);
}

static void print_figures(const struct ga_review *review, const struct sampling *by_class,
                          const struct ga_row_value *order, int count, struct ga_buffer *out) {
    ga_buffer_print(out, "<div class=\"panels\">\n");
    for (int i = 0; i < count; i++) {
        int index = order[i].row;
        ga_buffer_print(out, "<figure><figcaption>");
        ga_html_text(out, review->model->classes[index].name);
        ga_buffer_print(out, "</figcaption>\n");
        print_profile(review, index, &by_class[index], out);
        print_terms(review, index, out);
        ga_buffer_print(out, "</figure>\n");
    }
    ga_buffer_print(out, "</div>\n");
}

static void print_introduction(const struct ga_torsion_model *model, struct ga_buffer *out) {
    ga_buffer_print(out,
                    "<p>Each profile is one dihedral's energy, less its mean; where no angle was "
                    "sampled, it is a guess. Amplitudes multiply cos&nbsp;<i>nφ</i>%s and are in "
                    "%s, ± one standard error; ±&nbsp;∞ marks one that the data leave "
                    "undetermined. Height and phase are as AMBER has them.</p>\n",
                    model->free_phases ? " and sin&nbsp;<i>nφ</i>," : "", GA_ENERGY_UNIT);
    if (model->class_count > UNFOLDED)
        ga_buffer_print(out, "<p class=\"note\">Types that the fit changed most come first.");
    if (model->class_count > MOST_SHOWN)
        ga_buffer_print(out, " Only %d of the %s are shown; %s has all.", MOST_SHOWN,
                        ga_grouped(model->class_count).text, GA_SUMMARY_FILE);
    ga_buffer_print(out, "%s<p class=\"key\">", model->class_count > UNFOLDED ? "</p>\n" : "");
    ga_plot_key(out, "line after", "fitted");
    if (model->has_base)
        ga_plot_key(out, "line before", ga_before_label(model));
    ga_plot_key(out, "strip", "angles sampled, in bins of 5°");
    ga_buffer_print(out, "</p>\n");
}

void ga_add_profiles(const struct ga_review *review, struct ga_page *page) {
    const struct ga_torsion_model *model = review->model;
    struct ga_buffer *out = ga_page_section(page, "torsions", "Torsions and amplitudes");
    int count = model->class_count;
    struct sampling *by_class = calloc((size_t)count, sizeof *by_class);
    struct ga_row_value *order = calloc(2 * (size_t)count, sizeof *order);
    if (by_class && order) {
        for (int i = 0; i < ga_fitted_datasets(model); i++)
            if (model->datasets[i].weight > 0)
                count_angles(&model->datasets[i], by_class);
        for (int index = 0; index < count; index++)
            order[index] = (struct ga_row_value){-change_of(review, index), index};
        if (count > UNFOLDED)
            ga_sort_values(order, order + count, count);
        print_introduction(model, out);
        print_figures(review, by_class, order, ga_min(count, UNFOLDED), out);
        int folded = ga_min(count, MOST_SHOWN) - UNFOLDED;
        if (folded > 0) {
            ga_buffer_print(out, "<details><summary>%s</summary>\n",
                            ga_counted(folded, "more type").text);
            print_figures(review, by_class, order + UNFOLDED, folded, out);
            ga_buffer_print(out, "</details>\n");
        }
    }
    ga_buffer_print(out, "</section>\n");
    out->failed = out->failed || !by_class || !order;
    free(by_class);
    free(order);
}
