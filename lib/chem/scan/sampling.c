/* Which dihedrals a set of frames drove, restrained or sampled. Angles are in degrees. */
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/maths.h"
#include "lib/chem/scan/internal.h"

/* --- What each dihedral does */

struct track {
    int atoms[4];
    int oddities; /* ways in which it is not the one that people would choose */
    double span;
    struct ga_grid grid; /* its evidence allows for how seldom such a dihedral is driven */
    struct ga_plateaus plateaus;
};

/* The propers about a bond, or the impropers of an atom with three neighbours. At most one of them
 * was driven or restrained, and the others follow it. */
struct hinge {
    int bond; /* or -1 */
    struct track main, most_regular, stillest;
    double contrast; /* the others' mean wobble over that of the stillest */
    bool tried, driven;
};

struct analysis {
    struct ga_examined frames;
    enum ga_frame_kind kind;
    int hinge_count;
    struct hinge *hinges;
    const struct track *lead; /* the clearest that was driven, or NULL */
    double play;              /* the most that a driven one has */
};

/* One frame from each of many equal stretches. Its place there varies, or the sample could fall in
 * step with the rows of a grid. */
static void choose_frames(struct ga_examined *frames, const double *xyz, int total) {
    frames->count = ga_min(total, GA_MOST_EXAMINED);
    for (int i = 0; i < frames->count; i++) {
        uint64_t first = (uint64_t)i * (uint64_t)total / (uint64_t)frames->count;
        uint64_t end = (uint64_t)(i + 1) * (uint64_t)total / (uint64_t)frames->count;
        uint64_t scrambled = ((uint64_t)i * (uint64_t)i * 0x9E3779B97F4A7C15U) >> 32;
        size_t frame = first + scrambled % (end - first);
        frames->xyz[i] = xyz + frame * 3 * (size_t)frames->topology->atom_count;
    }
}

/* Whether three of its atoms are mostly in line, as in a nitrile, so that its angle is noise. */
static bool is_straight(const struct ga_examined *frames, const int atoms[4]) {
    int checks = ga_min(frames->count, 5);
    int straight = 0;
    for (int i = 0; i < checks; i++) {
        const double *xyz = frames->xyz[i * frames->count / checks];
        double widest = fmax(ga_angle_radians(xyz, atoms), ga_angle_radians(xyz, atoms + 1));
        straight += widest * GA_DEGREES_PER_RADIAN > 165;
    }
    return 2 * straight > checks;
}

static bool is_rotor(const struct analysis *analysis, const struct hinge *hinge) {
    return hinge->bond >= 0 && analysis->frames.topology->bonds[hinge->bond].rotatable;
}

static bool is_top(const struct analysis *analysis, const struct hinge *hinge) {
    return hinge->bond >= 0 && ga_turns_top(analysis->frames.topology, hinge->bond);
}

/* People choose heavy ends for a proper, and turn an improper about one of its bonds. */
static int count_oddities(const struct ga_mm_topology *topology, const struct hinge *hinge,
                          const int atoms[4]) {
    if (hinge->bond < 0)
        return ga_are_bonded(topology, atoms[1], atoms[2]) ? 0 : 2;
    return (topology->atoms[atoms[0]].element == GA_HYDROGEN) +
           (topology->atoms[atoms[3]].element == GA_HYDROGEN);
}

static struct track follow(const struct analysis *analysis, const struct hinge *hinge,
                           const int atoms[4]) {
    struct track track = {0};
    struct ga_angles angles;
    memcpy(track.atoms, atoms, sizeof track.atoms);
    track.oddities = count_oddities(analysis->frames.topology, hinge, atoms);
    ga_measure_angles(&analysis->frames, atoms, &angles);
    track.span = ga_sort_round_circle(&angles);
    track.plateaus = ga_find_plateaus(&angles);
    /* In a rigid scan, only rounding tells the propers about a bond apart. */
    if (track.span > 3.5)
        track.grid = ga_find_grid(&angles, analysis->kind == GA_RIGID_FRAMES ? 0.1 : 0.005);
    /* Rings, impropers, tops and small movements are many, and some look regular by chance. */
    if (!is_rotor(analysis, hinge) || is_top(analysis, hinge) || track.span < 35)
        track.grid.evidence -= 6;
    return track;
}

