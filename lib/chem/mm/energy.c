#include "lib/chem/mm/energy.h"

#include <math.h>

#include "lib/base/maths.h"
#include "lib/chem/mm/cmap.h"
#include "lib/chem/mm/geometry.h"
#include "lib/chem/mm/torsions.h"

/* In angstroms. No conformer comes near either limit, and within them all geometry is finite. */
static const double least_distance = 0.1;
static const double largest_coordinate = 1e6;

static bool check_coordinates(const struct ga_prmtop *prmtop, const double *xyz,
                              struct ga_place frame, struct ga_error *error) {
    for (int i = 0; i < 3 * prmtop->atom_count; i++)
        if (isnan(xyz[i]) || fabs(xyz[i]) > largest_coordinate)
            return GA_FAIL_AT(error, frame, "%s has a coordinate of %g angstroms",
                              ga_atom_label(prmtop, i / 3).text, xyz[i]);
    for (int i = 0; i < prmtop->atom_count; i++)
        for (int j = i + 1; j < prmtop->atom_count; j++)
            if (ga_squared_separation(xyz, i, j) < least_distance * least_distance)
                return GA_FAIL_AT(error, frame,
                                  "%s and %s overlap: they are %.3f angstroms apart; check the "
                                  "frame and its unit",
                                  ga_atom_label(prmtop, i).text, ga_atom_label(prmtop, j).text,
                                  sqrt(ga_squared_separation(xyz, i, j)));
    return true;
}

static double bond_energy(const struct ga_prmtop *prmtop, const double *xyz) {
    double sum = 0;
    for (int i = 0; i < prmtop->bond_count; i++) {
        const struct ga_mm_bond *bond = &prmtop->bonds[i];
        double length = sqrt(ga_squared_separation(xyz, bond->atoms[0], bond->atoms[1]));
        sum += bond->stiffness * (length - bond->length) * (length - bond->length);
    }
    return sum;
}

static double angle_energy(const struct ga_prmtop *prmtop, const double *xyz) {
    /* sander keeps cosines within 0.999, so a nitrile never counts as straighter than 177.4. */
    const double margin = 0.044725087168733454;
    double sum = 0;
    for (int i = 0; i < prmtop->angle_count; i++) {
        const struct ga_mm_angle *angle = &prmtop->angles[i];
        double radians = ga_angle_radians(xyz, angle->atoms);
        if (radians < margin)
            radians = margin;
        if (radians > GA_PI - margin)
            radians = GA_PI - margin;
        sum += angle->stiffness * (radians - angle->radians) * (radians - angle->radians);
    }
    return sum;
}

static double series_energy(const struct ga_mm_dihedral *dihedral, const double *xyz) {
    double cosine = 0;
    double sine = 0;
    if (!ga_dihedral_direction(xyz, dihedral->atoms, &cosine, &sine))
        return 0;
    double sum = 0;
    double cosine_n = 1; /* of n times the angle */
    double sine_n = 0;
    for (int i = 0, n = 0; i < dihedral->term_count; i++) {
        const struct ga_mm_term *term = &dihedral->terms[i];
        for (; n < term->periodicity; n++) {
            double turned = cosine_n * cosine - sine_n * sine;
            sine_n = sine_n * cosine + cosine_n * sine;
            cosine_n = turned;
        }
        sum += term->height + term->cosine * cosine_n + term->sine * sine_n;
    }
    return sum;
}

struct pair_energy {
    double vdw, electrostatic;
};

static inline struct pair_energy pair_energy(const struct ga_prmtop *prmtop, const double *xyz,
                                             int first, int second) {
    const struct ga_mm_vdw *vdw = ga_vdw_between(prmtop, first, second);
    double charges = prmtop->atoms[first].charge * prmtop->atoms[second].charge;
    double inverse_2 = 1 / ga_squared_separation(xyz, first, second);
    double inverse_6 = inverse_2 * inverse_2 * inverse_2;
    return (struct pair_energy){(vdw->repulsion * inverse_6 - vdw->dispersion) * inverse_6,
                                charges * sqrt(inverse_2)};
}

/* Returns the energy of the series, and adds that of the 1-4 pairs to `energy`. */
static double add_dihedrals(const struct ga_prmtop *prmtop, const double *xyz,
                            const struct ga_mm_dihedral *dihedrals, int count,
                            struct ga_mm_energy *energy) {
    double sum = 0;
    for (int i = 0; i < count; i++) {
        const struct ga_mm_dihedral *dihedral = &dihedrals[i];
        sum += series_energy(dihedral, xyz);
        if (!dihedral->has_pair)
            continue;
        struct pair_energy pair = pair_energy(prmtop, xyz, dihedral->atoms[0], dihedral->atoms[3]);
        energy->vdw_14 += pair.vdw / dihedral->scnb;
        energy->electrostatic_14 += pair.electrostatic / dihedral->scee;
    }
    return sum;
}

static struct pair_energy nonbonded_energy(const struct ga_prmtop *prmtop, const double *xyz) {
    struct pair_energy sum = {0, 0};
    for (int i = 0; i < prmtop->atom_count; i++) {
        const struct ga_mm_atom *atom = &prmtop->atoms[i];
        for (int j = i + 1, passed = 0; j < prmtop->atom_count; j++) {
            if (passed < atom->excluded_count && atom->excluded[passed] == j) {
                passed++;
                continue;
            }
            struct pair_energy pair = pair_energy(prmtop, xyz, i, j);
            sum.vdw += pair.vdw;
            sum.electrostatic += pair.electrostatic;
        }
    }
    return sum;
}

static bool add_cmaps(const struct ga_prmtop *prmtop, const double *xyz, struct ga_place frame,
                      double *sum, struct ga_error *error) {
    for (int i = 0; i < prmtop->cmap_count; i++) {
        const struct ga_mm_cmap *cmap = &prmtop->cmaps[i];
        double phi = 0;
        double psi = 0;
        if (!ga_dihedral_degrees(xyz, cmap->atoms, &phi) ||
            !ga_dihedral_degrees(xyz, cmap->atoms + 1, &psi))
            return GA_FAIL_AT(error, frame,
                              "three atoms of %s are in line, so their CMAP energy is undefined",
                              ga_atoms_label(prmtop, cmap->atoms, 5).text);
        *sum += ga_cmap_value(&prmtop->grids[cmap->grid], phi, psi);
    }
    return true;
}

bool ga_mm_energy(const struct ga_prmtop *prmtop, const double *xyz, struct ga_place frame,
                  struct ga_mm_energy *energy, struct ga_error *error) {
    struct ga_mm_energy e = {0};
    if (!check_coordinates(prmtop, xyz, frame, error) ||
        !add_cmaps(prmtop, xyz, frame, &e.cmap, error))
        return false;
    e.bond = bond_energy(prmtop, xyz);
    e.angle = angle_energy(prmtop, xyz);
    e.proper = add_dihedrals(prmtop, xyz, prmtop->propers, prmtop->proper_count, &e);
    e.improper = add_dihedrals(prmtop, xyz, prmtop->impropers, prmtop->improper_count, &e);
    struct pair_energy nonbonded = nonbonded_energy(prmtop, xyz);
    e.vdw = nonbonded.vdw;
    e.electrostatic = nonbonded.electrostatic;
    e.total = e.bond + e.angle + e.proper + e.improper + e.cmap + e.vdw_14 + e.electrostatic_14 +
              e.vdw + e.electrostatic;
    *energy = e;
    return isfinite(e.total) ||
           GA_FAIL_AT(error, frame, "the MM energy overflows; check the parameters in %s",
                      prmtop->file);
}
