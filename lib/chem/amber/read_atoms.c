/* Each atom's names, charge, element and residue. */
#include <math.h>
#include <string.h>

#include "lib/base/text.h"
#include "lib/chem/amber/reading.h"

/* For a file without atomic numbers, or a type that tleap has no element for. The name must agree
 * with the mass, which may have been repartitioned: an amide's N then weighs as much as a C. */
static int infer_element(const struct ga_mm_atom *atom) {
    static const struct {
        char initial;
        int number;
        double mass;
    } common[] = {{'H', 1, 1.008},  {'B', 5, 10.81},  {'C', 6, 12.01},  {'N', 7, 14.01},
                  {'O', 8, 16.00},  {'F', 9, 19.00},  {'S', 14, 28.09}, {'P', 15, 30.97},
                  {'S', 16, 32.06}, {'C', 17, 35.45}, {'S', 34, 78.97}, {'B', 35, 79.90},
                  {'I', 53, 126.9}};
    char initial = ga_to_upper(atom->name[ga_count_digits(atom->name)]);
    for (size_t i = 0; i < sizeof common / sizeof *common; i++)
        if (common[i].initial == initial && fabs(atom->mass - common[i].mass) < 0.1)
            return common[i].number;
    return 0;
}

static bool read_elements(struct ga_reading *reading) {
    const struct ga_section *numbers = ga_section_find(&reading->sections, "ATOMIC_NUMBER");
    if (numbers &&
        !ga_reading_section(reading, "ATOMIC_NUMBER", GA_FIELD_INTEGER, GA_NATOM, &numbers))
        return false;
    for (int i = 0; i < reading->prmtop->atom_count; i++) {
        struct ga_mm_atom *atom = &reading->prmtop->atoms[i];
        if (numbers && !ga_field_integer(numbers, i, -1, 118, &atom->element, reading->error))
            return false;
        if (atom->element <= 0)
            atom->element = infer_element(atom);
    }
    return true;
}

static bool read_residues(struct ga_reading *reading) {
    struct ga_prmtop *prmtop = reading->prmtop;
    const struct ga_section *names = NULL, *starts = NULL;
    if (!ga_reading_section(reading, "RESIDUE_LABEL", GA_FIELD_TEXT, GA_NRES, &names) ||
        !ga_reading_section(reading, "RESIDUE_POINTER", GA_FIELD_INTEGER, GA_NRES, &starts))
        return false;
    prmtop->residue_count = names->count;
    int last = prmtop->atom_count; /* atoms count from 1 here */
    for (int residue = names->count - 1; residue >= 0; residue--) {
        int first = 0;
        if (!ga_field_integer(starts, residue, residue + 1, residue == 0 ? 1 : last, &first,
                              reading->error))
            return false;
        for (; last >= first; last--) {
            struct ga_mm_atom *atom = &prmtop->atoms[last - 1];
            atom->residue = residue;
            memcpy(atom->residue_name, names->fields[residue].text, GA_MM_NAME_SIZE);
        }
    }
    return true;
}

bool ga_read_atoms(struct ga_reading *reading) {
    struct ga_prmtop *prmtop = reading->prmtop;
    const struct ga_section *names = NULL, *types = NULL, *charges = NULL, *masses = NULL;
    if (!ga_reading_section(reading, "ATOM_NAME", GA_FIELD_TEXT, GA_NATOM, &names) ||
        !ga_reading_section(reading, "CHARGE", GA_FIELD_REAL, GA_NATOM, &charges) ||
        !ga_reading_section(reading, "MASS", GA_FIELD_REAL, GA_NATOM, &masses) ||
        !ga_reading_section(reading, "AMBER_ATOM_TYPE", GA_FIELD_TEXT, GA_NATOM, &types) ||
        !ga_reading_allocate(reading, &prmtop->atoms, names->count, sizeof *prmtop->atoms))
        return false;
    prmtop->atom_count = names->count;
    for (int i = 0; i < prmtop->atom_count; i++) {
        struct ga_mm_atom *atom = &prmtop->atoms[i];
        memcpy(atom->name, names->fields[i].text, GA_MM_NAME_SIZE);
        memcpy(atom->type, types->fields[i].text, GA_MM_NAME_SIZE);
        atom->charge = charges->fields[i].number;
        atom->mass = masses->fields[i].number;
        /* sander knows an extra point by its type, whatever POINTERS says. */
        bool has_extra_type = strcmp(atom->type, "EP") == 0;
        if (has_extra_type) /* so that no frcmod's entry, not even a wildcard, fits it */
            memcpy(atom->type, "(EP)", sizeof "(EP)");
        if (reading->for_energy && (atom->mass <= 0 || has_extra_type))
            return GA_FAIL_AT(reading->error, ga_field_place(masses, i),
                              "atom %d, %s, has no mass or the type EP: " GA_NOT_IMPLEMENTED, i + 1,
                              atom->name, "extra points");
    }
    return read_elements(reading) && read_residues(reading);
}
