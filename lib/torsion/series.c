#include "lib/torsion/series.h"

#include <math.h>
#include <stdlib.h>

#include "lib/base/maths.h"

struct ga_series *ga_base_series(const struct ga_torsion_model *model) {
    struct ga_series *series = calloc((size_t)model->type_count, sizeof *series);
    for (int type = 0; series && type < model->type_count; type++)
        series[type] = model->base[type].series;
    return series;
}

struct ga_series ga_kept_series(const struct ga_torsion_model *model, int type) {
    struct ga_series kept = {0};
    for (int n = 1; model->keeps_unfitted && n <= GA_HIGHEST_PERIODICITY; n++) {
        if (model->types[type].genes[n] < 0) {
            kept.amplitudes[n][GA_COSINE] = model->base[type].series.amplitudes[n][GA_COSINE];
            kept.amplitudes[n][GA_SINE] = model->base[type].series.amplitudes[n][GA_SINE];
        }
    }
    return kept;
}

struct ga_series ga_fitted_series(const struct ga_torsion_model *model, int type,
                                  const double *amplitudes) {
    struct ga_series series = ga_kept_series(model, type);
    for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++) {
        int gene = model->types[type].genes[n];
        if (gene >= 0) {
            series.amplitudes[n][GA_COSINE] = amplitudes[gene];
            series.amplitudes[n][GA_SINE] =
                model->free_phases ? amplitudes[model->genes + gene] : 0;
        }
    }
    return series;
}

void ga_series_residuals(const struct ga_torsion_model *model, const struct ga_dataset *dataset,
                         const struct ga_series *series, double *residuals) {
    ga_conformer_targets(dataset, residuals);
    for (int i = 0; series && i < dataset->angle_count; i++) {
        int type = dataset->angle_types[i];
        struct ga_series added = ga_kept_series(model, type);
        for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++) {
            added.amplitudes[n][GA_COSINE] =
                series[type].amplitudes[n][GA_COSINE] - added.amplitudes[n][GA_COSINE];
            added.amplitudes[n][GA_SINE] =
                series[type].amplitudes[n][GA_SINE] - added.amplitudes[n][GA_SINE];
        }
        for (int row = 0; row < dataset->rows; row++)
            residuals[row] -= ga_series_energy(&added, ga_conformer(dataset, row)[i]);
    }
}