static double regularity(const struct track *track) {
    return track->grid.evidence - 2 * track->oddities;
}

static double restlessness(const struct track *track) {
    return (track->plateaus.wobble + 0.05 * track->plateaus.off_round) * (1 + track->oddities);
}

/* The first of the dihedrals is the main one, which wins a tie. */
static bool add_hinge(struct analysis *analysis, int bond, const struct ga_held_dihedral *dihedrals,
                      int count) {
    const double finest = 0.01; /* wobble that coordinates can show */
    struct hinge hinge = {.bond = bond};
    int sound = 0;
    double wobbles = 0;
    for (int i = 0; i < count; i++) {
        if (is_straight(&analysis->frames, dihedrals[i].atoms))
            continue;
        struct track track = follow(analysis, &hinge, dihedrals[i].atoms);
        if (sound++ == 0)
            hinge.main = hinge.most_regular = hinge.stillest = track;
        if (track.grid.points > 0 && (hinge.most_regular.grid.points == 0 ||
                                      regularity(&track) > regularity(&hinge.most_regular)))
            hinge.most_regular = track;
        if (restlessness(&track) < restlessness(&hinge.stillest))
            hinge.stillest = track;
        wobbles += track.plateaus.wobble;
    }
    if (sound == 0)
        return true;
    double least = hinge.stillest.plateaus.wobble;
    hinge.contrast = sound > 1 ? (wobbles - least) / (sound - 1) / fmax(least, finest) : 1;
    struct hinge *added = ga_array_push(&analysis->hinges, &analysis->hinge_count, sizeof hinge);
    if (added)
        *added = hinge;
    return added != NULL;
}

static bool add_bond(struct analysis *analysis, int bond) {
    const struct ga_mm_topology *topology = analysis->frames.topology;
    struct ga_held_dihedral propers[GA_MOST_NEIGHBOURS * GA_MOST_NEIGHBOURS];
    int count = 0;
    int first = ga_propers_about(topology, bond, &count);
    int start = ga_main_proper(topology, bond) - first;
    for (int i = 0; i < count; i++)
        memcpy(propers[i].atoms, topology->propers[first + (start + i) % count].atoms,
               sizeof propers[i].atoms);
    return add_hinge(analysis, bond, propers, count);
}

/* Any two of the four atoms may be the axis. */
static bool add_centre(struct analysis *analysis, int centre) {
    const struct ga_mm_atom *atom = &analysis->frames.topology->atoms[centre];
    if (atom->neighbour_count != 3)
        return true;
    struct ga_held_dihedral impropers[6];
    for (int i = 0; i < 3; i++) {
        int a = atom->neighbours[i];
        int b = atom->neighbours[(i + 1) % 3];
        int c = atom->neighbours[(i + 2) % 3];
        impropers[i] = (struct ga_held_dihedral){{a, b, centre, c}};
        impropers[i + 3] = (struct ga_held_dihedral){{centre, a, b, c}};
    }
    return add_hinge(analysis, -1, impropers, 6);
}

static bool add_hinges(struct analysis *analysis) {
    const struct ga_mm_topology *topology = analysis->frames.topology;
    bool ok = true;
    for (int bond = 0; ok && bond < topology->bond_count; bond++)
        ok = add_bond(analysis, bond);
    for (int atom = 0; ok && atom < topology->atom_count; atom++)
        ok = add_centre(analysis, atom);
    return ok;
}

