#include "lib/problems/torsion/model.h"

#include <stdio.h>
#include <stdlib.h>

#include "lib/base/words.h"
#include "lib/problems/problem.h"

void ga_torsion_model_free(struct ga_torsion_model *model) {
    for (int i = 0; i < model->dataset_count; i++) {
        free(model->datasets[i].angle_types);
        free(model->datasets[i].values);
    }
    free(model->datasets);
    free(model->types);
    *model = (struct ga_torsion_model){0};
}

void ga_torsion_type_text(const struct ga_torsion_type *type, bool padded,
                          char text[GA_TYPE_TEXT_SIZE]) {
    snprintf(text, GA_TYPE_TEXT_SIZE,
             padded ? "%-2.2s-%-2.2s-%-2.2s-%-2.2s" : "%.2s-%.2s-%.2s-%.2s", type->atoms[0],
             type->atoms[1], type->atoms[2], type->atoms[3]);
}

static bool is_atom_type(const char *text, size_t length) {
    for (size_t i = 0; i < length; i++)
        if (text[i] <= ' ' || text[i] > '~')
            return false;
    return length <= 2 && strspn(text, "0123456789") < length;
}

/* Splits on dashes, not by column: real files pad on either side of an atom type, or not at all. */
size_t ga_torsion_type_parse(struct ga_torsion_type *type, const char *text) {
    const char *at = text;
    memset(type->atoms, 0, sizeof type->atoms);
    for (int i = 0; i < 4; i++) {
        at += strspn(at, GA_BLANKS);
        size_t length = strcspn(at, "-" GA_BLANKS);
        if (!is_atom_type(at, length))
            return 0;
        memcpy(type->atoms[i], at, length);
        at += length;
        if (i < 3)
            at += strspn(at, GA_BLANKS);
        if ((*at == '-') != (i < 3))
            return 0;
        at += i < 3;
    }
    return (size_t)(at - text);
}

bool ga_torsion_types_alike(const struct ga_torsion_type *a, const struct ga_torsion_type *b) {
    bool forwards = true;
    bool backwards = true;
    for (int i = 0; i < 4; i++) {
        forwards = forwards && memcmp(a->atoms[i], b->atoms[i], 2) == 0;
        backwards = backwards && memcmp(a->atoms[i], b->atoms[3 - i], 2) == 0;
    }
    return forwards || backwards;
}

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

void ga_torsion_model_encode(const struct ga_torsion_model *model, struct ga_buffer *out) {
    ga_put_count(out, model->genes);
    ga_put_count(out, model->type_count);
    for (int i = 0; i < model->type_count; i++)
        encode_type(&model->types[i], out);
    ga_put_count(out, model->dataset_count);
    for (int i = 0; i < model->dataset_count; i++)
        encode_dataset(&model->datasets[i], out);
}

static void decode_type(struct ga_torsion_type *type, int genes, struct ga_fields *in) {
    for (int i = 0; i < 4; i++)
        ga_get_text(in, type->atoms[i], sizeof type->atoms[i]);
    for (int n = 0; n <= GA_HIGHEST_PERIODICITY; n++)
        type->genes[n] = -1;
    for (int terms = ga_get_count(in, 1, GA_HIGHEST_PERIODICITY); terms > 0; terms--) {
        int n = ga_get_count(in, 1, GA_HIGHEST_PERIODICITY);
        type->genes[n] = ga_get_count(in, 0, genes - 1);
    }
}

static bool decode_dataset(struct ga_dataset *dataset, int types, struct ga_fields *in) {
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
        dataset->angle_types[i] = ga_get_count(in, 0, types - 1);
    double *value = dataset->values;
    for (int row = 0; row < dataset->rows; row++) {
        for (int i = 0; i < width; i++) {
            double largest = i < dataset->angle_count ? GA_LARGEST_ANGLE : GA_LARGEST_ENERGY;
            *value++ = ga_get_real(in, -largest, largest);
        }
    }
    return !in->failed;
}

bool ga_torsion_model_decode(struct ga_torsion_model *model, struct ga_fields *in) {
    *model = (struct ga_torsion_model){.genes = ga_get_count(in, 1, GA_MOST_GENES)};
    for (int left = ga_get_count(in, 1, GA_MOST_TYPES); left > 0; left--) {
        struct ga_torsion_type *type =
            ga_array_push(&model->types, &model->type_count, sizeof *type);
        if (!type)
            return false;
        decode_type(type, model->genes, in);
    }
    for (int left = ga_get_count(in, 1, INT_MAX); left > 0; left--) {
        struct ga_dataset *dataset =
            ga_array_push(&model->datasets, &model->dataset_count, sizeof *dataset);
        if (!dataset || !decode_dataset(dataset, model->type_count, in))
            return false;
    }
    return true;
}
