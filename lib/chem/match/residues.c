/* Finds a bond of a linked residue in every residue of that name. Heavy atoms go by their names,
 * and must have the same elements and bonds. Hydrogens, which programs name in many ways, go by the
 * atom that holds them, and so do the atoms of other residues. */
#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"
#include "lib/chem/match/internal.h"

/* --- Residues */

struct residue {
    const struct ga_mm_topology *topology;
    int number;
    int first, end; /* its atoms */
};

static struct residue residue_at(const struct ga_mm_topology *topology, const int *starts,
                                 int atom) {
    int number = topology->atoms[atom].residue;
    return (struct residue){topology, number, starts[number], starts[number + 1]};
}

static const char *name_of(struct residue residue) {
    return residue.topology->atoms[residue.first].residue_name;
}

static bool holds(struct residue residue, int atom) {
    return atom >= residue.first && atom < residue.end;
}

static bool is_heavy(struct residue residue, int atom) {
    return residue.topology->atoms[atom].element > 1;
}

static int count_heavy(struct residue residue) {
    int count = 0;
    for (int atom = residue.first; atom < residue.end; atom++)
        count += is_heavy(residue, atom);
    return count;
}

/* The first atom with the name and element of `like`; or -1. */
static int find_namesake(struct residue residue, const struct ga_mm_atom *like) {
    for (int atom = residue.first; atom < residue.end; atom++) {
        const struct ga_mm_atom *own = &residue.topology->atoms[atom];
        if (own->element == like->element && strcmp(own->name, like->name) == 0)
            return atom;
    }
    return -1;
}

/* A bond to another residue. */
struct link {
    int inner, outer;
};

struct links {
    int count;
    struct link last;
};

static struct links links_of(struct residue residue) {
    struct links links = {0};
    for (int atom = residue.first; atom < residue.end; atom++) {
        struct ga_neighbours near = ga_neighbours_of(residue.topology, atom);
        for (int k = 0; k < near.count; k++) {
            if (!holds(residue, near.atoms[k])) {
                links.last = (struct link){atom, near.atoms[k]};
                links.count++;
            }
        }
    }
    return links;
}

/* ACE, NME, NHE, OME and the like, which stand for whatever a residue is bonded to. */
static bool is_cap(struct residue residue) {
    return count_heavy(residue) <= 3 && links_of(residue).count == 1;
}

/* What programs call any ligand. Such a name tells nothing, unless it is given between caps. */
static bool has_telling_name(struct residue residue, const int *starts) {
    static const char *const common[] = {"MOL", "LIG", "UNL", "UNK", "RES", "DRG",
                                         "INH", "***", "<0>", "<1>", "",    NULL};
    if (ga_find_word(common, name_of(residue)) < 0)
        return true;
    for (int atom = residue.first; atom < residue.end; atom++) {
        struct ga_neighbours near = ga_neighbours_of(residue.topology, atom);
        for (int k = 0; k < near.count; k++)
            if (!holds(residue, near.atoms[k]) &&
                !is_cap(residue_at(residue.topology, starts, near.atoms[k])))
                return false;
    }
    return !is_cap(residue);
}

/* --- One residue against another */

enum likeness { UNLIKE, ENDS_CHAIN, ALIKE };

struct substituents {
    int heavy, light, outer;
};

static struct substituents substituents_of(struct residue residue, int atom) {
    struct substituents found = {0};
    struct ga_neighbours near = ga_neighbours_of(residue.topology, atom);
    for (int k = 0; k < near.count; k++) {
        if (!holds(residue, near.atoms[k]))
            found.outer++;
        else if (is_heavy(residue, near.atoms[k]))
            found.heavy++;
        else
            found.light++;
    }
    return found;
}

/* False unless each heavy atom has a name of its own, which is in the other too. */
static bool map_by_names(struct residue own, struct residue other, int *images) {
    for (int atom = own.first; atom < own.end; atom++) {
        const struct ga_mm_atom *like = &own.topology->atoms[atom];
        if (!is_heavy(own, atom))
            continue;
        images[atom] = find_namesake(other, like);
        if (images[atom] < 0 || find_namesake(own, like) != atom)
            return false;
    }
    return true;
}

static bool keeps_bonds(struct residue own, struct residue other, const int *images, int atom) {
    struct ga_neighbours near = ga_neighbours_of(own.topology, atom);
    for (int k = 0; k < near.count; k++)
        if (holds(own, near.atoms[k]) && is_heavy(own, near.atoms[k]) &&
            !ga_are_bonded(other.topology, images[atom], images[near.atoms[k]]))
            return false;
    return true;
}