/* A top is apt to wander a little, or to hop between its three like wells, when it is left free. */
static bool goes_all_round(const struct analysis *analysis, const struct hinge *top) {
    struct ga_angles angles;
    ga_measure_angles(&analysis->frames, top->main.atoms, &angles);
    for (int i = 0; i < angles.count; i++)
        angles.degrees[i] = remainder(3 * angles.degrees[i], 360);
    return top->main.span > 180 && ga_sort_round_circle(&angles) > 180;
}

static bool is_sampled(const struct analysis *analysis, const struct hinge *hinge) {
    return is_rotor(analysis, hinge) && hinge->main.span >= 89 &&
           !ga_turns_methyl(analysis->frames.topology, hinge->bond) &&
           (!is_top(analysis, hinge) || goes_all_round(analysis, hinge));
}

/* --- Driven dihedrals */

static const double firm_evidence = 10;

/* Minima that differ, though no bond turns far, can hardly be anything but a short scan. */
static double least_evidence(const struct analysis *analysis) {
    if (analysis->kind == GA_THERMAL_FRAMES)
        return firm_evidence;
    for (int i = 0; i < analysis->hinge_count; i++)
        if (is_sampled(analysis, &analysis->hinges[i]))
            return 5;
    return analysis->lead ? 5 : 0;
}

static struct hinge *most_regular_untried(const struct analysis *analysis) {
    struct hinge *best = NULL;
    double evidence = least_evidence(analysis);
    for (int i = 0; i < analysis->hinge_count; i++) {
        struct hinge *hinge = &analysis->hinges[i];
        if (!hinge->tried && hinge->most_regular.grid.evidence > evidence) {
            best = hinge;
            evidence = hinge->most_regular.grid.evidence;
        }
    }
    return best;
}

static bool are_apart(const struct ga_angles *angles, int a, int b, double limit) {
    return fabs(remainder(angles->degrees[a] - angles->degrees[b], 360)) > limit;
}

/* Moves each frame from its group to a subgroup, of those at one point of this dihedral's grid. A
 * group is named by its first frame. Returns the number of groups. */
static int split_groups(const struct analysis *analysis, const struct track *track, int *groups) {
    struct ga_angles angles;
    int old[GA_MOST_EXAMINED];
    int count = 0;
    ga_measure_angles(&analysis->frames, track->atoms, &angles);
    memcpy(old, groups, sizeof old);
    for (int frame = 0; frame < angles.count; frame++) {
        int first = 0;
        while (first < frame && (groups[first] != first || old[first] != old[frame] ||
                                 are_apart(&angles, first, frame, track->grid.step / 2)))
            first++;
        groups[frame] = first;
        count += first == frame;
    }
    return count;
}

/* Whether the bond goes all round the circle, and jumps between neighbouring points of the scan. A
 * free rotor would keep to its wells, or turn smoothly. */
static bool is_scattered(const struct analysis *analysis, const struct hinge *hinge) {
    if (!is_rotor(analysis, hinge) || is_top(analysis, hinge) || hinge->main.span < 275)
        return false;
    struct ga_angles lead;
    struct ga_angles own;
    struct ga_row_value order[GA_MOST_EXAMINED];
    struct ga_row_value spare[GA_MOST_EXAMINED];
    ga_measure_angles(&analysis->frames, analysis->lead->atoms, &lead);
    ga_measure_angles(&analysis->frames, hinge->main.atoms, &own);
    for (int i = 0; i < lead.count; i++)
        order[i] = (struct ga_row_value){lead.degrees[i], i};
    ga_sort_values(order, spare, lead.count);
    int jumps = 0;
    int moves = 0; /* from one frame to another that is no copy of it */
    for (int i = 1; i < lead.count; i++) {
        int a = order[i - 1].row;
        int b = order[i].row;
        jumps += are_apart(&own, a, b, 45);
        moves += are_apart(&own, a, b, 1) || are_apart(&lead, a, b, 1);
    }
    return 2 * jumps > moves;
}

static bool have_same_step(const struct ga_grid *a, const struct ga_grid *b) {
    return fabs(a->step - b->step) < 0.02 * a->step;
}

