/* Whether frames are optimised, rigid or thermal, as their bond lengths and angles show. */
#include <math.h>
#include <stdlib.h>

#include "lib/base/maths.h"
#include "lib/chem/scan/internal.h"

static double bond_length(const struct ga_examined *frames, int frame, int bond) {
    const int *atoms = frames->topology->bonds[bond].atoms;
    return ga_atom_distance(frames->xyz[frame], atoms[0], atoms[1]);
}

static double bond_angle(const struct ga_examined *frames, int frame, int angle) {
    return ga_angle_radians(frames->xyz[frame], frames->topology->angles[angle].atoms) *
           GA_DEGREES_PER_RADIAN;
}

/* --- Rigid frames: many conformers share their bond lengths and angles */

/* The limits are a little over what rounding to three decimals can do. */
static bool have_same_skeleton(const struct ga_examined *frames, int a, int b) {
    for (int i = 0; i < frames->topology->bond_count; i++)
        if (fabs(bond_length(frames, a, i) - bond_length(frames, b, i)) > 0.0025)
            return false;
    for (int i = 0; i < frames->topology->angle_count; i++)
        if (fabs(bond_angle(frames, a, i) - bond_angle(frames, b, i)) > 0.2)
            return false;
    return true;
}

static bool are_same_conformer(const struct ga_examined *frames, int a, int b) {
    for (int i = 0; i < frames->topology->proper_count; i++) {
        const int *atoms = frames->topology->propers[i].atoms;
        double first = 0;
        double second = 0;
        if (ga_dihedral_degrees(frames->xyz[a], atoms, &first) &&
            ga_dihedral_degrees(frames->xyz[b], atoms, &second) &&
            fabs(remainder(first - second, 360)) > 8)
            return false;
    }
    return true;
}

/* How many frames are unlike each other. It stops counting at `enough`. */
static int count_unlike(const struct ga_examined *frames,
                        bool (*are_alike)(const struct ga_examined *, int, int), int enough) {
    int unlike[GA_MOST_EXAMINED];
    int count = 0;
    for (int frame = 0; frame < frames->count && count < enough; frame++) {
        int match = 0;
        while (match < count && !are_alike(frames, unlike[match], frame))
            match++;
        if (match == count)
            unlike[count++] = frame;
    }
    return count;
}

/* Symmetry, and rotors that hardly feel each other, let a few minima share a skeleton too. */
static bool are_rigid(const struct ga_examined *frames) {
    enum { CONFORMERS_PER_SKELETON = 10, MOST_SKELETONS = 8 };
    int skeletons = count_unlike(frames, have_same_skeleton, MOST_SKELETONS + 1);
    int needed = skeletons * CONFORMERS_PER_SKELETON;
    return skeletons == 1 || (skeletons <= MOST_SKELETONS &&
                              count_unlike(frames, are_same_conformer, needed) == needed);
}

/* --- Thermal frames: nearly every length and angle scatters, not just those near a turning bond */

typedef double measure(const struct ga_examined *frames, int frame, int index);

static double standard_deviation(const struct ga_examined *frames, measure *value, int index) {
    double origin = value(frames, 0, index);
    double sum = 0;
    double squares = 0;
    for (int frame = 1; frame < frames->count; frame++) {
        double shift = value(frames, frame, index) - origin;
        sum += shift;
        squares += shift * shift;
    }
    return sqrt(fmax(0, squares - sum * sum / frames->count) / (frames->count - 1));
}

/* The lower quartile of the standard deviations, leaving out those up to `frozen`. */
static bool find_scatter(const struct ga_examined *frames, measure *value, int count, double frozen,
                         double *scatter) {
    double *deviations = calloc((size_t)count + 1, sizeof *deviations);
    if (!deviations)
        return false;
    int moving = 0;
    for (int i = 0; i < count; i++) {
        deviations[moving] = standard_deviation(frames, value, i);
        moving += deviations[moving] > frozen;
    }
    struct ga_row_value *sorted = ga_sorted_values(deviations, ga_max(moving, 1));
    bool ok = sorted != NULL;
    *scatter = ok ? sorted[moving / 4].value : 0;
    free(deviations);
    free(sorted);
    return ok;
}

/* At 300 K lengths scatter by 0.03 angstroms, unless they are constrained, and angles by 4 degrees.
 * In relaxed scans the quartiles stay below 0.003 and 1. */
bool ga_find_frame_kind(const struct ga_examined *frames, enum ga_frame_kind *kind) {
    const double rounding = 0.0007; /* all that a constrained length scatters by */
    double lengths = 0;
    double angles = 0;
    if (!find_scatter(frames, bond_length, frames->topology->bond_count, rounding, &lengths) ||
        !find_scatter(frames, bond_angle, frames->topology->angle_count, 0, &angles))
        return false;
    if ((lengths > 0.006 && angles > 0.6) || angles > 2.5)
        *kind = GA_THERMAL_FRAMES;
    else
        *kind = are_rigid(frames) ? GA_RIGID_FRAMES : GA_OPTIMISED_FRAMES;
    return true;
}
