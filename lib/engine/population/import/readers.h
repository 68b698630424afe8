/* The readers behind ga_import. Their rows hold all of a problem's declared genes, fixed or not. */
#ifndef GA_IMPORT_READERS_H
#define GA_IMPORT_READERS_H

#include "lib/engine/population/import/import.h"
#include "lib/io/input.h"

struct ga_importer {
    const struct ga_problem *problem;
    struct ga_layout layout;
    struct ga_input input; /* the whole file is in input.pending */
    struct ga_imported *imported;
    struct ga_buffer *notes;
};

/* A new row of NANs, or NULL if out of memory. */
double *ga_importer_add_row(struct ga_importer *importer);

/* Reads a cell of the current line into the last row. Columns count from 0. */
GA_CHECKED bool ga_importer_read_cell(struct ga_importer *importer, const char *cell, int column,
                                      int gene, struct ga_error *error);

/* Gives the last row a state, from the columns that hold its cells; -1 stands for none. */
GA_CHECKED bool ga_importer_read_state(struct ga_importer *importer, char *const *texts,
                                       const int *columns, struct ga_error *error);

GA_CHECKED bool ga_import_table(struct ga_importer *importer, struct ga_error *error);
GA_CHECKED bool ga_import_gena(struct ga_importer *importer, struct ga_error *error);
GA_CHECKED bool ga_import_ragtag(struct ga_importer *importer, struct ga_error *error);

#endif
