/* The lines of torsion terms in a frcmod, or in a main parameter file such as parm10.dat. */
#ifndef GA_TORSION_FRCMOD_LINES_H
#define GA_TORSION_FRCMOD_LINES_H

#include "lib/io/input.h"
#include "lib/torsion/model.h"

enum { GA_LARGEST_FRCMOD = 1 << 24 }; /* bytes */

struct ga_frcmod_line {
    struct ga_torsion_type type; /* only its atoms */
    struct ga_place place;
    double divider, height, phase;
    double periodicity;  /* negative if the entry goes on in the next line */
    double scee, scnb;   /* 0 where the line gives none */
    const char *misread; /* why tleap would not take the line as it is meant; or NULL */
    bool used;
};

struct ga_frcmod {
    const char *file;
    int count;
    struct ga_frcmod_line *lines;
    bool has_other_parameters; /* such as bonds or impropers */
    const char *spelling;      /* the first that only gapipe understands; or NULL */
    long spelling_line;
};

bool ga_is_frcmod(const char *text);

/* Both borrow the file's name, and fail if there are no terms. Free the frcmod even then.
 * `notes` may be NULL. */
GA_CHECKED bool ga_frcmod_parse(struct ga_frcmod *frcmod, struct ga_input *input,
                                struct ga_error *error);
GA_CHECKED bool ga_frcmod_load(struct ga_frcmod *frcmod, const char *path, struct ga_buffer *notes,
                               struct ga_error *error);
void ga_frcmod_free(struct ga_frcmod *frcmod);

/* Adds the line "FILE: WHAT: TERMS", if any line is not marked as used. */
void ga_frcmod_note_unused(const struct ga_frcmod *frcmod, const char *what,
                           struct ga_buffer *notes);

#endif
