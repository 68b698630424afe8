/* A model as the sections of problem.bin (see schemas/problem-bin.md). */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "lib/torsion/torsion.h"

/* --- Writing */

static void encode_class(const struct ga_torsion_class *torsion, struct ga_buffer *out) {
    for (int i = 0; i < 4; i++)
        ga_put_text(out, torsion->type.atoms[i]);
    ga_put_count(out, torsion->term_count);
    for (int t = 0; t < torsion->term_count; t++) {
        ga_put_count(out, torsion->terms[t].periodicity);
        ga_put_count(out, torsion->terms[t].genes[GA_COSINE]);
    }
}

static void encode_base(const struct ga_torsion_parameters *base, struct ga_buffer *out) {
    for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++)
        for (int h = 0; h < GA_HARMONICS; h++)
            ga_put_real(out, base->series.amplitudes[n][h]);
    ga_put_real(out, base->scee);
    ga_put_real(out, base->scnb);
}

static void encode_dataset(const struct ga_dataset *dataset, struct ga_buffer *out) {
    ga_put_text(out, dataset->name);
    ga_put_real(out, dataset->weight);
    ga_put_count(out, dataset->angle_count);
    ga_put_count(out, dataset->rows);
    for (int i = 0; i < dataset->angle_count; i++)
        ga_put_count(out, dataset->angle_classes[i]);
    for (int row = 0; row < dataset->rows; row++) {
        for (int i = 0; i < dataset->angle_count; i++)
            ga_put_real(out, ga_row_angles(dataset, row)[i]);
        ga_put_real(out, dataset->conformers[row].qm_energy);
        ga_put_real(out, dataset->conformers[row].mm_energy);
    }
}

static void encode_weights(const struct ga_dataset *dataset, struct ga_buffer *out) {
    ga_put_count(out, dataset->row_weights != NULL);
    for (int row = 0; dataset->row_weights && row < dataset->rows; row++)
        ga_put_real(out, dataset->row_weights[row]);
}

static bool has_options(const struct ga_torsion_model *model) {
    bool needed = model->free_phases || model->has_base;
    for (int i = 0; i < ga_fitted_datasets(model); i++)
        needed = needed || model->datasets[i].row_weights;
    return needed;
}

static void encode_options(const struct ga_torsion_model *model, struct ga_buffer *out) {
    ga_put_count(out, model->free_phases);
    ga_put_count(out, model->has_base ? 1 + model->keeps_unfitted : 0);
    for (int i = 0; model->has_base && i < model->class_count; i++)
        encode_base(&model->classes[i].base, out);
    for (int i = 0; i < ga_fitted_datasets(model); i++)
        encode_weights(&model->datasets[i], out);
}

static void encode_provenance(const struct ga_torsion_model *model, struct ga_buffer *out) {
    for (int i = 0; i < model->dataset_count; i++)
        ga_put_count(out, (int)model->datasets[i].protocol);
    ga_put_text(out, model->cautions.size > 0 ? model->cautions.data : "");
}

static void encode_details(const struct ga_torsion_model *model, struct ga_buffer *out) {
    ga_put_count(out, model->test_count);
    for (int i = ga_fitted_datasets(model); i < model->dataset_count; i++) {
        encode_dataset(&model->datasets[i], out);
        encode_weights(&model->datasets[i], out);
    }
    if (model->keeps_unfitted)
        encode_provenance(model, out);
}

static void encode_sources(const struct ga_torsion_model *model, struct ga_buffer *out) {
    ga_put_count(out, model->file_count);
    for (int i = 0; i < model->file_count; i++)
        ga_put_text(out, model->files[i]);
    for (int i = 0; i < model->dataset_count; i++) {
        for (int row = 0; row < model->datasets[i].rows; row++) {
            ga_put_count(out, model->datasets[i].conformers[row].file);
            ga_put_count(out, model->datasets[i].conformers[row].line);
        }
    }
}

void ga_torsion_encode(const struct ga_torsion_model *model, struct ga_compiled *compiled) {
    struct ga_buffer *out = &compiled->data;
    ga_put_count(out, ga_count_terms(model));
    ga_put_count(out, model->class_count);
    for (int i = 0; i < model->class_count; i++)
        encode_class(&model->classes[i], out);
    ga_put_count(out, ga_fitted_datasets(model));
    for (int i = 0; i < ga_fitted_datasets(model); i++)
        encode_dataset(&model->datasets[i], out);
    if (has_options(model))
        encode_options(model, ga_add_section(compiled, GA_OPTIONS_SECTION, GA_ESSENTIAL));
    if (model->test_count > 0 || model->keeps_unfitted)
        encode_details(model, ga_add_section(compiled, GA_DETAILS_SECTION, GA_INCIDENTAL));
    encode_sources(model, &compiled->sources);
}

/* --- Reading */

static bool decode_class(struct ga_torsion_model *model, struct ga_fields *in) {
    struct ga_torsion_type type = {0};
    for (int i = 0; i < 4; i++)
        ga_get_text(in, type.atoms[i], sizeof type.atoms[i]);
    struct ga_torsion_class torsion = ga_class_for_type(&type);
    in->failed = in->failed || ga_torsion_type_parse(&type, torsion.name) != strlen(torsion.name);
    for (int terms = ga_get_count(in, 1, GA_MOST_CLASS_TERMS); terms > 0; terms--) {
        int periodicity = ga_get_count(in, 1, GA_HIGHEST_PERIODICITY);
        ga_set_term(&torsion, periodicity, ga_get_count(in, 0, model->genes - 1));
    }
    return !in->failed && ga_add_class(model, &torsion);
}

static double get_within(struct ga_fields *in, double largest) {
    return ga_get_real(in, -largest, largest);
}