/* Where a chain ends, hydrogens or one atom such as OXT take the place of a link. */
static enum likeness compare_residues(struct residue own, struct residue other, int *images) {
    if (strcmp(name_of(own), name_of(other)) != 0 || !map_by_names(own, other, images))
        return UNLIKE;
    int lost_links = 0;
    for (int atom = own.first; atom < own.end; atom++) {
        if (!is_heavy(own, atom))
            continue;
        struct substituents a = substituents_of(own, atom);
        struct substituents b = substituents_of(other, images[atom]);
        bool same = a.heavy == b.heavy && a.light == b.light && a.outer == b.outer;
        if (!keeps_bonds(own, other, images, atom) || (!same && b.outer >= a.outer))
            return UNLIKE;
        lost_links += a.outer - b.outer;
    }
    if (count_heavy(other) > count_heavy(own) + lost_links || links_of(other).count == 0)
        return UNLIKE;
    return lost_links > 0 ? ENDS_CHAIN : ALIKE;
}

/* --- One bond of the pattern */

struct search {
    struct ga_match *match;
    const struct ga_pattern *pattern;
    int *starts; /* of the pattern's residues */
    int *images; /* by atom of the pattern; or -1 */

    const int *bond;        /* its two atoms */
    int first, count;       /* the propers about it */
    struct residue residue; /* that holds it */
    struct link link;       /* the bond itself, or a cap's link; otherwise -1 */
    bool partner_is_named;  /* the residue across the link must match too */
};

/* A bond to a cap belongs to the residue that is capped. A bond between two other residues needs
 * both, and one in a cap needs the residue that it caps. False if names cannot find the bond. */
static bool choose_residues(struct search *search) {
    const struct ga_mm_topology *topology = search->pattern->topology;
    bool swapped = is_cap(residue_at(topology, search->starts, search->bond[0]));
    struct link link = {search->bond[swapped], search->bond[!swapped]};
    struct residue own = residue_at(topology, search->starts, link.inner);
    struct links links = links_of(own);
    if (holds(own, link.outer))
        link = is_cap(own) ? links.last : (struct link){-1, -1};
    search->residue = own;
    search->link = link;
    search->partner_is_named = false;
    if (link.outer >= 0) {
        struct residue partner = residue_at(topology, search->starts, link.outer);
        search->partner_is_named = is_cap(own) || !is_cap(partner);
        if (search->partner_is_named && !has_telling_name(partner, search->starts))
            return false;
    }
    return links.count > 0 && has_telling_name(own, search->starts);
}

/* Maps the atom across the link, and its residue if that is named. */
static enum likeness follow_link(const struct search *search, struct residue found) {
    const struct ga_mm_topology *topology = search->pattern->topology;
    int outer = search->link.outer;
    int inner = search->images[search->link.inner];
    struct ga_neighbours near = {0};
    if (inner >= 0)
        near = ga_neighbours_of(found.topology, inner);
    for (int k = 0; k < near.count; k++) {
        int atom = near.atoms[k];
        if (holds(found, atom) ||
            found.topology->atoms[atom].element != topology->atoms[outer].element)
            continue;
        search->images[outer] = atom;
        if (!search->partner_is_named)
            return ALIKE;
        enum likeness likeness = compare_residues(
            residue_at(topology, search->starts, outer),
            residue_at(found.topology, search->match->residue_starts, atom), search->images);
        if (likeness != UNLIKE && search->images[outer] == atom)
            return likeness;
    }
    return UNLIKE;
}

/* How well two atoms go together: by their images, their names, their elements, or not at all. */
static int rank_of_pair(const struct search *search, int atom, int image) {
    const struct ga_mm_atom *own = &search->pattern->topology->atoms[atom];
    const struct ga_mm_atom *other = &search->match->system->atoms[image];
    if (search->images[atom] >= 0)
        return search->images[atom] == image ? 0 : -1;
    if (own->element != other->element)
        return -1;
    return strcmp(own->name, other->name) == 0 ? 1 : 2;
}

static void remove_neighbour(struct ga_neighbours *list, int index) {
    list->atoms[index] = list->atoms[--list->count];
}

/* Gives each neighbour of an atom an image. False unless they pair off. */
static bool map_neighbours(const struct search *search, int atom) {
    struct ga_neighbours own = ga_neighbours_of(search->pattern->topology, atom);
    struct ga_neighbours other = ga_neighbours_of(search->match->system, search->images[atom]);
    for (int rank = 0; rank <= 2; rank++) {
        for (int i = own.count - 1; i >= 0; i--) {
            int k = other.count - 1;
            while (k >= 0 && rank_of_pair(search, own.atoms[i], other.atoms[k]) != rank)
                k--;
            if (k < 0)
                continue;
            search->images[own.atoms[i]] = other.atoms[k];
            remove_neighbour(&own, i);
            remove_neighbour(&other, k);
        }
    }
    return own.count == 0 && other.count == 0;
}

