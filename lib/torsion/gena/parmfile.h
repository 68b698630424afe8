/* genA's and RAGTAG's parmfile: lines of key=value (see docs/gena.md). */
#ifndef GA_LEGACY_PARMFILE_H
#define GA_LEGACY_PARMFILE_H

#include "lib/base/base.h"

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

#endif
