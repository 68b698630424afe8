/* A run as genA and RAGTAG make it: one process, from their input files to their output files (see
 * docs/gena.md). */
#ifndef GA_TORSION_GENA_GENA_H
#define GA_TORSION_GENA_GENA_H

#include "lib/engine/search/search.h"
#include "lib/torsion/training/training.h"

/* --- The parmfile: lines of key=value (parmfile.c) */

enum { GA_LARGEST_PARMFILE = 1 << 20 }; /* bytes */

/* Whose defaults, keys and files apply. A training file's dialect is a separate matter. */
enum ga_convention { GA_GENA, GA_RAGTAG };

enum ga_parm {
    GA_PARM_POPULATION,
    GA_PARM_GENERATIONS,
    GA_PARM_MUTATION_RATE,
    GA_PARM_MUTATION_STEP,
    GA_PARM_CROSSOVER_RATE,
    GA_PARM_SEED,
    GA_PARM_LIST_EVERY,
    GA_PARM_LISTED,
    GA_PARM_ISLANDS,
    GA_PARM_MIGRATE_EVERY,
    GA_PARM_MIGRANTS,
    GA_PARM_ELITE_DIVISOR,
    GA_PARM_ELITE_SHARE,
    GA_PARM_MATING_WEIGHT,
    GA_PARM_TEMPERATURE,
    GA_PARM_RESTART_ROWS,
    GA_PARM_LABELS,
    GA_PARM_GROUPS,
    GA_PARM_COUNT,
};

struct ga_parmfile {
    enum ga_convention convention;
    double values[GA_PARM_COUNT];          /* NAN for a key that the convention lacks */
    struct ga_place places[GA_PARM_COUNT]; /* line 0 for a default */
};

/* Checks each value on its own. Borrows `path`; NULL gives the defaults. `notes` gets warnings. */
GA_CHECKED bool ga_parmfile_read(struct ga_parmfile *parmfile, const char *path,
                                 enum ga_convention convention, struct ga_buffer *notes,
                                 struct ga_error *error);

/* The value of a key that holds a count. */
int ga_parm_count(const struct ga_parmfile *parmfile, enum ga_parm parm);

/* Adds the line "warning: FILE:LINE: ...". */
void ga_parm_warn(struct ga_buffer *notes, struct ga_place place, const char *format, ...)
    GA_PRINTF(3, 4);

/* Each of the convention's keys, with its meaning and value. */
void ga_parmfile_describe(const struct ga_parmfile *parmfile, struct ga_buffer *out);

/* Turns it into settings. Checks the keys against each other and the declarations, and leaves in
 * the parmfile the values that will be used. `notes` gets a warning for each that is not as
 * written. */
GA_CHECKED bool ga_parmfile_translate(struct ga_parmfile *parmfile, const struct ga_labels *labels,
                                      struct ga_settings *settings, struct ga_buffer *notes,
                                      struct ga_error *error);

/* --- The search (run.c) */

struct ga_legacy_inputs {
    enum ga_convention convention;
    const char *training;
    const char *parmfile, *restart; /* either may be NULL */
};

struct ga_legacy_run {
    struct ga_parmfile parmfile;
    struct ga_labels labels;
    struct ga_problem problem; /* its start rows are the restart file's */
    struct ga_population population;
    int *ranking;            /* rows of the best pSize individuals of all islands, best first */
    int *taken;              /* per island, while ranking */
    struct ga_buffer scores; /* the score file */
    double seconds;          /* that the search took */
};

/* Reads and checks every input. Borrows the paths. Close the run even if this fails. */
GA_CHECKED bool ga_legacy_open(struct ga_legacy_run *run, const struct ga_legacy_inputs *inputs,
                               struct ga_buffer *notes, struct ga_error *error);
void ga_legacy_close(struct ga_legacy_run *run);

/* Evolves run->population on an open engine, to the last generation or until `should_stop`, and
 * ranks it. Fills run->scores if `list_scores`. */
GA_CHECKED bool ga_legacy_search(struct ga_legacy_run *run, struct ga_engine *engine,
                                 bool list_scores, bool (*should_stop)(void),
                                 struct ga_error *error);

const float *ga_legacy_genome(const struct ga_legacy_run *run, int rank);

/* genA's is the sum over datasets, RAGTAG's the mean. */
double ga_legacy_score(const struct ga_legacy_run *run, int rank);

/* --- The best individual, as its frcmod holds it, and the files (outputs.c) */

struct ga_legacy_result {
    const struct ga_legacy_run *run;
    const struct ga_torsion_model *model;
    double *amplitudes;     /* rounded to the frcmod's six decimals */
    double *dataset_scores; /* weighted, of those amplitudes, in double */
    double score;           /* their sum */
    int *class_order;       /* the model's classes, bytewise by their first label */
};

/* Borrows the run, which has been searched. `warnings` gets a line for each reason to doubt the
 * amplitudes. Free the result even if this fails. */
GA_CHECKED bool ga_legacy_conclude(struct ga_legacy_result *result, const struct ga_legacy_run *run,
                                   struct ga_buffer *warnings, struct ga_error *error);
void ga_legacy_result_free(struct ga_legacy_result *result);

/* Each file appears whole or not at all. */
typedef bool ga_legacy_writer(const struct ga_legacy_result *result, const char *path,
                              struct ga_error *error);

GA_CHECKED ga_legacy_writer ga_legacy_write_restart;
GA_CHECKED ga_legacy_writer ga_legacy_write_frcmod;
GA_CHECKED ga_legacy_writer ga_legacy_write_scores;
GA_CHECKED ga_legacy_writer ga_legacy_write_fit;

/* On standard output, the log shows only the best individual. */
GA_CHECKED ga_legacy_writer ga_legacy_write_log;

#endif
