/* Shows lib/chem/mm and lib/chem/amber to the tests, as JSON.
 *
 *   prmtop_probe show PRMTOP
 *   prmtop_probe energy PRMTOP       for each frame on standard input, which holds raw doubles
 *   prmtop_probe angles PRMTOP       the same, for the dihedral angle of every proper
 *   prmtop_probe type PRMTOP A B C D
 *   prmtop_probe bond PRMTOP A B
 *   prmtop_probe compare PRMTOP REBUILT
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/chem/amber/amber.h"

static const char *comma(int index) {
    return index > 0 ? "," : "";
}

static void show_dihedrals(const struct ga_mm_topology *topology, const char *key,
                           const struct ga_mm_dihedral *dihedrals, int count) {
    printf(",\n\"%s\": [", key);
    for (int i = 0; i < count; i++) {
        const struct ga_mm_dihedral *it = &dihedrals[i];
        printf("%s\n{\"atoms\": [%d, %d, %d, %d], \"label\": \"%s\", \"types\": \"%s\", ", comma(i),
               it->atoms[0], it->atoms[1], it->atoms[2], it->atoms[3],
               ga_atoms_label(topology, it->atoms, 4).text, ga_types_label(topology, it).text);
        printf("\"scaling\": [%.17g, %.17g], \"has_pair\": %d, \"pair_owner\": %d, \"lost\": %d, ",
               it->scee, it->scnb, it->has_pair, it->pair_owner, it->pair_is_lost);
        printf("\"terms\": [");
        for (int j = 0; j < it->term_count; j++)
            printf("%s[%d, %.17g, %.17g]", comma(j), it->terms[j].periodicity, it->terms[j].height,
                   it->terms[j].phase);
        printf("]}");
    }
    printf("]");
}

static bool show(const struct ga_mm_topology *topology) {
    printf("{\"box\": %d, \"atoms\": [", topology->has_box);
    for (int i = 0; i < topology->atom_count; i++) {
        const struct ga_mm_atom *atom = &topology->atoms[i];
        printf("%s\n[\"%s\", \"%s\", %d, \"%s\", %d, %.17g]", comma(i), atom->name, atom->type,
               atom->element, atom->residue_name, atom->residue, atom->charge);
    }
    printf("],\n\"rotatable\": [");
    for (int i = 0, shown = 0; i < topology->bond_count; i++)
        if (topology->bonds[i].rotatable)
            printf("%s\"%s\"", comma(shown++),
                   ga_atoms_label(topology, topology->bonds[i].atoms, 2).text);
    printf("]");
    show_dihedrals(topology, "propers", topology->propers, topology->proper_count);
    show_dihedrals(topology, "impropers", topology->impropers, topology->improper_count);
    printf("}\n");
    return true;
}

typedef bool frame_printer(const struct ga_mm_topology *topology, const double *xyz,
                           struct ga_place frame, struct ga_error *error);

static bool print_energy(const struct ga_mm_topology *topology, const double *xyz,
                         struct ga_place frame, struct ga_error *error) {
    struct ga_mm_energy e;
    if (!ga_mm_energy(topology, xyz, frame, &e, error))
        return false;
    printf(
        "{\"bond\": %.17g, \"angle\": %.17g, \"dihedral\": %.17g, \"cmap\": %.17g, "
        "\"vdw_14\": %.17g, \"elec_14\": %.17g, \"vdw\": %.17g, \"elec\": %.17g, \"tot\": %.17g}",
        e.bond, e.angle, e.proper + e.improper, e.cmap, e.vdw_14, e.electrostatic_14, e.vdw,
        e.electrostatic, e.total);
    return true;
}

static bool print_angles(const struct ga_mm_topology *topology, const double *xyz,
                         __attribute__((unused)) struct ga_place frame,
                         __attribute__((unused)) struct ga_error *error) {
    printf("[");
    for (int i = 0; i < topology->proper_count; i++) {
        double degrees = 0;
        if (ga_dihedral_degrees(xyz, topology->propers[i].atoms, &degrees))
            printf("%s%.17g", comma(i), degrees);
        else
            printf("%snull", comma(i));
    }
    printf("]");
    return true;
}

static bool each_frame(const struct ga_mm_topology *topology, frame_printer *print,
                       struct ga_error *error) {
    size_t size = 3 * (size_t)topology->atom_count * sizeof(double);
    double *xyz = malloc(size);
    bool ok = xyz || GA_NO_MEMORY(error);
    printf("[");
    for (int i = 0; ok && fread(xyz, size, 1, stdin) == 1; i++) {
        printf("%s\n", comma(i));
        ok = print(topology, xyz, (struct ga_place){"frame", i + 1}, error);
    }
    printf("]\n");
    free(xyz);
    return ok;
}

static void print_proper(const struct ga_mm_topology *topology, int proper, int shown) {
    printf("%s\"%s\"", comma(shown),
           ga_atoms_label(topology, topology->propers[proper].atoms, 4).text);
}

static bool of_type(const struct ga_mm_topology *topology, const char *const types[4]) {
    printf("[");
    for (int i = -1, shown = 0; (i = ga_next_of_type(topology, types, i + 1)) >= 0;)
        print_proper(topology, i, shown++);
    printf("]\n");
    return true;
}

static bool about_bond(const struct ga_mm_topology *topology, const char *const names[2],
                       struct ga_error *error) {
    int bond = 0;
    if (!ga_find_bond(topology, names, (struct ga_place){"job", 1}, &bond, error))
        return false;
    int count = 0;
    int first = ga_propers_about(topology, bond, &count);
    printf("[");
    for (int i = 0; i < count; i++)
        print_proper(topology, first + i, i);
    printf("]\n");
    return true;
}

static void print_changes(const struct ga_mm_topology *topology,
                          const struct ga_topology_changes *changes) {
    printf("{\"propers\": {");
    for (int i = 0; i < changes->proper_count; i++) {
        const struct ga_changed_proper *it = &changes->propers[i];
        print_proper(topology, it->proper, i);
        printf(": {\"terms\": %d, \"scaling\": %d}", it->terms, it->scaling);
    }
    printf("}, \"others\": {");
    for (int part = 0, shown = 0; part < GA_MM_PARTS; part++) {
        const struct ga_other_change *it = &changes->others[part];
        if (it->count > 0)
            printf("%s\"%s\": [%d, \"%s\"]", comma(shown++), it->what, it->count, it->first);
    }
    printf("}}\n");
}

static bool compare(const struct ga_mm_topology *original, const char *path,
                    struct ga_error *error) {
    struct ga_mm_topology rebuilt;
    struct ga_topology_changes changes = {0};
    bool ok = ga_prmtop_read_in(GA_VACUUM, path, &rebuilt, error) &&
              ga_topology_compare(original, &rebuilt, &changes, error);
    if (ok)
        print_changes(original, &changes);
    ga_topology_changes_free(&changes);
    ga_topology_free(&rebuilt);
    return ok;
}

static bool run(const char *command, const struct ga_mm_topology *topology,
                const char *const *words, int count, struct ga_error *error) {
    if (strcmp(command, "show") == 0)
        return show(topology);
    if (strcmp(command, "energy") == 0)
        return each_frame(topology, print_energy, error);
    if (strcmp(command, "angles") == 0)
        return each_frame(topology, print_angles, error);
    if (strcmp(command, "type") == 0 && count == 4)
        return of_type(topology, words);
    if (strcmp(command, "bond") == 0 && count == 2)
        return about_bond(topology, words, error);
    if (strcmp(command, "compare") == 0 && count == 1)
        return compare(topology, words[0], error);
    return GA_FAIL(error, "no such command");
}

int main(int argc, char **argv) {
    if (argc < 3)
        return 2;
    struct ga_error error;
    struct ga_mm_topology topology;
    bool ok = ga_prmtop_read_in(GA_VACUUM, argv[2], &topology, &error) &&
              run(argv[1], &topology, (const char *const *)argv + 3, argc - 3, &error);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    ga_topology_free(&topology);
    return ok ? 0 : 1;
}
