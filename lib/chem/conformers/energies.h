/* Streams energies from lists, tables, xyz comment lines and QM outputs. */
#ifndef GA_CONFORMERS_ENERGIES_H
#define GA_CONFORMERS_ENERGIES_H

#include "lib/chem/conformers/frame.h"

/* Messages call the last two `unit` and `column`. */
struct ga_energy_files {
    struct ga_patterns files;
    enum ga_energy_unit unit; /* may be left unstated if the files state it */
    const char *column;       /* a name, a number from 1, or a key in xyz comments; may be NULL */
};

struct ga_energy {
    double kcal_per_mol;
    struct ga_place place;           /* its file name lasts until the reader is closed */
    const struct ga_frame *geometry; /* that the same file gives for this energy, or NULL */
};

struct ga_energies;

/* Borrows the column and the atoms' elements. NULL on failure. */
struct ga_energies *ga_energies_open(struct ga_energy_files files, struct ga_atoms atoms,
                                     struct ga_error *error);
void ga_energies_close(struct ga_energies *energies);

/* `*energy` is NULL after the last. A file without energies is an error. */
GA_CHECKED bool ga_energies_next(struct ga_energies *energies, const struct ga_energy **energy,
                                 struct ga_error *error);

#endif
