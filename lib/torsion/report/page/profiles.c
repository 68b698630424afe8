#include <stdlib.h>

#include "lib/io/html/html.h"
#include "lib/torsion/report/page/sections.h"
#include "lib/torsion/report/page/terms.h"
#include "lib/torsion/torsion.h"

enum { UNFOLDED = 12, MOST_SHOWN = 240, BINS = 72, POINTS = 145 };

/* How often the fit saw a type near each angle from -180 to 180 degrees. Scans stop at round
 * angles, so those are the middles of the bins. */
struct sampling {
    int64_t counts[BINS + 1];
};

static void count_angles(const struct ga_dataset *dataset, struct sampling *by_type) {
    for (int row = 0; row < dataset->rows; row++) {
        if (ga_row_weight(dataset->row_weights, row) == 0)
            continue;
        const double *angles = ga_conformer(dataset, row);
        for (int i = 0; i < dataset->angle_count; i++) {
            int bin = (int)((angles[i] + 180 + GA_LARGEST_ANGLE) * (double)BINS / 360 + 0.5) % BINS;
            by_type[dataset->angle_types[i]].counts[bin]++;
            by_type[dataset->angle_types[i]].counts[BINS] += bin == 0;
        }
    }
}

/* Twice the mean square difference between the fitted profile and the base's. */
static double change_of(const struct ga_review *review, int type) {
    const struct ga_series none = {0};
    const struct ga_series *base = review->model->base ? &review->model->base[type].series : &none;
    double sum = 0;
    for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++) {
        double cosine =
            review->series[type].amplitudes[n][GA_COSINE] - base->amplitudes[n][GA_COSINE];
        double sine = review->series[type].amplitudes[n][GA_SINE] - base->amplitudes[n][GA_SINE];
        sum += cosine * cosine + sine * sine;
    }
    return sum;
}

static void print_profile(const struct ga_review *review, int type, const struct sampling *sampling,
                          struct ga_buffer *out) {
    const struct ga_torsion_parameters *base = review->model->base;
    double angles[POINTS];
    double before[POINTS];
    double after[POINTS];
    struct ga_range range = GA_EMPTY_RANGE;
    for (int i = 0; i < POINTS; i++) {
        angles[i] = -180 + 360.0 * i / (POINTS - 1);
        before[i] = base ? ga_series_energy(&base[type].series, angles[i]) : 0;
        after[i] = ga_series_energy(&review->series[type], angles[i]);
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
    if (base)
        ga_plot_line(&plot, "before", angles, before, POINTS);
    ga_plot_line(&plot, "after", angles, after, POINTS);
    ga_plot_end(&plot);
}

static void print_figures(const struct ga_review *review, const struct sampling *by_type,
                          const struct ga_row_value *types, int count, struct ga_buffer *out) {
    ga_buffer_print(out, "<div class=\"panels\">\n");
    for (int i = 0; i < count; i++) {
        int type = types[i].row;
        char text[GA_TYPE_TEXT_SIZE];
        ga_torsion_type_text(&review->model->types[type], false, text);
        ga_buffer_print(out, "<figure><figcaption>");
        ga_html_text(out, text);
        ga_buffer_print(out, "</figcaption>\n");
        print_profile(review, type, &by_type[type], out);
        ga_print_terms(review, type, out);
        ga_buffer_print(out, "</figure>\n");
    }
    ga_buffer_print(out, "</div>\n");
}

static void print_introduction(const struct ga_torsion_model *model, struct ga_buffer *out) {
    ga_buffer_print(out,
                    "<p>Each profile is one dihedral's energy, less its mean; where no angle was "
                    "sampled, it is a guess. Amplitudes multiply cos&nbsp;<i>nφ</i>%s and are in "
                    "%s, ± one standard error; ±&nbsp;∞ marks one that the data leave "
                    "undetermined. Height and phase are as in %s.</p>\n",
                    model->free_phases ? " and sin&nbsp;<i>nφ</i>," : "", GA_ENERGY_UNIT,
                    GA_FRCMOD_FILE);
    if (model->type_count > UNFOLDED)
        ga_buffer_print(out, "<p class=\"note\">Types that the fit changed most come first.");
    if (model->type_count > MOST_SHOWN)
        ga_buffer_print(out, " Only %d of the %s are shown; %s has all.", MOST_SHOWN,
                        ga_grouped(model->type_count).text, GA_FRCMOD_FILE);
    ga_buffer_print(out, "%s<p class=\"key\">", model->type_count > UNFOLDED ? "</p>\n" : "");
    ga_plot_key(out, "line after", "fitted");
    if (model->base)
        ga_plot_key(out, "line before", ga_before_label(model));
    ga_plot_key(out, "strip", "angles sampled, in bins of 5°");
    ga_buffer_print(out, "</p>\n");
}

void ga_add_profiles(const struct ga_review *review, struct ga_page *page) {
    const struct ga_torsion_model *model = review->model;
    struct ga_buffer *out = ga_page_section(page, "torsions", "Torsions and amplitudes");
    int count = model->type_count;
    struct sampling *by_type = calloc((size_t)count, sizeof *by_type);
    struct ga_row_value *types = calloc(2 * (size_t)count, sizeof *types);
    if (by_type && types) {
        for (int i = 0; i < ga_fitted_datasets(model); i++)
            if (model->datasets[i].weight > 0)
                count_angles(&model->datasets[i], by_type);
        for (int type = 0; type < count; type++)
            types[type] = (struct ga_row_value){-change_of(review, type), type};
        if (count > UNFOLDED)
            ga_sort_values(types, types + count, count);
        print_introduction(model, out);
        print_figures(review, by_type, types, ga_min(count, UNFOLDED), out);
        int folded = ga_min(count, MOST_SHOWN) - UNFOLDED;
        if (folded > 0) {
            ga_buffer_print(out, "<details><summary>%s</summary>\n",
                            ga_counted(folded, "more type").text);
            print_figures(review, by_type, types + UNFOLDED, folded, out);
            ga_buffer_print(out, "</details>\n");
        }
    }
    ga_buffer_print(out, "</section>\n");
    out->failed = out->failed || !by_type || !types;
    free(by_type);
    free(types);
}
