/* Bonds and angles. */
#include <stdlib.h>

#include "lib/chem/amber/reading.h"
#include "lib/chem/mm/graph.h"
#include "lib/chem/mm/torsions.h"

static bool join(struct ga_reading *reading, const struct ga_listed_term *bond) {
    struct ga_prmtop *prmtop = reading->prmtop;
    if (ga_are_bonded(prmtop, bond->atoms[0], bond->atoms[1]))
        return GA_FAIL_AT(reading->error, bond->place, "the bond %s is listed twice",
                          ga_atoms_label(prmtop, bond->atoms, 2).text);
    for (int end = 0; end < 2; end++) {
        struct ga_mm_atom *atom = &prmtop->atoms[bond->atoms[end]];
        if (atom->neighbour_count == GA_MOST_NEIGHBOURS)
            return GA_FAIL_AT(reading->error, bond->place, "%s has more than %d bonds",
                              ga_atom_label(prmtop, bond->atoms[end]).text, GA_MOST_NEIGHBOURS);
        atom->neighbours[atom->neighbour_count++] = bond->atoms[1 - end];
    }
    return true;
}

bool ga_read_bonds(struct ga_reading *reading) {
    static const struct ga_term_lists lists = {
        {"BONDS_INC_HYDROGEN", "BONDS_WITHOUT_HYDROGEN"}, {GA_NBONH, GA_NBONA}, GA_NUMBND, 2};
    struct ga_prmtop *prmtop = reading->prmtop;
    const struct ga_section *stiffness = NULL, *rest = NULL;
    struct ga_listed_term *rows = NULL;
    bool ok =
        ga_reading_section(reading, "BOND_FORCE_CONSTANT", GA_FIELD_REAL, GA_NUMBND, &stiffness) &&
        ga_reading_section(reading, "BOND_EQUIL_VALUE", GA_FIELD_REAL, GA_NUMBND, &rest) &&
        ga_read_term_lists(reading, &lists, &rows, &prmtop->bond_count) &&
        ga_reading_allocate(reading, &prmtop->bonds, prmtop->bond_count, sizeof *prmtop->bonds);
    for (int i = 0; ok && i < prmtop->bond_count; i++) {
        const struct ga_listed_term *row = &rows[i];
        prmtop->bonds[i] =
            (struct ga_mm_bond){.atoms = {row->atoms[0], row->atoms[1]},
                                .stiffness = stiffness->fields[row->parameter].number,
                                .length = rest->fields[row->parameter].number};
        ok = join(reading, row);
    }
    free(rows);
    return ok;
}

bool ga_read_angles(struct ga_reading *reading) {
    static const struct ga_term_lists lists = {
        {"ANGLES_INC_HYDROGEN", "ANGLES_WITHOUT_HYDROGEN"}, {GA_NTHETH, GA_NTHETA}, GA_NUMANG, 3};
    struct ga_prmtop *prmtop = reading->prmtop;
    const struct ga_section *stiffness = NULL, *rest = NULL;
    struct ga_listed_term *rows = NULL;
    bool ok =
        ga_reading_section(reading, "ANGLE_FORCE_CONSTANT", GA_FIELD_REAL, GA_NUMANG, &stiffness) &&
        ga_reading_section(reading, "ANGLE_EQUIL_VALUE", GA_FIELD_REAL, GA_NUMANG, &rest) &&
        ga_read_term_lists(reading, &lists, &rows, &prmtop->angle_count) &&
        ga_reading_allocate(reading, &prmtop->angles, prmtop->angle_count, sizeof *prmtop->angles);
    for (int i = 0; ok && i < prmtop->angle_count; i++) {
        const struct ga_listed_term *row = &rows[i];
        prmtop->angles[i] =
            (struct ga_mm_angle){.atoms = {row->atoms[0], row->atoms[1], row->atoms[2]},
                                 .stiffness = stiffness->fields[row->parameter].number,
                                 .radians = rest->fields[row->parameter].number};
    }
    free(rows);
    return ok;
}
