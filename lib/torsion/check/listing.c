#include "lib/torsion/check/listing.h"

#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"
#include "lib/chem/mm/mm.h"

#define TORSION_ROW "%-7s  %-11s  %-35s  %s\n"

void ga_list_torsions(const struct ga_uptake *uptake, struct ga_buffer *out) {
    static const char *const states[GA_UPTAKE_STATES] = {
        [GA_TAKEN] = "as in the frcmod",
        [GA_OVERRULED] = "not the wildcard entry's",
        [GA_OTHER_TERMS] = "OTHER TERMS",
        [GA_OTHER_SCALING] = "OTHER 1-4 SCALING",
    };
    const struct ga_mm_topology *topology = uptake->topology;
    ga_buffer_print(out, TORSION_ROW, "residue", "types", "atoms", "parameters");
    for (int i = 0; i < uptake->count; i++) {
        const struct ga_set_torsion *torsion = &uptake->torsions[i];
        const struct ga_mm_dihedral *proper = &topology->propers[torsion->proper];
        char type[GA_TYPE_TEXT_SIZE];
        ga_torsion_type_text(&torsion->entry->type, false, type);
        ga_buffer_print(out, TORSION_ROW, topology->atoms[proper->atoms[1]].residue_name, type,
                        ga_atoms_label(topology, proper->atoms, 4).text, states[torsion->state]);
    }
}

static bool was_fitted(const struct ga_dataset_list *fitted, const char *residue) {
    for (int i = 0; i < fitted->count; i++) {
        const struct ga_mm_topology *topology = &fitted->entries[i].molecule->topology;
        for (int atom = 0; !fitted->entries[i].test && atom < topology->atom_count; atom++)
            if (strcmp(topology->atoms[atom].residue_name, residue) == 0)
                return true;
    }
    return fitted->count == 0;
}

/* Prints the numbers of the residues named like the first, and strikes them off. */
static void print_numbers(const char **names, int first, int count, struct ga_buffer *out) {
    const char *name = names[first];
    for (int residue = first; residue < count; residue++) {
        if (names[residue] && strcmp(names[residue], name) == 0) {
            ga_buffer_print(out, " %d", residue + 1);
            names[residue] = NULL;
        }
    }
}

void ga_list_residues(const struct ga_uptake *uptake, const struct ga_dataset_list *fitted,
                      struct ga_buffer *out, struct ga_buffer *warnings) {
    const struct ga_mm_topology *topology = uptake->topology;
    const char **names = (const char **)calloc((size_t)topology->residue_count, sizeof *names);
    out->failed = out->failed || !names;
    for (int i = 0; names && i < uptake->count; i++) {
        const int *atoms = topology->propers[uptake->torsions[i].proper].atoms;
        for (int middle = 1; middle <= 2 && uptake->torsions[i].state != GA_OVERRULED; middle++)
            names[topology->atoms[atoms[middle]].residue] =
                topology->atoms[atoms[middle]].residue_name;
    }
    struct ga_name_list strangers = {0};
    ga_buffer_print(out, "residue  numbers\n");
    for (int residue = 0; names && residue < topology->residue_count; residue++) {
        const char *name = names[residue];
        if (!name)
            continue;
        bool known = was_fitted(fitted, name);
        ga_buffer_print(out, "%-7s ", name);
        print_numbers(names, residue, topology->residue_count, out);
        ga_buffer_print(out, "%s\n", known ? "" : "  (not in the fit)");
        if (!known)
            ga_name_list_add(&strangers, name);
    }
    ga_name_list_note(&strangers, topology->file,
                      "unless they get atom types of their own, the frcmod also sets torsions of "
                      "residues that were not in the fit",
                      warnings);
    free((void *)names);
}