/* A dihedral that is geared to a driven one may look regular too. But a second axis or a second
 * scan tells more frames apart, the axis of a sparse grid jumps about, and one that was driven in
 * concert has the same step and as little play. */
static bool is_driven_too(const struct analysis *analysis, const struct hinge *hinge,
                          int new_groups) {
    const struct ga_grid *grid = &hinge->most_regular.grid;
    const struct ga_grid *lead = &analysis->lead->grid;
    if (grid->evidence > firm_evidence && 2 * new_groups >= grid->points)
        return true;
    if (!is_rotor(analysis, hinge) || 2 * grid->points <= lead->points)
        return false;
    return (have_same_step(grid, lead) && grid->play < 2 * lead->play) ||
           is_scattered(analysis, hinge);
}

static bool mark_driven(struct analysis *analysis, struct ga_dihedral_list *driven) {
    int groups[GA_MOST_EXAMINED] = {0};
    int group_count = 1;
    for (struct hinge *hinge = most_regular_untried(analysis); hinge;
         hinge = most_regular_untried(analysis)) {
        const struct track *track = &hinge->most_regular;
        int finer[GA_MOST_EXAMINED];
        memcpy(finer, groups, sizeof finer);
        int finer_count = split_groups(analysis, track, finer);
        hinge->tried = true;
        hinge->driven =
            !analysis->lead || is_driven_too(analysis, hinge, finer_count - group_count);
        if (!hinge->driven)
            continue;
        memcpy(groups, finer, sizeof finer);
        group_count = finer_count;
        analysis->lead = analysis->lead ? analysis->lead : track;
        analysis->play = fmax(analysis->play, track->grid.play);
        if (!ga_list_dihedral(driven, track->atoms))
            return false;
    }
    return true;
}

/* Each coordinate of a Halton or Sobol sequence lies on a grid, of an odd step, but is no scan. */
static bool is_quasi_random(const struct analysis *analysis) {
    const struct ga_grid *lead = &analysis->lead->grid;
    if (lead->customary && lead->play < 0.2)
        return false;
    for (int i = 0; i < analysis->hinge_count; i++) {
        const struct hinge *hinge = &analysis->hinges[i];
        const struct ga_grid *grid = &hinge->most_regular.grid;
        bool is_axis = hinge->driven && (grid->customary || have_same_step(grid, lead) ||
                                         3 * grid->points <= analysis->frames.count);
        if (!is_axis && is_scattered(analysis, hinge))
            return true;
    }
    return false;
}

static bool find_driven(struct analysis *analysis, struct ga_dihedral_list *driven) {
    bool ok = mark_driven(analysis, driven);
    if (ok && analysis->lead && is_quasi_random(analysis)) {
        for (int i = 0; i < analysis->hinge_count; i++)
            analysis->hinges[i].driven = false;
        analysis->lead = NULL;
        free(driven->items);
        *driven = (struct ga_dihedral_list){0};
    }
    return ok;
}

/* --- Restrained dihedrals. A torque on a free bond turns all its propers alike. A restraint stops
 * just one, most often at a round angle, and the others go on moving as the bond angles bend. */

enum restraint { FREE, PLAUSIBLE, CLEAR };

static bool is_conjugated(const struct analysis *analysis, const struct hinge *hinge) {
    const struct ga_mm_topology *topology = analysis->frames.topology;
    const int *ends = topology->bonds[hinge->bond].atoms;
    return topology->atoms[ends[0]].neighbour_count <= 3 &&
           topology->atoms[ends[1]].neighbour_count <= 3 && hinge->stillest.plateaus.off_plane < 20;
}

/* As weak a restraint would have given the driven dihedrals, which bear more torque, more play. */
static bool is_still(const struct analysis *analysis, const struct track *track) {
    const double most_wobble = 1.2;
    double limit = analysis->lead ? fmin(most_wobble, 2 * analysis->play + 0.02) : most_wobble;
    return track->plateaus.count > 0 && track->plateaus.wobble <= limit;
}

