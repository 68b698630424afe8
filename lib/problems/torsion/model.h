/* A torsion fit's data: types whose amplitudes are genes, and datasets of conformers. */
#ifndef GA_TORSION_MODEL_H
#define GA_TORSION_MODEL_H

#include "lib/files/binary.h"

enum {
    GA_HIGHEST_PERIODICITY = 9,
    GA_MOST_TYPES = 1 << 16,
    GA_MOST_ANGLES = 1 << 16,     /* per conformer */
    GA_MOST_CONFORMERS = 1 << 24, /* per dataset */
    GA_NAME_SIZE = 256,
    GA_TYPE_TEXT_SIZE = 12,
};

#define GA_LARGEST_ANGLE 720.0
#define GA_LARGEST_ENERGY 1e12
#define GA_LARGEST_WEIGHT 1e9

struct ga_torsion_type {
    char atoms[4][3];
    int genes[GA_HIGHEST_PERIODICITY + 1]; /* by periodicity; -1 where there is no term */
};

struct ga_dataset {
    char name[GA_NAME_SIZE];
    double weight;
    int angle_count;
    int *angle_types;
    int rows;
    double *values; /* per row: the angles in degrees, then E_QM and E_MM in kcal/mol */
};

struct ga_torsion_model {
    int genes;
    int type_count;
    struct ga_torsion_type *types; /* no two alike, in either direction */
    int dataset_count;
    struct ga_dataset *datasets;
};

void ga_torsion_model_free(struct ga_torsion_model *model);

/* N-CX-2C-OH or, padded, N -CX-2C-OH. */
void ga_torsion_type_text(const struct ga_torsion_type *type, bool padded,
                          char text[GA_TYPE_TEXT_SIZE]);

/* Reads four atom types joined by dashes. Returns the length of that text, or 0 if it is none. */
size_t ga_torsion_type_parse(struct ga_torsion_type *type, const char *text);

/* Whether the atoms are the same, in either direction. */
bool ga_torsion_types_alike(const struct ga_torsion_type *a, const struct ga_torsion_type *b);

void ga_torsion_model_encode(const struct ga_torsion_model *model, struct ga_buffer *out);

/* False if out of memory or malformed; the second sets in->failed. Free the model either way. */
GA_CHECKED bool ga_torsion_model_decode(struct ga_torsion_model *model, struct ga_fields *in);

#endif
