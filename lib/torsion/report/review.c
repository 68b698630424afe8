/* The scores and residuals of one set of parameters. */
#include <stdlib.h>
#include <string.h>

#include "lib/io/paths.h"
#include "lib/torsion/relaxed/relaxed.h"
#include "lib/torsion/report/internal.h"

/* kcal/mol. A mistyped E_QM must not shift every other conformer of its dataset. */
static const double wild_residual = 20;

/* Takes the median off the residuals. NAN if out of memory. */
static double score_and_centre(const struct ga_dataset *dataset, double *residuals) {
    double score = ga_mean_pair_error(residuals, dataset->row_weights, dataset->rows);
    double median = ga_median(residuals, dataset->row_weights, dataset->rows);
    for (int row = 0; row < dataset->rows; row++)
        residuals[row] -= median;
    return isnan(median) ? NAN : dataset->weight * score;
}

static double lowest_qm_energy(const struct ga_dataset *dataset, const double *residuals) {
    double lowest = INFINITY;
    double lowest_tame = INFINITY;
    for (int row = 0; row < dataset->rows; row++) {
        if (ga_row_weight(dataset->row_weights, row) == 0)
            continue;
        lowest = fmin(lowest, dataset->conformers[row].qm_energy);
        if (fabs(residuals[row]) <= wild_residual)
            lowest_tame = fmin(lowest_tame, dataset->conformers[row].qm_energy);
    }
    return isinf(lowest_tame) ? lowest : lowest_tame;
}

/* Each gives the score, or NAN if out of memory. NULL series are the base's. */

static double score_as_given(const struct ga_review *review, const struct ga_dataset *dataset,
                             const struct ga_series *series, double *residuals) {
    if (series)
        ga_series_residuals(review->model, dataset, series, residuals);
    else
        ga_base_residuals(review->model, dataset, residuals);
    return score_and_centre(dataset, residuals);
}

static double score_relaxed(const struct ga_review *review, const struct ga_dataset *dataset,
                            const struct ga_series *series, double **residuals, double **rmsds,
                            int *failures) {
    struct ga_relaxed_rows rows;
    struct ga_error ignored;
    bool ok = ga_relax_dataset(&rows, review->model, dataset, NULL, series, &ignored);
    free(*residuals);
    free(*rmsds);
    *residuals = rows.residuals;
    *rmsds = rows.rmsds;
    *failures = rows.failures;
    return ok ? score_and_centre(dataset, *residuals) : NAN;
}

/* `kept` are the series without the fitted terms, and `series` those that are judged. */
static bool review_dataset(const struct ga_review *review, int index, const struct ga_series *kept,
                           const struct ga_series *series) {
    const struct ga_torsion_model *model = review->model;
    const struct ga_dataset *dataset = &model->datasets[index];
    struct ga_dataset_review *own = &review->datasets[index];
    struct ga_scores *scores = &own->scores;
    own->before = calloc((size_t)dataset->rows, sizeof(double));
    own->after = calloc((size_t)dataset->rows, sizeof(double));
    if (!own->before || !own->after)
        return false;
    if (dataset->geometries.relaxes) {
        scores->no_torsions =
            score_relaxed(review, dataset, kept, &own->before, &own->rmsd_before, &own->failures);
        scores->base =
            score_relaxed(review, dataset, NULL, &own->before, &own->rmsd_before, &own->failures);
        scores->fitted =
            score_relaxed(review, dataset, series, &own->after, &own->rmsd_after, &own->failures);
    } else {
        ga_dataset_targets(dataset, own->before);
        scores->no_torsions = score_and_centre(dataset, own->before);
        scores->base = model->has_base ? score_as_given(review, dataset, NULL, own->before) : NAN;
        scores->fitted = score_as_given(review, dataset, series, own->after);
        own->strain = series ? ga_strain_of(model, dataset, series) : 0;
    }
    if (isnan(scores->no_torsions + scores->fitted + (model->has_base ? scores->base : 0) +
              own->strain))
        return false;
    own->lowest_qm_energy = lowest_qm_energy(dataset, own->after);
    return true;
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

static bool review_datasets(struct ga_review *review, const struct ga_series *series,
                            const struct ga_validation *validation) {
    const struct ga_torsion_model *model = review->model;
    struct ga_series *kept = calloc((size_t)model->class_count, sizeof *kept);
    bool ok = kept != NULL;
    for (int i = 0; ok && i < model->class_count; i++)
        kept[i] = ga_kept_series(model, &model->classes[i]);
    for (int i = 0; ok && i < model->dataset_count; i++) {
        bool fitted = i < ga_fitted_datasets(model);
        bool validated = fitted && validation && validation->set_count > 0;
        struct ga_scores *scores = &review->datasets[i].scores;
        scores->held_out = validated ? validation->sets[i].held_out : NAN;
        scores->left_out = validated ? validation->sets[i].left_out : NAN;
        ok = review_dataset(review, i, kept, series);
        add_scores(fitted ? &review->total : &review->test, scores);
    }
    free(kept);
    return ok;
}

/* Takes the series over; they are NULL if memory ran out. */
static bool begin(struct ga_review *review, const struct ga_problem *problem,
                  struct ga_series *series) {
    const struct ga_torsion_model *model = ga_torsion_model_of(problem);
    const struct ga_scores unknown = {NAN, NAN, NAN, NAN, NAN};
    *review = (struct ga_review){
        .problem = problem,
        .model = model,
        .series = series,
        .datasets = calloc((size_t)model->dataset_count, sizeof *review->datasets),
        .total = unknown,
        .test = unknown,
    };
    return review->series && review->datasets;
}

bool ga_review_genes(struct ga_review *review, const struct ga_problem *problem,
                     const double *genes, const struct ga_validation *validation) {
    if (!begin(review, problem, ga_written_series(problem, genes)))
        return false;
    review->amplitudes = calloc((size_t)problem->declared_genes, sizeof *review->amplitudes);
    if (!review->amplitudes)
        return false;
    for (int g = 0; g < problem->declared_genes; g++)
        review->amplitudes[g] = ga_declared_value(problem, genes, g);
    review->tangent = *problem;
    review->problem = &review->tangent;
    double drift = 0;
    return ga_fit_at(&review->tangent.fit, problem, genes, &drift) &&
           review_datasets(review, review->series, validation) &&
           ga_precision_estimate(&review->precision, &review->tangent.fit, genes, validation);
}

bool ga_review_series(struct ga_review *review, const struct ga_problem *problem,
                      const struct ga_series *series) {
    size_t count = (size_t)ga_torsion_model_of(problem)->class_count;
    if (!begin(review, problem, calloc(count, sizeof *series)))
        return false;
    for (size_t i = 0; i < count; i++)
        review->series[i] = series ? series[i] : review->model->classes[i].base.series;
    return review_datasets(review, series, NULL);
}

void ga_review_free(struct ga_review *review) {
    for (int i = 0; review->datasets && i < review->model->dataset_count; i++) {
        free(review->datasets[i].before);
        free(review->datasets[i].after);
        free(review->datasets[i].rmsd_before);
        free(review->datasets[i].rmsd_after);
    }
    free(review->datasets);
    free(review->series);
    free(review->amplitudes);
    ga_precision_free(&review->precision);
    ga_fit_copy_free(&review->tangent.fit);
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

const char *ga_before_label(const struct ga_torsion_model *model) {
    return model->has_base ? "base force field" : "without these torsions";
}

const char *ga_portable_file_name(const struct ga_torsion_model *model, int file) {
    const char *name = model->files[file];
    return *name == '/' ? ga_base_name(name) : name;
}
