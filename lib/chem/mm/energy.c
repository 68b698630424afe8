/* AMBER's energy (Cornell et al., J. Am. Chem. Soc. 117, 5179, 1995), in kcal/mol:
 *
 *   E = sum over bonds of k (r - r0)^2 + sum over angles of k (theta - theta0)^2
 *     + sum over dihedrals' terms of V (1 + cos(n phi - phase))
 *     + sum over pairs of A / r^12 - B / r^6 + q1 q2 / r
 *
 * 1-4 pairs are divided by SCNB and SCEE, and ff19SB adds correction maps. */
#include <math.h>

#include "lib/base/maths.h"
#include "lib/chem/mm/mm.h"

/* --- Geometry */

struct vector {
    double x, y, z;
};

static double dot(struct vector a, struct vector b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static struct vector cross(struct vector a, struct vector b) {
    return (struct vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline struct vector displacement(const double *xyz, int from, int to) {
    const double *a = xyz + 3 * (size_t)from;
    const double *b = xyz + 3 * (size_t)to;
    return (struct vector){b[0] - a[0], b[1] - a[1], b[2] - a[2]};
}

static inline double squared_distance(const double *xyz, int from, int to) {
    struct vector d = displacement(xyz, from, to);
    return dot(d, d);
}

double ga_angle_radians(const double *xyz, const int atoms[3]) {
    struct vector a = displacement(xyz, atoms[1], atoms[0]);
    struct vector b = displacement(xyz, atoms[1], atoms[2]);
    struct vector normal = cross(a, b);
    return ga_atan2(sqrt(dot(normal, normal)), dot(a, b));
}

/* With bonds b1, b2, b3 and normals m = b1 x b2, n = b2 x b3: cos(phi) = m.n / |m||n| and
 * sin(phi) = |b2| b1.n / |m||n|. */
static bool dihedral_direction(const double *xyz, const int atoms[4], double *cosine,
                               double *sine) {
    const double least_normal = 1e-3; /* square angstroms; sander's test for atoms in line */
    struct vector near = displacement(xyz, atoms[0], atoms[1]);
    struct vector axis = displacement(xyz, atoms[1], atoms[2]);
    struct vector far = displacement(xyz, atoms[2], atoms[3]);
    struct vector near_normal = cross(near, axis);
    struct vector far_normal = cross(axis, far);
    double near_size = sqrt(dot(near_normal, near_normal));
    double far_size = sqrt(dot(far_normal, far_normal));
    if (near_size < least_normal || far_size < least_normal || !isfinite(near_size * far_size))
        return false;
    double scale = 1 / (near_size * far_size);
    *cosine = dot(near_normal, far_normal) * scale;
    *sine = sqrt(dot(axis, axis)) * dot(near, far_normal) * scale;
    return true;
}

bool ga_dihedral_degrees(const double *xyz, const int atoms[4], double *degrees) {
    double cosine = 0;
    double sine = 0;
    if (!dihedral_direction(xyz, atoms, &cosine, &sine))
        return false;
    *degrees = ga_atan2(sine, cosine) * GA_DEGREES_PER_RADIAN;
    return true;
}

/* --- A correction map (CMAP) is a bicubic surface over two dihedrals, with the slopes of cubic
 * splines (MacKerell, Feig and Brooks, J. Comput. Chem. 25, 1400, 2004). */

/* The grid wraps round in both directions. */
static struct ga_cmap_node *node_at(const struct ga_cmap_grid *grid, int phi, int psi) {
    int size = grid->resolution;
    return &grid->nodes[(phi % size + size) % size * size + (psi % size + size) % size];
}

/* A periodic spline's slopes solve s[i-1] + 4 s[i] + s[i+1] = 3 (y[i+1] - y[i-1]). So s[i] is the
 * sum over k of -3 r^k (y[i+k] - y[i-k]), with r = sqrt(3) - 2. */
enum { SPLINE_REACH = 28 }; /* r^28 is 1e-16 */

static double next_weight(double weight) {
    return weight * (sqrt(3) - 2);
}

void ga_cmap_find_slopes(struct ga_cmap_grid *grid) {
    int size = grid->resolution;
    for (int i = 0; i < size * size; i++) {
        int phi = i / size, psi = i % size;
        double weight = -3;
        for (int k = 1; k <= SPLINE_REACH; k++) {
            weight = next_weight(weight);
            grid->nodes[i].by_phi +=
                weight * (node_at(grid, phi + k, psi)->value - node_at(grid, phi - k, psi)->value);
            grid->nodes[i].by_psi +=
                weight * (node_at(grid, phi, psi + k)->value - node_at(grid, phi, psi - k)->value);
        }
    }
    for (int i = 0; i < size * size; i++) {
        int phi = i / size, psi = i % size;
        double weight = -3;
        for (int k = 1; k <= SPLINE_REACH; k++) {
            weight = next_weight(weight);
            grid->nodes[i].by_both += weight * (node_at(grid, phi + k, psi)->by_psi -
                                                node_at(grid, phi - k, psi)->by_psi);
        }
    }
}

/* The cubic with these values and slopes at 0 and at 1. */
static double hermite(double t, double start, double start_slope, double end, double end_slope) {
    double rise = end - start;
    double bend = (1 - t) * (start_slope - rise) - t * (end_slope - rise);
    return start + t * (rise + (1 - t) * bend);
}

/* The angles are in degrees, from -180 to 180. */
static double cmap_energy(const struct ga_cmap_grid *grid, double phi, double psi) {
    double x = (phi + 180) / 360 * grid->resolution;
    double y = (psi + 180) / 360 * grid->resolution;
    int row = (int)x;
    int column = (int)y;
    double values[2];
    double slopes[2];
    for (int i = 0; i < 2; i++) {
        const struct ga_cmap_node *a = node_at(grid, row + i, column);
        const struct ga_cmap_node *b = node_at(grid, row + i, column + 1);
        values[i] = hermite(y - column, a->value, a->by_psi, b->value, b->by_psi);
        slopes[i] = hermite(y - column, a->by_phi, a->by_both, b->by_phi, b->by_both);
    }
    return hermite(x - row, values[0], slopes[0], values[1], slopes[1]);
}

/* --- The energy */

/* In angstroms. No conformer comes near either limit, and within them all geometry is finite. */
static const double least_distance = 0.1;
static const double largest_coordinate = 1e6;

/* Wider than the range from triple to single bonds, and narrower than that to a 1-3 distance. */
static int strained_in_unit(const struct ga_mm_topology *topology, const double *xyz,
                            double per_angstrom) {
    const double most_strain = 0.3;
    for (int i = 0; i < topology->bond_count; i++) {
        const struct ga_mm_bond *bond = &topology->bonds[i];
        double length = ga_atom_distance(xyz, bond->atoms[0], bond->atoms[1]) / per_angstrom;
        if (bond->stiffness != 0 && !(fabs(length - bond->length) <= most_strain * bond->length))
            return i;
    }
    return -1;
}

int ga_strained_bond(const struct ga_mm_topology *topology, const double *xyz) {
    return strained_in_unit(topology, xyz, 1);
}

void ga_explain_strain(const struct ga_mm_topology *topology, const double *xyz, int bond,
                       struct ga_error *error) {
    const int *atoms = topology->bonds[bond].atoms;
    const char *advice =
        "check that the file holds this molecule, whole, with its atoms in the topology's order";
    if (strained_in_unit(topology, xyz, 1.8897) < 0)
        advice = "the frame seems to be in bohr; convert it to angstroms";
    if (strained_in_unit(topology, xyz, 0.1) < 0)
        advice = "the frame seems to be in nanometres; convert it to angstroms";
    ga_error_add(error, "the bond %s is %.3g angstroms long, where %s has %.3g; %s",
                 ga_atoms_label(topology, atoms, 2).text, ga_atom_distance(xyz, atoms[0], atoms[1]),
                 topology->file, topology->bonds[bond].length, advice);
}

static bool check_coordinates(const struct ga_mm_topology *topology, const double *xyz,
                              struct ga_place frame, struct ga_error *error) {
    for (int i = 0; i < 3 * topology->atom_count; i++)
        if (isnan(xyz[i]) || fabs(xyz[i]) > largest_coordinate)
            return GA_FAIL_AT(error, frame, "%s has a coordinate of %g angstroms",
                              ga_atom_label(topology, i / 3).text, xyz[i]);
    for (int i = 0; i < topology->atom_count; i++)
        for (int j = i + 1; j < topology->atom_count; j++)
            if (squared_distance(xyz, i, j) < least_distance * least_distance)
                return GA_FAIL_AT(error, frame,
                                  "%s and %s overlap: they are %.3f angstroms apart; check the "
                                  "frame and its unit",
                                  ga_atom_label(topology, i).text, ga_atom_label(topology, j).text,
                                  ga_atom_distance(xyz, i, j));
    return true;
}

static double bond_energy(const struct ga_mm_topology *topology, const double *xyz) {
    double sum = 0;
    for (int i = 0; i < topology->bond_count; i++) {
        const struct ga_mm_bond *bond = &topology->bonds[i];
        double length = ga_atom_distance(xyz, bond->atoms[0], bond->atoms[1]);
        sum += bond->stiffness * (length - bond->length) * (length - bond->length);
    }
    return sum;
}

static double angle_energy(const struct ga_mm_topology *topology, const double *xyz) {
    /* sander keeps cosines within 0.999, so a nitrile never counts as straighter than 177.4. */
    const double margin = 0.044725087168733454;
    double sum = 0;
    for (int i = 0; i < topology->angle_count; i++) {
        const struct ga_mm_angle *angle = &topology->angles[i];
        double radians = ga_angle_radians(xyz, angle->atoms);
        if (radians < margin)
            radians = margin;
        if (radians > GA_PI - margin)
            radians = GA_PI - margin;
        sum += angle->stiffness * (radians - angle->radians) * (radians - angle->radians);
    }
    return sum;
}

/* cos(n phi) and sin(n phi) follow from cos(phi) and sin(phi) by the addition theorems. */
static double series_energy(const struct ga_mm_dihedral *dihedral, const double *xyz) {
    double cosine = 0;
    double sine = 0;
    if (!dihedral_direction(xyz, dihedral->atoms, &cosine, &sine))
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

static inline struct pair_energy pair_energy(const struct ga_mm_topology *topology,
                                             const double *xyz, int first, int second) {
    const struct ga_mm_vdw *vdw = ga_vdw_between(topology, first, second);
    double charges = topology->atoms[first].charge * topology->atoms[second].charge;
    double inverse_2 = 1 / squared_distance(xyz, first, second);
    double inverse_6 = inverse_2 * inverse_2 * inverse_2;
    return (struct pair_energy){(vdw->repulsion * inverse_6 - vdw->dispersion) * inverse_6,
                                charges * sqrt(inverse_2)};
}

/* Returns the energy of the series, and adds that of the 1-4 pairs to `energy`. */
static double add_dihedrals(const struct ga_mm_topology *topology, const double *xyz,
                            const struct ga_mm_dihedral *dihedrals, int count,
                            struct ga_mm_energy *energy) {
    double sum = 0;
    for (int i = 0; i < count; i++) {
        const struct ga_mm_dihedral *dihedral = &dihedrals[i];
        sum += series_energy(dihedral, xyz);
        if (!dihedral->has_pair)
            continue;
        struct pair_energy pair =
            pair_energy(topology, xyz, dihedral->atoms[0], dihedral->atoms[3]);
        energy->vdw_14 += pair.vdw / dihedral->scnb;
        energy->electrostatic_14 += pair.electrostatic / dihedral->scee;
    }
    return sum;
}

static struct pair_energy nonbonded_energy(const struct ga_mm_topology *topology,
                                           const double *xyz) {
    struct pair_energy sum = {0, 0};
    for (int i = 0; i < topology->atom_count; i++) {
        const struct ga_mm_atom *atom = &topology->atoms[i];
        for (int j = i + 1, passed = 0; j < topology->atom_count; j++) {
            if (passed < atom->excluded_count && atom->excluded[passed] == j) {
                passed++;
                continue;
            }
            struct pair_energy pair = pair_energy(topology, xyz, i, j);
            sum.vdw += pair.vdw;
            sum.electrostatic += pair.electrostatic;
        }
    }
    return sum;
}

static bool add_cmaps(const struct ga_mm_topology *topology, const double *xyz,
                      struct ga_place frame, double *sum, struct ga_error *error) {
    for (int i = 0; i < topology->cmap_count; i++) {
        const struct ga_mm_cmap *cmap = &topology->cmaps[i];
        double phi = 0;
        double psi = 0;
        if (!ga_dihedral_degrees(xyz, cmap->atoms, &phi) ||
            !ga_dihedral_degrees(xyz, cmap->atoms + 1, &psi))
            return GA_FAIL_AT(error, frame,
                              "three atoms of %s are in line, so their CMAP energy is undefined",
                              ga_atoms_label(topology, cmap->atoms, 5).text);
        *sum += cmap_energy(&topology->grids[cmap->grid], phi, psi);
    }
    return true;
}

bool ga_mm_energy(const struct ga_mm_topology *topology, const double *xyz, struct ga_place frame,
                  struct ga_mm_energy *energy, struct ga_error *error) {
    struct ga_mm_energy e = {0};
    if (!check_coordinates(topology, xyz, frame, error) ||
        !add_cmaps(topology, xyz, frame, &e.cmap, error))
        return false;
    e.bond = bond_energy(topology, xyz);
    e.angle = angle_energy(topology, xyz);
    e.proper = add_dihedrals(topology, xyz, topology->propers, topology->proper_count, &e);
    e.improper = add_dihedrals(topology, xyz, topology->impropers, topology->improper_count, &e);
    struct pair_energy nonbonded = nonbonded_energy(topology, xyz);
    e.vdw = nonbonded.vdw;
    e.electrostatic = nonbonded.electrostatic;
    e.total = e.bond + e.angle + e.proper + e.improper + e.cmap + e.vdw_14 + e.electrostatic_14 +
              e.vdw + e.electrostatic;
    if (topology->solvent != GA_VACUUM) {
        e.solvation = ga_solvation_energy(topology, xyz);
        e.total += e.solvation;
    }
    *energy = e;
    return isfinite(e.total) ||
           GA_FAIL_AT(error, frame, "the MM energy overflows; check the parameters in %s",
                      topology->file);
}
