/* Finds whole molecules by the graph of their elements and bonds. Symmetry labels guide the search
 * for a mapping, but prove nothing: decalin and bicyclopentyl have the same. */
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "lib/chem/match/internal.h"

/* One molecule, whose atoms are numbered in the order of its index. Starts as {0}. */
struct graph {
    struct ga_mm_topology topology; /* only the atoms' elements and neighbours */
    const int *members;
    uint64_t *labels;
};

static void graph_free(struct graph *graph) {
    free(graph->topology.atoms);
    free(graph->labels);
    *graph = (struct graph){0};
}

/* Free the graph even if this runs out of memory. */
static bool extract(struct graph *graph, const struct ga_mm_topology *topology,
                    const struct ga_molecule_index *index, int molecule) {
    int start = index->starts[molecule];
    int count = index->starts[molecule + 1] - start;
    struct ga_mm_atom *atoms = calloc((size_t)count, sizeof *atoms);
    *graph = (struct graph){{.atom_count = count, .atoms = atoms}, index->members + start, NULL};
    for (int i = 0; atoms && i < count; i++) {
        struct ga_neighbours near = ga_neighbours_of(topology, graph->members[i]);
        atoms[i].element = topology->atoms[graph->members[i]].element;
        atoms[i].neighbour_count = near.count;
        for (int k = 0; k < near.count; k++)
            atoms[i].neighbours[k] = index->places[near.atoms[k]] - start;
    }
    graph->labels = atoms ? ga_symmetry_labels(&graph->topology) : NULL;
    return graph->labels != NULL;
}

/* --- Mapping one graph on another of as many atoms */

struct mapping {
    const struct graph *own, *other;
    int *images; /* by own atom */
    int *tried;  /* candidates, by own atom */
    bool *taken; /* by other atom */
};

static bool can_be_image(const struct mapping *mapping, int atom, int image) {
    if (mapping->taken[image] || mapping->own->labels[atom] != mapping->other->labels[image])
        return false;
    const struct ga_mm_atom *own = &mapping->own->topology.atoms[atom];
    for (int k = 0; k < own->neighbour_count; k++)
        if (own->neighbours[k] < atom &&
            !ga_are_bonded(&mapping->other->topology, mapping->images[own->neighbours[k]], image))
            return false;
    return true;
}

/* The first atom may go anywhere, and any other beside an earlier neighbour. -1 if none is left. */
static int next_image(const struct mapping *mapping, int atom) {
    const struct ga_mm_atom *beside = NULL;
    const struct ga_mm_atom *own = &mapping->own->topology.atoms[atom];
    for (int k = 0; k < own->neighbour_count; k++)
        if (own->neighbours[k] < atom)
            beside = &mapping->other->topology.atoms[mapping->images[own->neighbours[k]]];
    int candidates = beside ? beside->neighbour_count : mapping->other->topology.atom_count;
    while (mapping->tried[atom] < candidates) {
        int candidate = mapping->tried[atom]++;
        int image = beside ? beside->neighbours[candidate] : candidate;
        if (can_be_image(mapping, atom, image))
            return image;
    }
    return -1;
}

/* Backtracks, but never to swap the hydrogens or other terminal atoms of a group: that cannot help,
 * and would double the work with each. */
static bool find_mapping(const struct mapping *mapping) {
    int count = mapping->own->topology.atom_count;
    memset(mapping->taken, 0, (size_t)count * sizeof(bool));
    int atom = mapping->tried[0] = 0;
    while (atom >= 0 && atom < count) {
        int image = next_image(mapping, atom);
        if (image >= 0) {
            mapping->images[atom] = image;
            mapping->taken[image] = true;
            mapping->tried[++atom] = 0;
        } else if (--atom >= 0) {
            mapping->taken[mapping->images[atom]] = false;
            if (atom > 0 && mapping->own->topology.atoms[atom].neighbour_count == 1)
                mapping->tried[atom] = INT_MAX;
        }
    }
    return atom == count;
}

