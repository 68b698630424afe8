/* The steps from a file's sections to a topology. Each needs those above it. */
#ifndef GA_AMBER_READING_H
#define GA_AMBER_READING_H

#include <stddef.h>

#include "lib/chem/amber/sections.h"

/* Places in POINTERS, under the names that the format's specification gives them. */
enum ga_pointer {
    GA_NATOM = 0,
    GA_NTYPES = 1,
    GA_NBONH = 2,
    GA_NTHETH = 4,
    GA_NPHIH = 6,
    GA_NNB = 10,
    GA_NRES = 11,
    GA_NBONA = 12,
    GA_NTHETA = 13,
    GA_NPHIA = 14,
    GA_NUMBND = 15,
    GA_NUMANG = 16,
    GA_NPTRA = 17,
    GA_NPHB = 19,
    GA_IFBOX = 27,
    GA_NUMEXTRA = 30,
    GA_POINTERS = 31
};

struct ga_reading {
    bool for_energy; /* so that what the energy would leave out is refused */
    struct ga_sections sections;
    int pointers[GA_POINTERS];
    struct ga_prmtop *prmtop;
    struct ga_error *error;
};

GA_CHECKED bool ga_read_atoms(struct ga_reading *reading);
GA_CHECKED bool ga_read_nonbonded(struct ga_reading *reading);
GA_CHECKED bool ga_read_bonds(struct ga_reading *reading);
GA_CHECKED bool ga_read_angles(struct ga_reading *reading);
GA_CHECKED bool ga_read_dihedrals(struct ga_reading *reading);
GA_CHECKED bool ga_read_cmaps(struct ga_reading *reading);

/* ga_section_need, for a section as long as one of the pointers says. */
GA_CHECKED bool ga_reading_section(struct ga_reading *reading, const char *flag,
                                   enum ga_field_kind kind, enum ga_pointer count,
                                   const struct ga_section **section);

/* Zeroed room for `count` items, which may be none. `array` is the address of its pointer. */
GA_CHECKED bool ga_reading_allocate(struct ga_reading *reading, void *array, int count,
                                    size_t item_size);

/* A row of the lists of bonds, angles or dihedrals. */
struct ga_listed_term {
    int atoms[4];    /* reversed if need be, so that a term has one spelling; then zeros */
    int parameter;   /* from 0 */
    bool skips_pair; /* the third atom was negative */
    bool improper;   /* the fourth was */
    int row;         /* among both lists */
    struct ga_place place;
};

struct ga_term_lists {
    const char *flags[2]; /* with and without hydrogen */
    enum ga_pointer counts[2];
    enum ga_pointer parameter_count;
    int atoms;
};

/* The rows of both lists, sorted by atoms. Free `*terms` even if this fails. */
GA_CHECKED bool ga_read_term_lists(struct ga_reading *reading, const struct ga_term_lists *lists,
                                   struct ga_listed_term **terms, int *count);

#endif
