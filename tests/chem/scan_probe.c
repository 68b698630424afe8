/* Shows the tests what lib/chem/scan makes of sets of frames.
 *
 *   scan_probe PRMTOP < SETS
 *
 * Each set is raw doubles: the number of frames, then their coordinates. Each gives a line of JSON,
 * in which atoms count from 1. */
#include <stdio.h>
#include <stdlib.h>

#include "lib/chem/amber/amber.h"
#include "lib/chem/scan/scan.h"

static void print_list(const char *key, const struct ga_dihedral_list *list) {
    printf(", \"%s\": [", key);
    for (int i = 0; i < list->count; i++) {
        const int *atoms = list->items[i].atoms;
        printf("%s[%d, %d, %d, %d]", i > 0 ? ", " : "", atoms[0] + 1, atoms[1] + 1, atoms[2] + 1,
               atoms[3] + 1);
    }
    printf("]");
}

static bool show_set(const struct ga_mm_topology *topology, int frames) {
    static const char *const kinds[] = {"optimised", "rigid", "thermal"};
    size_t count = 3 * (size_t)topology->atom_count * (size_t)frames;
    double *xyz = calloc(count + 1, sizeof *xyz);
    struct ga_sampling sampling = {0};
    struct ga_dihedral_list backbone = {0};
    bool ok = xyz && fread(xyz, sizeof *xyz, count, stdin) == count &&
              ga_analyse_sampling(&sampling, topology, xyz, frames) &&
              ga_list_backbone(&backbone, topology);
    printf("{\"kind\": \"%s\"", kinds[sampling.kind]);
    print_list("driven", &sampling.driven);
    print_list("restrained", &sampling.restrained);
    print_list("sampled", &sampling.sampled);
    print_list("backbone", &backbone);
    printf("}\n");
    ga_sampling_free(&sampling);
    free(backbone.items);
    free(xyz);
    return ok;
}

int main(int argc, char **argv) {
    struct ga_error error = {"bad input"};
    struct ga_mm_topology topology = {0};
    bool ok = argc == 2 && ga_prmtop_read_in(GA_VACUUM, argv[1], &topology, &error);
    double frames = 0;
    while (ok && !feof(stdin) && !ferror(stdin) && fread(&frames, sizeof frames, 1, stdin) == 1)
        ok = show_set(&topology, (int)frames);
    ga_topology_free(&topology);
    if (!ok)
        fprintf(stderr, "%s\n", error.message);
    return !ok;
}