/* --- One molecule of the pattern */

struct search {
    struct ga_match *match;
    const struct ga_pattern *pattern;
    struct ga_molecule_index index; /* of the pattern */
    int molecule;
    struct graph graph;
    struct mapping mapping;
};

static bool is_wanted(const struct search *search, int proper) {
    int atom = search->pattern->topology->propers[proper].atoms[1];
    return search->pattern->tags[proper] >= 0 && search->index.molecules[atom] == search->molecule;
}

/* Of an atom of a proper, in the graph. */
static int place_of(const struct search *search, int proper, int k) {
    int atom = search->pattern->topology->propers[proper].atoms[k];
    return search->index.places[atom] - search->index.starts[search->molecule];
}

static bool are_equivalent(const struct search *search, int first, int second) {
    const uint64_t *labels = search->graph.labels;
    bool forwards = true;
    bool backwards = true;
    for (int k = 0; k < 4; k++) {
        uint64_t label = labels[place_of(search, first, k)];
        forwards = forwards && label == labels[place_of(search, second, k)];
        backwards = backwards && label == labels[place_of(search, second, 3 - k)];
    }
    return forwards || backwards;
}

/* The mapping is one of several if the molecule is symmetric, so every tag that another could give
 * follows the proper's own. */
static bool add_image(const struct search *search, int proper) {
    const int *tags = search->pattern->tags;
    int atoms[4];
    for (int k = 0; k < 4; k++)
        atoms[k] =
            search->mapping.other->members[search->mapping.images[place_of(search, proper, k)]];
    int found = ga_proper_index(search->match->system, atoms);
    bool ok =
        ga_add_counterpart(search->match, (struct ga_counterpart){found, tags[proper], false});
    for (int i = 0; ok && i < search->pattern->topology->proper_count; i++)
        if (tags[i] != tags[proper] && is_wanted(search, i) && are_equivalent(search, proper, i))
            ok = ga_add_counterpart(search->match, (struct ga_counterpart){found, tags[i], false});
    return ok;
}

static bool try_molecule(struct search *search, int candidate) {
    struct ga_match *match = search->match;
    struct graph other;
    bool ok = extract(&other, match->system, &match->index, candidate);
    search->mapping.other = &other;
    if (ok && find_mapping(&search->mapping)) {
        match->found_whole[candidate] = true;
        for (int i = 0; ok && i < search->pattern->topology->proper_count; i++)
            ok = !is_wanted(search, i) || add_image(search, i);
    }
    search->mapping.other = NULL;
    graph_free(&other);
    return ok;
}

static int size_of(const struct ga_molecule_index *index, int molecule) {
    return index->starts[molecule + 1] - index->starts[molecule];
}

static bool find_copies(struct search *search) {
    const struct ga_molecule_index *system = &search->match->index;
    int size = size_of(&search->index, search->molecule);
    if (size < 4) /* it has no torsion */
        return true;
    bool ok = extract(&search->graph, search->pattern->topology, &search->index, search->molecule);
    for (int i = 0; ok && i < system->count; i++)
        if (system->formulas[i] == search->index.formulas[search->molecule] &&
            size_of(system, i) == size)
            ok = try_molecule(search, i);
    graph_free(&search->graph);
    return ok;
}

bool ga_match_molecules(struct ga_match *match, const struct ga_pattern *pattern) {
    size_t room = (size_t)pattern->topology->atom_count + 1;
    int *images = calloc(room, sizeof *images);
    int *tried = calloc(room, sizeof *tried);
    bool *taken = calloc(room, sizeof *taken);
    struct search search = {.match = match, .pattern = pattern};
    search.mapping = (struct mapping){&search.graph, NULL, images, tried, taken};
    bool ok = ga_index_molecules(&search.index, pattern->topology) && images && tried && taken;
    for (; ok && search.molecule < search.index.count; search.molecule++)
        ok = find_copies(&search);
    ga_molecule_index_free(&search.index);
    free(images);
    free(tried);
    free(taken);
    return ok;
}