static bool decode_dataset(struct ga_torsion_model *model, struct ga_fields *in) {
    struct ga_dataset *dataset =
        ga_array_push(&model->datasets, &model->dataset_count, sizeof *dataset);
    if (!dataset)
        return false;
    ga_get_text(in, dataset->name, sizeof dataset->name);
    dataset->weight = ga_get_real(in, 0, GA_LARGEST_WEIGHT);
    dataset->angle_count = ga_get_count(in, 1, GA_MOST_ANGLES);
    dataset->rows = ga_get_count(in, 2, GA_MOST_CONFORMERS);
    if (!ga_fields_hold(in, ga_row(dataset->rows, dataset->angle_count + 2), sizeof(double)))
        return false;
    dataset->angle_classes = calloc((size_t)dataset->angle_count, sizeof(int));
    dataset->conformers = calloc((size_t)dataset->rows, sizeof *dataset->conformers);
    dataset->angles = calloc(ga_row(dataset->rows, dataset->angle_count), sizeof(double));
    if (!dataset->angle_classes || !dataset->conformers || !dataset->angles)
        return false;
    for (int i = 0; i < dataset->angle_count; i++)
        dataset->angle_classes[i] = ga_get_count(in, 0, model->class_count - 1);
    for (int row = 0; row < dataset->rows; row++) {
        for (int i = 0; i < dataset->angle_count; i++)
            ga_row_angles(dataset, row)[i] = get_within(in, GA_LARGEST_ANGLE);
        dataset->conformers[row].qm_energy = get_within(in, GA_LARGEST_ENERGY);
        dataset->conformers[row].mm_energy = get_within(in, GA_LARGEST_ENERGY);
    }
    return !in->failed;
}

static bool decode_weights(struct ga_dataset *dataset, struct ga_fields *in) {
    if (ga_get_count(in, 0, 1) == 0)
        return !in->failed;
    dataset->row_weights = calloc((size_t)dataset->rows, sizeof(double));
    if (!dataset->row_weights)
        return false;
    for (int row = 0; row < dataset->rows; row++)
        dataset->row_weights[row] = ga_get_real(in, 0, 1);
    in->failed = in->failed || ga_pair_weight(dataset->row_weights, dataset->rows) == 0;
    return !in->failed;
}

static void decode_base(struct ga_torsion_parameters *base, struct ga_fields *in) {
    for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++)
        for (int h = 0; h < GA_HARMONICS; h++)
            base->series.amplitudes[n][h] = get_within(in, GA_LARGEST_AMPLITUDE);
    base->scee = ga_get_real(in, 0, GA_LARGEST_ENERGY);
    base->scnb = ga_get_real(in, 0, GA_LARGEST_ENERGY);
}

static bool decode_options(struct ga_torsion_model *model, struct ga_fields *in) {
    if (ga_get_count(in, 0, model->genes <= GA_MOST_GENES / 2) == 1)
        ga_add_sine_columns(model);
    int base = ga_get_count(in, 0, 2);
    model->has_base = base > 0;
    model->keeps_unfitted = base == 2;
    for (int i = 0; model->has_base && i < model->class_count; i++)
        decode_base(&model->classes[i].base, in);
    for (int i = 0; i < model->dataset_count; i++)
        if (!decode_weights(&model->datasets[i], in))
            return false;
    return true;
}

bool ga_torsion_decode(struct ga_torsion_model *model, struct ga_sections *sections) {
    struct ga_fields *in = &sections->in;
    *model = (struct ga_torsion_model){.genes = ga_get_count(in, 1, GA_MOST_GENES)};
    for (int left = ga_get_count(in, 1, GA_MOST_CLASSES); left > 0; left--)
        if (!decode_class(model, in))
            return false;
    for (int left = ga_get_count(in, 1, INT_MAX); left > 0; left--)
        if (!decode_dataset(model, in))
            return false;
    return !ga_enter_section(sections, GA_OPTIONS_SECTION) || decode_options(model, in);
}

static bool decode_provenance(struct ga_torsion_model *model, struct ga_fields *in) {
    for (int i = 0; i < model->dataset_count; i++)
        model->datasets[i].protocol = (enum ga_protocol)ga_get_count(in, 0, GA_SUPPLIED_WITH_NONE);
    size_t length = ga_get_u32(in);
    if (!ga_fields_hold(in, length, 1))
        return false;
    for (; length > 0; length--, in->left--) {
        unsigned char byte = *in->next++;
        in->failed = in->failed || (byte != '\n' && (byte < ' ' || length == 1));
        ga_buffer_add(&model->cautions, &byte, 1);
    }
    return !in->failed && !model->cautions.failed;
}

bool ga_torsion_decode_details(struct ga_torsion_model *model, struct ga_fields *in) {
    for (int tests = ga_get_count(in, 0, INT_MAX); model->test_count < tests; model->test_count++)
        if (!decode_dataset(model, in) ||
            !decode_weights(&model->datasets[model->dataset_count - 1], in))
            return false;
    return !in->failed && (!model->keeps_unfitted || decode_provenance(model, in));
}

bool ga_torsion_decode_sources(struct ga_torsion_model *model, struct ga_fields *in) {
    for (int left = ga_get_count(in, 1, INT_MAX); left > 0; left--) {
        char name[PATH_MAX];
        ga_get_line(in, name, sizeof name);
        if (in->failed || ga_torsion_add_file(model, name) < 0)
            return false;
    }
    for (int i = 0; i < model->dataset_count; i++) {
        for (int row = 0; row < model->datasets[i].rows; row++) {
            model->datasets[i].conformers[row].file = ga_get_count(in, 0, model->file_count - 1);
            model->datasets[i].conformers[row].line = ga_get_count(in, 0, INT_MAX);
        }
    }
    return !in->failed;
}
