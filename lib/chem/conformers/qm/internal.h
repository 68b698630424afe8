/* What the readers of QM outputs share. An output is read to its end before any frame is given out,
 * since only the end shows whether the job succeeded. */
#ifndef GA_CHEM_CONFORMERS_QM_INTERNAL_H
#define GA_CHEM_CONFORMERS_QM_INTERNAL_H

#include "lib/chem/conformers/internal.h"

/* An energy in hartrees, and the geometry that was printed last before it. */
struct ga_qm_point {
    double energy;
    long energy_line;   /* 0 if there is no energy */
    long geometry_line; /* 0 if there is no geometry */
    double *xyz;
    long unconverged_line; /* of a complaint about this energy's iterations, or 0 */
    bool optimised;
    char level[96]; /* equal for energies that can be compared */
};

/* The state of each QM format. The geometry printed last is in the source's arrays. */
struct ga_qm_job {
    long geometry_line;
    long unconverged_line; /* passes to the next energy */
    struct ga_qm_point latest;
    struct ga_qm_point *points;
    int point_count;
};

/* Which words of an atom's line are its element and its x, from 0; from the end if negative. */
struct ga_qm_columns {
    int element;
    int x;
    double angstroms_per_unit;
};

/* A phrase whose presence makes an output unusable. Lists end with a NULL phrase. */
struct ga_qm_refusal {
    const char *phrase;
    const char *cause;
};

#define GA_QM_EXCITED "this job has excited states; give a ground-state calculation"
#define GA_QM_PATH "this job follows a path or a trajectory; give its frames as xyz"
#define GA_QM_UNOPTIMISED "the optimisation did not converge; continue it, or leave this job out"
#define GA_QM_UNCONVERGED "the SCF did not converge; run this job again, or leave it out"
#define GA_QM_USE_LIST "put the energies that you want in a list"

/* Calls `read_line` for each line that is not blank. It may read further lines itself. */
GA_CHECKED bool ga_qm_read_lines(struct ga_source *source,
                                 bool (*read_line)(void *reader, const char *line,
                                                   struct ga_error *error),
                                 void *reader, struct ga_error *error);

GA_CHECKED bool ga_qm_check_refusals(const struct ga_source *source,
                                     const struct ga_qm_refusal *refusals, struct ga_error *error);

/* Reads the atoms that come `headings` lines below the current one, up to a blank or a rule. */
GA_CHECKED bool ga_qm_read_geometry(struct ga_source *source, int headings,
                                    struct ga_qm_columns columns, struct ga_error *error);

/* Makes the first word of `text` the latest energy. */
GA_CHECKED bool ga_qm_read_energy(struct ga_source *source, const char *text,
                                  struct ga_error *error);

/* Makes the latest energy a result, unless it repeats the last. A single point on the geometry that
 * was just optimised replaces the optimisation's energy. */
GA_CHECKED bool ga_qm_keep_latest(struct ga_source *source, struct ga_error *error);

/* For an output that lacks the phrase with which `program` ends a run. Always false. */
bool ga_qm_fail_unfinished(const struct ga_source *source, const char *program, const char *phrase,
                           struct ga_error *error);

/* The `next` and `finish` of each QM format. */
bool ga_qm_next(struct ga_source *source, struct ga_error *error);
void ga_qm_finish(void *state);

#endif
