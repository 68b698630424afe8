/* Genomes from other files, with their genes matched to a problem's by name. */
#ifndef GA_ENGINE_POPULATION_IMPORT_IMPORT_H
#define GA_ENGINE_POPULATION_IMPORT_IMPORT_H

#include "lib/engine/problem/problem.h"

/* In bytes. A file is read whole, and a pipe might never end. */
#define GA_LARGEST_IMPORT ((size_t)16 << 30)
#define GA_LARGEST_PIPED_IMPORT ((size_t)256 << 20)

enum ga_import_format {
    GA_IMPORT_AUTO,   /* told by content */
    GA_IMPORT_RESULT, /* the problem's own: a frcmod */
    GA_IMPORT_TABLE,  /* a population of any problem, or its rows as a spreadsheet saves them */
    GA_IMPORT_GENA,   /* restart files, whose genes are in order and unnamed */
    GA_IMPORT_RAGTAG,
};

struct ga_imported {
    int rows;        /* at least one, in the file's order */
    double *genomes; /* rows x the problem's genes; NAN where the file has no value */
    double *state;   /* likewise, rows x the cells of the state; NULL if the file has none */
    int *islands;    /* each row's island; NULL if the file names none */
};

/* Every value is one that its gene allows. `notes` gets lines that say what was read, and which
 * genes found no match. Free `imported` even if this fails. */
GA_CHECKED bool ga_import(struct ga_imported *imported, const char *path,
                          enum ga_import_format format, const struct ga_problem *problem,
                          struct ga_buffer *notes, struct ga_error *error);

/* The same, and takes what a table has of this state, which may be NULL. */
GA_CHECKED bool ga_import_with_state(struct ga_imported *imported, const char *path,
                                     enum ga_import_format format, const struct ga_problem *problem,
                                     const struct ga_state_part *state, struct ga_buffer *notes,
                                     struct ga_error *error);
void ga_imported_free(struct ga_imported *imported);

#endif