static bool add_miss(const struct search *search, enum ga_miss_kind kind, struct residue found,
                     int proper) {
    struct ga_match *match = search->match;
    struct ga_near_miss *added = ga_array_push(&match->misses, &match->miss_count, sizeof *added);
    if (added)
        *added = (struct ga_near_miss){kind, found.first, proper};
    return added != NULL;
}

/* Any proper of the system about the bond's image; or -1. */
static int proper_about_image(const struct search *search) {
    const struct ga_mm_topology *system = search->match->system;
    int b = search->images[search->bond[0]];
    int c = search->images[search->bond[1]];
    struct ga_neighbours before = ga_neighbours_of(system, b);
    struct ga_neighbours after = ga_neighbours_of(system, c);
    int proper = -1;
    for (int i = 0; proper < 0 && i < before.count; i++)
        for (int k = 0; proper < 0 && k < after.count; k++)
            proper = ga_proper_index(system, (int[]){before.atoms[i], b, c, after.atoms[k]});
    return proper;
}

/* The torsions about a bond are fitted together, so it gets all of them or none. */
static bool add_images(const struct search *search, struct residue found, bool ends_chain) {
    struct ga_match *match = search->match;
    const struct ga_pattern *pattern = search->pattern;
    int before = match->count;
    for (int i = search->first; i < search->first + search->count; i++) {
        int atoms[4];
        for (int k = 0; k < 4; k++)
            atoms[k] = search->images[pattern->topology->propers[i].atoms[k]];
        int proper = ga_proper_index(match->system, atoms);
        if (pattern->tags[i] < 0)
            continue;
        if (proper < 0 ||
            (ends_chain && !pattern->has_expected_terms(pattern->context, pattern->tags[i],
                                                        &match->system->propers[proper]))) {
            match->count = before;
            return add_miss(search, proper < 0 ? GA_OTHER_NEIGHBOURS : GA_OTHER_TERMS, found,
                            proper_about_image(search));
        }
        if (!ga_add_counterpart(match, (struct ga_counterpart){proper, pattern->tags[i], true}))
            return false;
    }
    return true;
}

static bool try_residue(const struct search *search, struct residue found) {
    struct residue own = search->residue;
    if (strcmp(name_of(own), name_of(found)) != 0)
        return !map_by_names(own, found, search->images) ||
               count_heavy(own) != count_heavy(found) || is_cap(own) ||
               add_miss(search, GA_OTHER_NAME, found, -1);
    for (int atom = 0; atom < own.topology->atom_count; atom++)
        search->images[atom] = -1;
    enum likeness likeness = compare_residues(own, found, search->images);
    if (likeness == UNLIKE)
        return add_miss(search, GA_OTHER_ATOMS, found, -1);
    enum likeness partner = search->link.outer < 0 ? ALIKE : follow_link(search, found);
    if (partner == UNLIKE || search->images[search->bond[0]] < 0 ||
        search->images[search->bond[1]] < 0)
        return true;
    if (!map_neighbours(search, search->bond[0]) || !map_neighbours(search, search->bond[1]))
        return add_miss(search, GA_OTHER_NEIGHBOURS, found, proper_about_image(search));
    return add_images(search, found, likeness == ENDS_CHAIN || partner == ENDS_CHAIN);
}

static bool is_wanted(const struct search *search) {
    for (int i = search->first; i < search->first + search->count; i++)
        if (search->pattern->tags[i] >= 0)
            return true;
    return false;
}

static bool find_bond(struct search *search, int bond) {
    const struct ga_match *match = search->match;
    search->bond = search->pattern->topology->bonds[bond].atoms;
    search->first = ga_propers_about(search->pattern->topology, bond, &search->count);
    if (!is_wanted(search) || !choose_residues(search))
        return true;
    for (int number = 0; number < match->system->residue_count; number++) {
        struct residue found =
            residue_at(match->system, match->residue_starts, match->residue_starts[number]);
        int molecule = match->index.molecules[found.first];
        if ((molecule < 0 || !match->found_whole[molecule]) && !try_residue(search, found))
            return false;
    }
    return true;
}

bool ga_match_residues(struct ga_match *match, const struct ga_pattern *pattern) {
    const struct ga_mm_topology *topology = pattern->topology;
    struct search search = {.match = match,
                            .pattern = pattern,
                            .starts = ga_residue_starts(topology),
                            .images = calloc((size_t)topology->atom_count, sizeof(int))};
    bool ok = search.starts && search.images;
    for (int bond = 0; ok && bond < topology->bond_count; bond++)
        ok = find_bond(&search, bond);
    free(search.starts);
    free(search.images);
    return ok;
}
