/* The generalised Born model of Onufriev, Bashford and Case, Proteins 55, 383 (2004), with no
 * cut-off and no surface term. */
#include <math.h>
#include <stdlib.h>

#include "lib/base/maths.h"
#include "lib/chem/mm/mm.h"

const char *const ga_solvent_names[] = {"none", "obc1", "obc2", NULL};
const double ga_obc_constants[][3] = {[GA_OBC1] = {0.8, 0, 2.909125}, [GA_OBC2] = {1, 0.8, 4.85}};

/* The integral of 1 / (4 pi t^4) over a sphere of radius s at distance r, outside the atom's own
 * radius rho: Hawkins, Cramer and Truhlar, Chem. Phys. Lett. 246, 122 (1995). */
static double descreening(double rho, double s, double r) {
    double upper = r + s;
    double lower = fmax(rho, fabs(r - s));
    if (upper <= rho)
        return 0;
    double engulfed = s - r > rho ? 1 / rho - 1 / lower : 0;
    double squares = 1 / (lower * lower) - 1 / (upper * upper);
    return engulfed + (1 / lower - 1 / upper) / 2 - (r - s * s / r) * squares / 8 +
           ga_natural_log(lower / upper) / (4 * r);
}

/* 1/B = 1/rho - tanh(alpha psi - beta psi^2 + gamma psi^3) / radius, where psi is rho times the sum
 * of the integrals. */
static double born_radius(const struct ga_mm_topology *topology, const double *xyz, int atom) {
    double radius = topology->atoms[atom].radius;
    double rho = radius - GA_BORN_OFFSET;
    double psi = 0;
    for (int i = 0; i < topology->atom_count; i++) {
        const struct ga_mm_atom *other = &topology->atoms[i];
        if (i != atom)
            psi += rho * descreening(rho, other->screen * (other->radius - GA_BORN_OFFSET),
                                     ga_atom_distance(xyz, atom, i));
    }
    const double *obc = ga_obc_constants[topology->solvent];
    double decay = ga_natural_exp(-2 * psi * (obc[0] + psi * (psi * obc[2] - obc[1])));
    return 1 / (1 / rho - (1 - decay) / (1 + decay) / radius);
}

/* E = -screening / 2 x the sum over all i and j of q_i q_j / f_ij, with
 * f^2 = r^2 + B_i B_j exp(-r^2 / (4 B_i B_j)): Still and others, J. Am. Chem. Soc. 112, 6127
 * (1990). */
double ga_solvation_energy(const struct ga_mm_topology *topology, const double *xyz) {
    double *radii = calloc((size_t)topology->atom_count, sizeof *radii);
    if (!radii)
        return NAN;
    double sum = 0;
    for (int i = 0; i < topology->atom_count; i++) {
        radii[i] = born_radius(topology, xyz, i);
        double potential = topology->atoms[i].charge / (2 * radii[i]);
        for (int j = 0; j < i; j++) {
            double r = ga_atom_distance(xyz, i, j);
            double product = radii[i] * radii[j];
            potential += topology->atoms[j].charge /
                         sqrt(r * r + product * ga_natural_exp(-r * r / (4 * product)));
        }
        sum += topology->atoms[i].charge * potential;
    }
    free(radii);
    return -GA_SOLVENT_SCREENING * sum;
}
