/* The declarations that open a training file: labels, their atom types and their genes. */
#ifndef GA_TORSION_LABELS_H
#define GA_TORSION_LABELS_H

#include "lib/base/lookup.h"
#include "lib/torsion/model.h"

enum { GA_NO_GROUP = -1 };

struct ga_label {
    char name[GA_NAME_SIZE];
    struct ga_place place;
    struct ga_torsion_type type;
    int group;                                      /* RAGTAG's, or GA_NO_GROUP in genA's dialect */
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

/* Reads one line that starts with - or +. `notes` hears of readings that may surprise. */
GA_CHECKED bool ga_labels_declare(struct ga_labels *labels, char *line, struct ga_place place,
                                  struct ga_buffer *notes, struct ga_error *error);

/* Numbers the genes of groups, and gives the model its genes and types. */
GA_CHECKED bool ga_labels_finish(struct ga_labels *labels, struct ga_torsion_model *model,
                                 struct ga_error *error);

const struct ga_label *ga_labels_find(const struct ga_labels *labels, const char *name);

#endif
