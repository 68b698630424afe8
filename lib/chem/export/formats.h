/* The writers behind ga_export. Each program has AMBER's form of a term, k (1 + cos(n angle -
 * phase)), and its sign of the angle. They differ in how new terms replace old ones. */
#ifndef GA_PARAMETERS_FORMATS_H
#define GA_PARAMETERS_FORMATS_H

#include "lib/chem/amber/frcmod_entries.h"

#define GA_KILOJOULES_PER_KCAL 4.184

#define GA_GROMACS_FILE "fit.itp"
#define GA_OPENMM_FILE "fit.xml"
#define GA_CHARMM_FILE "fit.prm"

/* No two entries are alike, and each lists a term. These fail on an atom type that the format
 * cannot spell. */
GA_CHECKED bool ga_print_gromacs(const struct ga_frcmod_entry *entries, int count,
                                 struct ga_buffer *out, struct ga_error *error);
GA_CHECKED bool ga_print_openmm(const struct ga_frcmod_entry *entries, int count,
                                struct ga_buffer *out, struct ga_error *error);
GA_CHECKED bool ga_print_charmm(const struct ga_frcmod_entry *entries, int count,
                                struct ga_buffer *out, struct ga_error *error);

/* Fails if an atom type of the entry holds one of the `reserved` characters. */
GA_CHECKED bool ga_check_spelling(const struct ga_frcmod_entry *entry, const char *reserved,
                                  const char *program, struct ga_error *error);

#endif
