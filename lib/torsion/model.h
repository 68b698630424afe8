/* A torsion fit's data: types whose amplitudes are genes, and datasets of conformers. */
#ifndef GA_TORSION_MODEL_H
#define GA_TORSION_MODEL_H

#include <stdint.h>

#include <string.h>

#include "lib/chem/amber/amber.h"

enum {

    GA_MOST_TYPES = 1 << 16,
    GA_MOST_ANGLES = 1 << 16,     /* per conformer */
    GA_MOST_CONFORMERS = 1 << 24, /* per dataset */
    GA_NAME_SIZE = 256,

};

#define GA_LARGEST_ANGLE 720.0

#define GA_LARGEST_WEIGHT 1e9

/* Where a conformer's reference energy was read. */
struct ga_row_source {
    int file; /* in the model's list */
    int line;
};

/* Where a dataset's E_MM came from. */
enum ga_protocol {
    GA_FROM_TRAINING_FILE,
    GA_COMPUTED,          /* from the topology, at the geometry of E_QM */
    GA_COMPUTED_RELAXED,  /* the same, at a geometry that was relaxed from it */
    GA_SUPPLIED_WITH_ALL, /* by the user, holding these of the fitted types' old terms */
    GA_SUPPLIED_WITH_UNFITTED,
    GA_SUPPLIED_WITH_NONE,
};

struct ga_dataset {
    char name[GA_NAME_SIZE];
    double weight;
    int angle_count;
    int *angle_types;
    int rows;
    double *values;      /* per row: the angles in degrees, then E_QM and E_MM in kcal/mol */
    double *row_weights; /* as in struct ga_linear_set */
    struct ga_row_source *sources; /* by row; NULL if unknown */
    enum ga_protocol protocol;
};

struct ga_torsion_model {
    int genes;        /* that multiply cosines */
    bool free_phases; /* if so, gene `genes` + g multiplies the sine of gene g's term */
    int type_count;
    struct ga_torsion_type *types;      /* no two alike, in either direction */
    struct ga_torsion_parameters *base; /* by type; NULL if unknown */
    bool keeps_unfitted; /* E_MM and the result hold the base's other periodicities */
    int dataset_count;
    int test_count; /* the last datasets are only scored, never fitted */
    struct ga_dataset *datasets;
    int file_count;
    char **files;              /* as the job names them */
    struct ga_buffer cautions; /* lines on the topologies, which only ga-prep can see */
};

void ga_torsion_model_free(struct ga_torsion_model *model);

/* The number of datasets that are fitted. */
int ga_fitted_datasets(const struct ga_torsion_model *model);

/* In the datasets from `first` up to `end`. */
int64_t ga_count_conformers(const struct ga_torsion_model *model, int first, int end);

/* A row's angles, which E_QM and E_MM follow. */
const double *ga_conformer(const struct ga_dataset *dataset, int row);
double ga_quantum_energy(const struct ga_dataset *dataset, int row);

/* Each row's E_QM - E_MM, less the same for the first of the heaviest rows. */
void ga_conformer_targets(const struct ga_dataset *dataset, double *targets);

/* Adds a name to the model's files. Gives its index, or -1 if out of memory. */
int ga_torsion_add_file(struct ga_torsion_model *model, const char *name);

static inline void ga_torsion_type_text(const struct ga_torsion_type *type, bool padded,
                                        char text[GA_TYPE_TEXT_SIZE]) {
    memcpy(text, (padded ? ga_padded_type_name(type) : ga_type_name(type)).text, GA_TYPE_TEXT_SIZE);
}

/* The index of the model's type that is alike, or -1. */
int ga_torsion_find_type(const struct ga_torsion_model *model, const struct ga_torsion_type *type);

#endif
