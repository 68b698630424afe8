/* A training file's labels, their atom types and their genes. */
#ifndef GA_TORSION_LABELS_H
#define GA_TORSION_LABELS_H

#include "lib/base/base.h"
#include "lib/torsion/model.h"

enum { GA_UNGROUPED = -1 };

struct ga_label {
    char name[GA_NAME_SIZE];
    struct ga_place place;
    struct ga_torsion_type type;
    int group; /* RAGTAG's, or GA_UNGROUPED in genA's dialect */
    char periodicities[GA_HIGHEST_PERIODICITY + 1]; /* as digits, in the order written */
    int model_type;                                 /* set by ga_labels_finish */
};

/* Starts as {0}. */
struct ga_labels {
    struct ga_label *items;
    int count;
    int genes;
    struct ga_lookup by_name, by_group, by_type; /* the first label of each */
};

void ga_labels_free(struct ga_labels *labels);

/* Fails if the label contradicts an earlier one. */
GA_CHECKED bool ga_labels_add(struct ga_labels *labels, const struct ga_label *label,
                              struct ga_error *error);

/* Numbers the genes of groups, and gives the model its genes and types. */
GA_CHECKED bool ga_labels_finish(struct ga_labels *labels, struct ga_torsion_model *model,
                                 struct ga_error *error);

/* An amplitude that no data bears on would reach the frcmod as a random number. */
GA_CHECKED bool ga_labels_check_used(const struct ga_labels *labels,
                                     const struct ga_torsion_model *model, struct ga_error *error);

const struct ga_label *ga_labels_find(const struct ga_labels *labels, const char *name);

#endif
