#include "lib/torsion/report/review.h"

#include <stdlib.h>

#include "lib/torsion/torsion.h"

/* Leaves the residuals, less their median, in `residuals`. NAN if out of memory. */
static double score_dataset(const struct ga_torsion_model *model, const struct ga_dataset *dataset,
                            const struct ga_series *series, double *residuals) {
    ga_series_residuals(model, dataset, series, residuals);
    double score = ga_mean_pair_error(residuals, dataset->row_weights, dataset->rows);
    double median = ga_median(residuals, dataset->row_weights, dataset->rows);
    for (int row = 0; row < dataset->rows; row++)
        residuals[row] -= median;
    return isnan(median) ? NAN : dataset->weight * score;
}

static bool review_dataset(const struct ga_review *review, const struct ga_series *base,
                           int index) {
    const struct ga_torsion_model *model = review->model;
    const struct ga_dataset *dataset = &model->datasets[index];
    struct ga_dataset_review *own = &review->datasets[index];
    own->before = calloc((size_t)dataset->rows, sizeof(double));
    own->after = calloc((size_t)dataset->rows, sizeof(double));
    if (!own->before || !own->after)
        return false;
    struct ga_scores *scores = &own->scores;
    scores->no_torsions = score_dataset(model, dataset, NULL, own->before);
    scores->base = base ? score_dataset(model, dataset, base, own->before) : NAN;
    scores->fitted = score_dataset(model, dataset, review->series, own->after);
    return !isnan(scores->no_torsions + scores->fitted + (base ? scores->base : 0));
}

static void add_known(double *total, double part) {
    if (!isnan(part))
        *total = isnan(*total) ? part : *total + part;
}

static void add_scores(struct ga_scores *total, const struct ga_scores *part) {
    add_known(&total->no_torsions, part->no_torsions);
    add_known(&total->base, part->base);
    add_known(&total->fitted, part->fitted);
    add_known(&total->held_out, part->held_out);
    add_known(&total->left_out, part->left_out);
}

static bool review_datasets(struct ga_review *review, const struct ga_validation *validation) {
    const struct ga_torsion_model *model = review->model;
    struct ga_series *base = model->base ? ga_base_series(model) : NULL;
    bool ok = base || !model->base;
    for (int i = 0; ok && i < model->dataset_count; i++) {
        bool fitted = i < ga_fitted_datasets(model);
        bool validated = fitted && validation && validation->set_count > 0;
        struct ga_scores *scores = &review->datasets[i].scores;
        scores->held_out = validated ? validation->sets[i].held_out : NAN;
        scores->left_out = validated ? validation->sets[i].left_out : NAN;
        ok = review_dataset(review, base, i);
        add_scores(fitted ? &review->total : &review->test, scores);
    }
    free(base);
    return ok;
}

static bool begin(struct ga_review *review, const struct ga_problem *problem) {
    const struct ga_torsion_model *model = ga_torsion_model_of(problem);
    const struct ga_scores unknown = {NAN, NAN, NAN, NAN, NAN};
    *review = (struct ga_review){
        .problem = problem,
        .model = model,
        .series = calloc((size_t)model->type_count, sizeof *review->series),
        .datasets = calloc((size_t)model->dataset_count, sizeof *review->datasets),
        .total = unknown,
        .test = unknown,
    };
    return review->series && review->datasets;
}

bool ga_review_genes(struct ga_review *review, const struct ga_problem *problem,
                     const double *genes, const struct ga_validation *validation) {
    if (!begin(review, problem))
        return false;
    review->amplitudes = calloc((size_t)problem->declared_genes, sizeof *review->amplitudes);
    if (!review->amplitudes)
        return false;
    for (int g = 0; g < problem->declared_genes; g++)
        review->amplitudes[g] = ga_declared_value(problem, genes, g);
    for (int type = 0; type < review->model->type_count; type++) {
        struct ga_series exact = ga_fitted_series(review->model, type, review->amplitudes);
        for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++)
            ga_series_add(&review->series[type], n, ga_series_term(&exact, n));
    }
    return review_datasets(review, validation) &&
           ga_precision_estimate(&review->precision, &problem->fit, genes, validation);
}

bool ga_review_series(struct ga_review *review, const struct ga_problem *problem,
                      const struct ga_series *series) {
    if (!begin(review, problem))
        return false;
    memcpy(review->series, series, (size_t)review->model->type_count * sizeof *series);
    return review_datasets(review, NULL);
}

void ga_review_free(struct ga_review *review) {
    for (int i = 0; review->datasets && i < review->model->dataset_count; i++) {
        free(review->datasets[i].before);
        free(review->datasets[i].after);
    }
    free(review->datasets);
    free(review->series);
    free(review->amplitudes);
    ga_precision_free(&review->precision);
    *review = (struct ga_review){0};
}

double ga_amplitude_error(const struct ga_review *review, int declared) {
    int slot = review->problem->declared[declared].slot;
    return review->amplitudes && slot != GA_FIXED ? review->precision.genes[slot].error : NAN;
}

double ga_score_before(const struct ga_scores *scores) {
    return isnan(scores->base) ? scores->no_torsions : scores->base;
}

bool ga_is_worse_error(double error, double before) {
    return error > 1.05 * before && error > before + 0.1;
}

bool ga_is_far_above(double unseen, double fitted) {
    return unseen > 2 * fitted && unseen > fitted + 0.3;
}
