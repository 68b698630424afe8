#include "lib/torsion/encoding.h"

#include <stdlib.h>
#include <string.h>

static void encode_type(const struct ga_torsion_type *type, struct ga_buffer *out) {
    for (int i = 0; i < 4; i++)
        ga_put_text(out, type->atoms[i]);
    int terms = 0;
    for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++)
        terms += type->genes[n] >= 0;
    ga_put_count(out, terms);
    for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++) {
        if (type->genes[n] >= 0) {
            ga_put_count(out, n);
            ga_put_count(out, type->genes[n]);
        }
    }
}

static void encode_dataset(const struct ga_dataset *dataset, struct ga_buffer *out) {
    ga_put_text(out, dataset->name);
    ga_put_real(out, dataset->weight);
    ga_put_count(out, dataset->angle_count);
    ga_put_count(out, dataset->rows);
    for (int i = 0; i < dataset->angle_count; i++)
        ga_put_count(out, dataset->angle_types[i]);
    for (size_t i = 0; i < ga_row(dataset->rows, dataset->angle_count + 2); i++)
        ga_put_real(out, dataset->values[i]);
}

static void encode_weights(const struct ga_dataset *dataset, struct ga_buffer *out) {
    ga_put_count(out, dataset->row_weights != NULL);
    for (int row = 0; dataset->row_weights && row < dataset->rows; row++)
        ga_put_real(out, dataset->row_weights[row]);
}

static bool has_options(const struct ga_torsion_model *model) {
    bool needed = model->free_phases || model->base;
    for (int i = 0; i < ga_fitted_datasets(model); i++)
        needed = needed || model->datasets[i].row_weights;
    return needed;
}

static void encode_options(const struct ga_torsion_model *model, struct ga_buffer *out) {
    ga_put_count(out, model->free_phases);
    ga_put_count(out, model->base ? 1 + model->keeps_unfitted : 0);
    for (int i = 0; model->base && i < model->type_count; i++) {
        const struct ga_torsion_parameters *entry = &model->base[i];
        for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++) {
            ga_put_real(out, entry->series.amplitudes[n][GA_COSINE]);
            ga_put_real(out, entry->series.amplitudes[n][GA_SINE]);
        }
        ga_put_real(out, entry->scee);
        ga_put_real(out, entry->scnb);
    }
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
            ga_put_count(out, model->datasets[i].sources[row].file);
            ga_put_count(out, model->datasets[i].sources[row].line);
        }
    }
}

void ga_torsion_encode(const struct ga_torsion_model *model, struct ga_compiled *compiled) {
    struct ga_buffer *out = &compiled->data;
    ga_put_count(out, model->genes);
    ga_put_count(out, model->type_count);
    for (int i = 0; i < model->type_count; i++)
        encode_type(&model->types[i], out);
    ga_put_count(out, ga_fitted_datasets(model));
    for (int i = 0; i < ga_fitted_datasets(model); i++)
        encode_dataset(&model->datasets[i], out);
    if (has_options(model))
        encode_options(model, ga_add_section(compiled, GA_OPTIONS_SECTION, GA_ESSENTIAL));
    if (model->test_count > 0 || model->keeps_unfitted)
        encode_details(model, ga_add_section(compiled, GA_DETAILS_SECTION, GA_INCIDENTAL));
    encode_sources(model, &compiled->sources);
}

