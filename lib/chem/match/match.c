/* A topology's molecules and residues, and the state of a search among them. */
#include <stdlib.h>
#include <string.h>

#include "lib/chem/match/internal.h"

static bool is_extra_point(const struct ga_mm_atom *atom) {
    return atom->element == 0 && (atom->mass <= 0 || strcmp(atom->type, "(EP)") == 0);
}

struct ga_neighbours ga_neighbours_of(const struct ga_mm_topology *topology, int atom) {
    struct ga_neighbours real = {0};
    const struct ga_mm_atom *own = &topology->atoms[atom];
    for (int i = 0; i < own->neighbour_count; i++)
        if (!is_extra_point(&topology->atoms[own->neighbours[i]]))
            real.atoms[real.count++] = own->neighbours[i];
    return real;
}

/* Breadth first, with `members` as the queue. */
static void add_molecule(struct ga_molecule_index *index, const struct ga_mm_topology *topology,
                         int root) {
    int molecule = index->count++;
    int end = index->starts[molecule];
    index->members[end] = root;
    index->places[root] = end++;
    for (int at = index->starts[molecule]; at < end; at++) {
        int atom = index->members[at];
        struct ga_neighbours near = ga_neighbours_of(topology, atom);
        uint64_t kind = 32 * (uint64_t)topology->atoms[atom].element + (uint64_t)near.count;
        index->molecules[atom] = molecule;
        index->formulas[molecule] += kind * kind * kind;
        for (int i = 0; i < near.count; i++) {
            if (index->places[near.atoms[i]] < 0) {
                index->members[end] = near.atoms[i];
                index->places[near.atoms[i]] = end++;
            }
        }
    }
    index->starts[molecule + 1] = end;
}

bool ga_index_molecules(struct ga_molecule_index *index, const struct ga_mm_topology *topology) {
    size_t room = (size_t)topology->atom_count + 1;
    *index = (struct ga_molecule_index){.starts = calloc(room, sizeof(int)),
                                        .members = calloc(room, sizeof(int)),
                                        .places = calloc(room, sizeof(int)),
                                        .molecules = calloc(room, sizeof(int)),
                                        .formulas = calloc(room, sizeof(uint64_t))};
    if (!index->starts || !index->members || !index->places || !index->molecules ||
        !index->formulas)
        return false;
    for (int atom = 0; atom < topology->atom_count; atom++)
        index->places[atom] = index->molecules[atom] = -1;
    for (int atom = 0; atom < topology->atom_count; atom++)
        if (index->places[atom] < 0 && !is_extra_point(&topology->atoms[atom]))
            add_molecule(index, topology, atom);
    return true;
}

void ga_molecule_index_free(struct ga_molecule_index *index) {
    free(index->starts);
    free(index->members);
    free(index->places);
    free(index->molecules);
    free(index->formulas);
}

int *ga_residue_starts(const struct ga_mm_topology *topology) {
    int *starts = calloc((size_t)topology->residue_count + 1, sizeof *starts);
    for (int atom = 0; starts && atom < topology->atom_count; atom++)
        starts[topology->atoms[atom].residue + 1] = atom + 1;
    return starts;
}

bool ga_match_open(struct ga_match *match, const struct ga_mm_topology *system) {
    *match = (struct ga_match){.system = system, .residue_starts = ga_residue_starts(system)};
    if (ga_index_molecules(&match->index, system))
        match->found_whole = calloc((size_t)match->index.count + 1, sizeof(bool));
    return match->residue_starts && match->found_whole;
}

void ga_match_clear(struct ga_match *match) {
    match->count = match->miss_count = 0;
    memset(match->found_whole, 0, (size_t)match->index.count * sizeof(bool));
}

void ga_match_close(struct ga_match *match) {
    free(match->counterparts);
    free(match->misses);
    ga_molecule_index_free(&match->index);
    free(match->found_whole);
    free(match->residue_starts);
    *match = (struct ga_match){0};
}

bool ga_add_counterpart(struct ga_match *match, struct ga_counterpart counterpart) {
    struct ga_counterpart *added =
        ga_array_push(&match->counterparts, &match->count, sizeof *added);
    if (added)
        *added = counterpart;
    return added != NULL;
}
