/* The terms that a frcmod gives a torsion type. */
#ifndef GA_TORSION_FRCMOD_ENTRIES_H
#define GA_TORSION_FRCMOD_ENTRIES_H

#include "lib/chem/amber/frcmod_lines.h"
#include "lib/torsion/series.h"

#define GA_WILDCARD "X"

struct ga_frcmod_entry {
    const struct ga_frcmod_line *first; /* NULL if no entry fits the type */
    /* Such an entry yields to a force field's own for the four types, and replaces only the same
     * periodicities of its wildcard entry. */
    bool is_wildcard;
    bool listed[GA_HIGHEST_PERIODICITY + 1];
    struct ga_term terms[GA_HIGHEST_PERIODICITY + 1]; /* as listed, so heights may be negative */
    struct ga_series series;                          /* their sum */
    double scee, scnb; /* AMBER's defaults where the entry has none */
};

/* As tleap reads it. Marks the lines that it takes as used. Fails on a line that tleap would not
 * read as it is meant. */
GA_CHECKED bool ga_frcmod_look_up(struct ga_frcmod *frcmod, const struct ga_torsion_type *type,
                                  struct ga_frcmod_entry *entry, struct ga_error *error);

/* Replaces the `terms` of each of the model's types that has an entry, and fails if none has.
 * `otherwise` is what the notes say of the rest. */
GA_CHECKED bool ga_frcmod_overlay(struct ga_frcmod *frcmod, const struct ga_torsion_model *model,
                                  struct ga_base_entry *terms, const char *otherwise,
                                  struct ga_buffer *notes, struct ga_error *error);

/* The first line, from `from` on, of those that fit the type most closely; or -1. */
int ga_frcmod_next_fit(const struct ga_frcmod *frcmod, const struct ga_torsion_type *type,
                       int from);

/* Fails if the line's periodicity is negative, but no line of its type follows. */
GA_CHECKED bool ga_frcmod_check_sequel(const struct ga_frcmod *frcmod, int line,
                                       struct ga_error *error);

/* The line's periodicity; 0 for one that no series holds. */
int ga_frcmod_periodicity(const struct ga_frcmod_line *line);

/* The line's term, with its height divided. Fails unless that is within +-limit. */
GA_CHECKED bool ga_frcmod_term(const struct ga_frcmod_line *line, double limit,
                               struct ga_term *term, struct ga_error *error);

#endif