static void decode_type(struct ga_torsion_type *type, int genes, struct ga_fields *in) {
    for (int i = 0; i < 4; i++)
        ga_get_text(in, type->atoms[i], sizeof type->atoms[i]);
    char text[GA_TYPE_TEXT_SIZE];
    struct ga_torsion_type parsed;
    ga_torsion_type_text(type, false, text);
    in->failed = in->failed || ga_torsion_type_parse(&parsed, text) != strlen(text);
    for (int n = 0; n <= GA_HIGHEST_PERIODICITY; n++)
        type->genes[n] = -1;
    for (int terms = ga_get_count(in, 1, GA_HIGHEST_PERIODICITY); terms > 0; terms--) {
        int n = ga_get_count(in, 1, GA_HIGHEST_PERIODICITY);
        type->genes[n] = ga_get_count(in, 0, genes - 1);
    }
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
    int width = dataset->angle_count + 2;
    if (!ga_fields_hold(in, ga_row(dataset->rows, width), sizeof(double)))
        return false;
    dataset->angle_types = calloc((size_t)dataset->angle_count, sizeof(int));
    dataset->values = calloc(ga_row(dataset->rows, width), sizeof(double));
    if (!dataset->angle_types || !dataset->values)
        return false;
    for (int i = 0; i < dataset->angle_count; i++)
        dataset->angle_types[i] = ga_get_count(in, 0, model->type_count - 1);
    double *value = dataset->values;
    for (int row = 0; row < dataset->rows; row++) {
        for (int i = 0; i < width; i++) {
            double largest = i < dataset->angle_count ? GA_LARGEST_ANGLE : GA_LARGEST_ENERGY;
            *value++ = ga_get_real(in, -largest, largest);
        }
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

static bool decode_base(struct ga_torsion_model *model, struct ga_fields *in) {
    // NOLINTNEXTLINE(clang-analyzer-optin.portability.UnixAPI): there is at least one type
    model->base = calloc((size_t)model->type_count, sizeof *model->base);
    for (int i = 0; model->base && i < model->type_count; i++) {
        struct ga_torsion_parameters *entry = &model->base[i];
        for (int n = 1; n <= GA_HIGHEST_PERIODICITY; n++) {
            entry->series.amplitudes[n][GA_COSINE] =
                ga_get_real(in, -GA_LARGEST_AMPLITUDE, GA_LARGEST_AMPLITUDE);
            entry->series.amplitudes[n][GA_SINE] =
                ga_get_real(in, -GA_LARGEST_AMPLITUDE, GA_LARGEST_AMPLITUDE);
        }
        entry->scee = ga_get_real(in, 0, GA_LARGEST_ENERGY);
        entry->scnb = ga_get_real(in, 0, GA_LARGEST_ENERGY);
    }
    return model->base != NULL;
}

static bool decode_options(struct ga_torsion_model *model, struct ga_fields *in) {
    model->free_phases = ga_get_count(in, 0, model->genes <= GA_MOST_GENES / 2) == 1;
    int base = ga_get_count(in, 0, 2);
    model->keeps_unfitted = base == 2;
    bool ok = base == 0 || decode_base(model, in);
    for (int i = 0; ok && i < model->dataset_count; i++)
        ok = decode_weights(&model->datasets[i], in);
    return ok;
}

bool ga_torsion_decode(struct ga_torsion_model *model, struct ga_sections *sections) {
    struct ga_fields *in = &sections->in;
    *model = (struct ga_torsion_model){.genes = ga_get_count(in, 1, GA_MOST_GENES)};
    for (int left = ga_get_count(in, 1, GA_MOST_TYPES); left > 0; left--) {
        struct ga_torsion_type *type =
            ga_array_push(&model->types, &model->type_count, sizeof *type);
        if (!type)
            return false;
        decode_type(type, model->genes, in);
    }
    for (int left = ga_get_count(in, 1, INT_MAX); left > 0; left--)
        if (!decode_dataset(model, in))
            return false;
    return !ga_enter_section(sections, GA_OPTIONS_SECTION) || decode_options(model, in);
}

static bool decode_sources(struct ga_dataset *dataset, int files, struct ga_fields *in) {
    dataset->sources = calloc((size_t)dataset->rows, sizeof *dataset->sources);
    for (int row = 0; dataset->sources && row < dataset->rows; row++) {
        dataset->sources[row].file = ga_get_count(in, 0, files - 1);
        dataset->sources[row].line = ga_get_count(in, 0, INT_MAX);
    }
    return dataset->sources && !in->failed;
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
    for (int i = 0; i < model->dataset_count; i++)
        if (!decode_sources(&model->datasets[i], model->file_count, in))
            return false;
    return true;
}
