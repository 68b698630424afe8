#include "lib/torsion/series.h"

#include <math.h>
#include <stdlib.h>

#include "lib/base/maths.h"

struct ga_term ga_series_term(const struct ga_series *series, int n) {
    double x = series->cosine[n];
    double y = series->sine[n];
    double height = rint(sqrt(x * x + y * y) * 1e8) / 1e8;
    double millionths = height > 0 ? rint(ga_atan2(y, x) * GA_DEGREES_PER_RADIAN * 1e6) : 0;
    return (struct ga_term){height, (millionths < 0 ? millionths + 360e6 : millionths) / 1e6 + 0.0};
}

/* Exact at 0 and 180 degrees, so that such terms have no sine at all. */
void ga_series_add(struct ga_series *series, int n, struct ga_term term) {
    double half_turns = term.phase / 180;
    if (half_turns == rint(half_turns)) {
        series->cosine[n] += fmod(half_turns, 2) == 0 ? term.height : -term.height;
        return;
    }
    series->cosine[n] += term.height * ga_cos_degrees(term.phase);
    series->sine[n] += term.height * ga_sin_degrees(term.phase);
}

double ga_series_energy(const struct ga_series *series, double degrees) {
    double energy = 0;
    for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++) {
        if (series->cosine[n] != 0)
            energy += series->cosine[n] * ga_cos_degrees(n * degrees);
        if (series->sine[n] != 0)
            energy += series->sine[n] * ga_sin_degrees(n * degrees);
    }
    return energy;
}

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
            kept.cosine[n] = model->base[type].series.cosine[n];
            kept.sine[n] = model->base[type].series.sine[n];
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
            series.cosine[n] = amplitudes[gene];
            series.sine[n] = model->free_phases ? amplitudes[model->genes + gene] : 0;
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
            added.cosine[n] = series[type].cosine[n] - added.cosine[n];
            added.sine[n] = series[type].sine[n] - added.sine[n];
        }
        for (int row = 0; row < dataset->rows; row++)
            residuals[row] -= ga_series_energy(&added, ga_conformer(dataset, row)[i]);
    }
}
