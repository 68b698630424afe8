/* Symbols and atomic numbers. */
#ifndef GA_CONFORMERS_ELEMENTS_H
#define GA_CONFORMERS_ELEMENTS_H

#include "lib/chem/conformers/fields.h"

/* "?" if there is no such element. */
const char *ga_symbol_of_element(int element);

/* Takes Cl, CL, Cl2 or 17. 0 for anything else, ghost atoms (H:, @H, Gh(H)) included. */
int ga_element_of_label(struct ga_field label);

#endif