static enum restraint judge_restraint(const struct analysis *analysis, const struct hinge *hinge) {
    const struct ga_plateaus *rest = &hinge->stillest.plateaus;
    if (hinge->bond < 0 || hinge->driven || !is_still(analysis, &hinge->stillest))
        return FREE;
    if (analysis->kind == GA_RIGID_FRAMES) /* where all but the driven bonds are still */
        return is_rotor(analysis, hinge) && rest->stepped ? CLEAR : FREE;
    bool planar = rest->off_plane < 3; /* where symmetry could keep it */
    bool exact = rest->wobble < 0.06 && rest->off_round < 0.04;
    if (!is_rotor(analysis, hinge))
        return exact && !planar && hinge->contrast > 5 ? CLEAR : FREE;
    /* The minima of an ensemble repeat a planar angle exactly. */
    enum restraint at_most = planar && !analysis->lead ? PLAUSIBLE : CLEAR;
    if (is_top(analysis, hinge) || is_conjugated(analysis, hinge))
        return rest->off_round < 0.3 && hinge->contrast > 7 ? at_most : FREE;
    bool round = rest->off_round < 1.5;
    if (hinge->contrast > (round && !planar ? 3 : 5) || (exact && !planar))
        return at_most;
    return rest->off_round < (hinge->contrast > 2 ? 1.5 : 0.3) ? PLAUSIBLE : FREE;
}

/* Where one dihedral was clearly restrained, others are likely to have been. */
static bool find_restrained(const struct analysis *analysis, struct ga_sampling *sampling) {
    enum restraint needed = CLEAR;
    for (int i = 0; i < analysis->hinge_count; i++)
        if (judge_restraint(analysis, &analysis->hinges[i]) == CLEAR)
            needed = PLAUSIBLE;
    bool ok = true;
    for (int i = 0; ok && i < analysis->hinge_count; i++) {
        const struct track *track = &analysis->hinges[i].stillest;
        if (judge_restraint(analysis, &analysis->hinges[i]) >= needed &&
            !ga_lists_bond(&sampling->driven, track->atoms + 1))
            ok = ga_list_dihedral(
                track->plateaus.stepped ? &sampling->driven : &sampling->restrained, track->atoms);
    }
    return ok;
}

/* --- Sampled bonds */

static bool find_sampled(const struct analysis *analysis, struct ga_sampling *sampling) {
    bool ok = true;
    for (int i = 0; ok && i < analysis->hinge_count; i++) {
        const int *atoms = analysis->hinges[i].main.atoms;
        if (!ga_lists_bond(&sampling->restrained, atoms + 1) &&
            is_sampled(analysis, &analysis->hinges[i]))
            ok = ga_list_dihedral(&sampling->sampled, atoms);
    }
    return ok;
}

/* --- The whole */

bool ga_analyse_sampling(struct ga_sampling *sampling, const struct ga_mm_topology *topology,
                         const double *xyz, int frames) {
    *sampling = (struct ga_sampling){.kind = GA_OPTIMISED_FRAMES};
    if (frames < 2)
        return true;
    struct analysis analysis = {.frames.topology = topology};
    choose_frames(&analysis.frames, xyz, frames);
    bool ok = ga_find_frame_kind(&analysis.frames, &analysis.kind) && add_hinges(&analysis) &&
              find_driven(&analysis, &sampling->driven);
    ok = ok && (analysis.kind == GA_THERMAL_FRAMES || find_restrained(&analysis, sampling)) &&
         (sampling->driven.count > 0 || find_sampled(&analysis, sampling));
    sampling->kind = analysis.kind;
    free(analysis.hinges);
    return ok;
}

void ga_sampling_free(struct ga_sampling *sampling) {
    free(sampling->driven.items);
    free(sampling->restrained.items);
    free(sampling->sampled.items);
    *sampling = (struct ga_sampling){0};
}
