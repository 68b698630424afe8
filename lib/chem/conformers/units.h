/* Units of energy. */
#ifndef GA_CONFORMERS_UNITS_H
#define GA_CONFORMERS_UNITS_H

#include "lib/base/error.h"

enum ga_energy_unit {
    GA_UNIT_UNSTATED,
    GA_UNIT_HARTREE,
    GA_UNIT_KCAL_PER_MOL,
    GA_UNIT_KJ_PER_MOL,
    GA_UNIT_EV,
    GA_UNIT_FOREIGN, /* a unit that a file may name, but that is not read: meV, cm-1 */
};

/* Takes the usual spellings, in any case: Eh, a.u., kcal, "kJ mol-1". */
GA_CHECKED bool ga_parse_energy_unit(const char *text, struct ga_place place,
                                     enum ga_energy_unit *unit, struct ga_error *error);

/* The same, but unstated if the text is no unit. */
enum ga_energy_unit ga_unit_spelt(const char *text);

/* The unit that a label such as "E (kJ/mol)" or "energy_ev" names, if it names exactly one. */
enum ga_energy_unit ga_unit_in_label(const char *label);

/* These two are for the four units that are read. */
const char *ga_energy_unit_name(enum ga_energy_unit unit);
double ga_kcal_per_mol_in(enum ga_energy_unit unit);

#endif
