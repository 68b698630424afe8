/* What the readers behind ga_import share. Their rows hold every declared gene, fixed or not. */
#ifndef GA_ENGINE_POPULATION_IMPORT_INTERNAL_H
#define GA_ENGINE_POPULATION_IMPORT_INTERNAL_H

#include "lib/engine/population/import/import.h"
#include "lib/engine/population/internal.h"

struct ga_importer {
    const struct ga_problem *problem;
    struct ga_layout layout;
    struct ga_input input; /* the whole file is in input.pending */
    struct ga_imported *imported;
    struct ga_buffer *notes;
};

/* A new row of NANs, or NULL if out of memory. */
double *ga_importer_add_row(struct ga_importer *importer);

GA_CHECKED bool ga_import_table(struct ga_importer *importer, struct ga_error *error);
GA_CHECKED bool ga_import_gena(struct ga_importer *importer, struct ga_error *error);
GA_CHECKED bool ga_import_ragtag(struct ga_importer *importer, struct ga_error *error);

#endif
