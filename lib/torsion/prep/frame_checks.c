#include "lib/torsion/prep/frame_checks.h"

#include <math.h>

#include "lib/base/maths.h"
#include "lib/chem/mm/mm.h"

/* Wider than the range from triple to single bonds, and narrower than that to a 1-3 distance. */
static const double most_strain = 0.3;
/* In angstroms: ten times what rounding to three decimals can do, and a turn of about a degree. */
static const double most_shift = 0.02;
/* In degrees. Restraining one dihedral about a bond leaves the others some play. */
static const double most_relaxation = 20;
static const double straightest_angle = 170;

static double distance(const struct ga_frame *frame, int first, int second) {
    return ga_atom_distance(frame->xyz, first, second);
}

static const char *likely_cause(const struct ga_mm_topology *topology,
                                const struct ga_frame *frame) {
    static const struct {
        double per_angstrom;
        const char *advice;
    } units[] = {{1.8897, "the frame seems to be in bohr; convert it to angstroms"},
                 {0.1, "the frame seems to be in nanometres; convert it to angstroms"}};
    for (size_t u = 0; u < sizeof units / sizeof *units; u++) {
        bool fits = true;
        for (int i = 0; fits && i < topology->bond_count; i++) {
            const struct ga_mm_bond *bond = &topology->bonds[i];
            double length = distance(frame, bond->atoms[0], bond->atoms[1]) / units[u].per_angstrom;
            fits = fabs(length - bond->length) <= most_strain * bond->length;
        }
        if (fits)
            return units[u].advice;
    }
    return "check that the file holds this molecule, whole, with its atoms in the topology's order";
}

bool ga_check_bonds(const struct ga_mm_topology *topology, const struct ga_frame *frame,
                    struct ga_error *error) {
    for (int i = 0; i < topology->bond_count; i++) {
        const struct ga_mm_bond *bond = &topology->bonds[i];
        double length = distance(frame, bond->atoms[0], bond->atoms[1]);
        if (bond->stiffness == 0 || fabs(length - bond->length) <= most_strain * bond->length)
            continue;
        ga_error_at_frame(error, frame);
        ga_error_add(error, "the bond %s is %.3g angstroms long, where %s has %.3g; %s",
                     ga_atoms_label(topology, bond->atoms, 2).text, length, topology->file,
                     bond->length, likely_cause(topology, frame));
        return false;
    }
    return true;
}

static void start_mismatch(const struct ga_frame *frame, const struct ga_frame *other,
                           struct ga_error *error) {
    ga_error_at_frame(error, other);
    ga_error_add(error, "this energy's geometry is not frame %ld of %s: ", frame->number,
                 frame->place.file);
}

bool ga_check_same_geometry(const struct ga_mm_topology *topology, const struct ga_frame *frame,
                            const struct ga_frame *other, struct ga_error *error) {
    int worst[2] = {0, 0};
    double largest = 0;
    for (int i = 0; i < topology->atom_count; i++) {
        for (int j = i + 1; j < topology->atom_count; j++) {
            double shift = fabs(distance(frame, i, j) - distance(other, i, j));
            if (shift > largest) {
                largest = shift;
                worst[0] = i;
                worst[1] = j;
            }
        }
    }
    if (largest <= most_shift)
        return true;
    start_mismatch(frame, other, error);
    ga_error_add(error,
                 "%s and %s are %.3f angstroms apart, not %.3f; check the order of the files or, "
                 "if one geometry was relaxed from the other, set 'relaxed: true'",
                 ga_atom_label(topology, worst[0]).text, ga_atom_label(topology, worst[1]).text,
                 distance(other, worst[0], worst[1]), distance(frame, worst[0], worst[1]));
    return false;
}

bool ga_check_same_conformer(const struct ga_mm_topology *topology,
                             const struct ga_instances *instances, const struct ga_frame *frame,
                             const struct ga_frame *other, struct ga_error *error) {
    if (!ga_check_bonds(topology, other, error))
        return false;
    for (int i = 0; i < instances->count; i++) {
        const int *atoms = instances->items[i].proper->atoms;
        double own = 0;
        double others = 0;
        if (!ga_sound_dihedral(frame->xyz, atoms, &own) ||
            !ga_sound_dihedral(other->xyz, atoms, &others) ||
            fabs(remainder(own - others, 360)) <= most_relaxation)
            continue;
        start_mismatch(frame, other, error);
        ga_error_add(error,
                     "%s is %.1f degrees, not %.1f; check the order of the files, and restrain "
                     "every fitted torsion while relaxing",
                     ga_atoms_label(topology, atoms, 4).text, others, own);
        return false;
    }
    return true;
}

bool ga_sound_dihedral(const double *xyz, const int atoms[4], double *degrees) {
    return ga_dihedral_degrees(xyz, atoms, degrees) &&
           ga_angle_radians(xyz, atoms) * GA_DEGREES_PER_RADIAN <= straightest_angle &&
           ga_angle_radians(xyz, atoms + 1) * GA_DEGREES_PER_RADIAN <= straightest_angle;
}
