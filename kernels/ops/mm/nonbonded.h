/* Lennard-Jones and Coulomb pairs, and the generalised Born solvent of Onufriev, Bashford and Case,
 * Proteins 55, 383 (2004), all without a cut-off. */
#ifndef GA_OPS_MM_NONBONDED_H
#define GA_OPS_MM_NONBONDED_H

#include "kernels/ops/mm/workspace.h"

/* Vacuum takes one sweep over the pairs. Solvent takes three: the integrals I that give the Born
 * radii B; the energy at those radii; and the gradient that comes through them. */
enum ga_sweep { GA_IN_VACUUM, GA_BORN_INTEGRALS, GA_IN_SOLVENT, GA_THROUGH_RADII };

/* What a pair gives. Swapping its atoms swaps the last two, and changes no bit. */
struct ga_pair_terms {
    ga_real energy;
    ga_real slope;      /* dE/dr / r */
    ga_real own, other; /* for each atom's total: of I, or of dE/dB */
};

GA_MM_OP struct ga_pair_terms ga_vacuum_pair(struct ga_pair_row pair, ga_real squared) {
    ga_real inverse = ga_inverse_root(squared);
    ga_real inverse_2 = inverse * inverse;
    ga_real inverse_6 = inverse_2 * inverse_2 * inverse_2;
    ga_real coulomb = pair.coulomb * inverse;
    ga_real net = GA_FMA(pair.repulsion, inverse_6, -pair.dispersion);
    ga_real steepness = GA_FMA(pair.repulsion, inverse_6, net) * inverse_6;
    struct ga_pair_terms terms = {ga_fused(net, inverse_6, coulomb),
                                  GA_FMA(-6.0F, steepness, -coulomb) * inverse_2, GA_REAL(0.0F),
                                  GA_REAL(0.0F)};
    return terms;
}

/* Still's formula: E = solvation / f, with f^2 = r^2 + B B' exp(-r^2 / (4 B B')). */
GA_MM_OP struct ga_pair_terms ga_solvated_pair(struct ga_pair_row pair, ga_real squared,
                                               ga_real own_radius, ga_real other_radius) {
    struct ga_pair_terms terms = ga_vacuum_pair(pair, squared);
    ga_real product = own_radius * other_radius;
    ga_real exponent = 0.25F * squared / product;
    ga_real decay = ga_exponential(-exponent);
    ga_real over_f = ga_inverse_root(ga_fused(product, decay, squared));
    ga_real energy = pair.solvation * over_f;
    ga_real by_f_2 = -0.5F * energy * (over_f * over_f);
    ga_real by_product = by_f_2 * ga_fused(decay, exponent, decay);
    terms.energy += energy;
    terms.slope = ga_fused(by_f_2, GA_FMA(-0.5F, decay, 2.0F), terms.slope);
    terms.own = by_product * other_radius;
    terms.other = by_product * own_radius;
    return terms;
}

/* The integral of 1 / (4 pi t^4) over a sphere of radius s at distance r, outside the atom's own
 * radius rho: Hawkins, Cramer and Truhlar, Chem. Phys. Lett. 246, 122 (1995). With U = r + s and
 * L = max(rho, |r - s|),
 *     I = (1/L - 1/U) / 2 - (r - s^2/r) (1/L^2 - 1/U^2) / 8 + ln(L/U) / (4 r),
 * and 1/rho - 1/L more if the sphere engulfs the atom. Gives I, or else dI/dr / r. */
GA_MM_OP ga_real ga_descreening(float rho, float s, ga_real r, ga_real over_r, bool derivative) {
    ga_real upper = r + s;
    ga_real lower = ga_larger(ga_magnitude(r - s), GA_REAL(rho));
    ga_real over_both = 1 / (lower * upper);
    ga_real gap = (upper - lower) * over_both;
    ga_real squares = 0.125F * gap * ((upper + lower) * over_both);
    ga_real logarithm = 0.25F * over_r * ga_logarithm(lower * lower * over_both);
    ga_real ratio = s * s * over_r;
    ga_real value;
    if (derivative) {
        value = -ga_fused(GA_FMA(ratio, over_r, 1.0F), squares, logarithm * over_r) * over_r;
    } else {
        value = GA_FMA(0.5F, gap, ga_fused(ratio - r, squares, logarithm));
        if (s > rho)
            value += GA_CHOOSE(s - r > rho, 1 / rho - upper * over_both, 0.0F);
    }
    return GA_CHOOSE(upper > rho, value, 0.0F);
}

GA_MM_OP struct ga_pair_terms ga_pair(enum ga_sweep sweep, const struct ga_mm_model *model,
                                      const struct ga_workspace *work, int i, int j,
                                      struct ga_pair_row pair, ga_real squared) {
    if (sweep == GA_IN_VACUUM)
        return ga_vacuum_pair(pair, squared);
    if (sweep == GA_IN_SOLVENT)
        return ga_solvated_pair(pair, squared, work->born_radii[i], work->born_radii[j]);
    struct ga_born_row a = model->born[i];
    struct ga_born_row b = model->born[j];
    ga_real over_r = ga_inverse_root(squared);
    ga_real r = squared * over_r;
    bool derivative = sweep == GA_THROUGH_RADII;
    struct ga_pair_terms terms = {
        GA_REAL(0.0F), GA_REAL(0.0F),
        ga_descreening(a.offset_radius, b.scaled_radius, r, over_r, derivative),
        ga_descreening(b.offset_radius, a.scaled_radius, r, over_r, derivative)};
    if (derivative)
        terms.slope = work->born_slopes[i] * terms.own + work->born_slopes[j] * terms.other;
    return terms;
}

GA_MM_OP bool ga_is_excluded(struct ga_pair_row pair) {
    return pair.repulsion == 0 && pair.dispersion == 0 && pair.coulomb == 0;
}

GA_MM_OP bool ga_has_totals(enum ga_sweep sweep) {
    return sweep == GA_BORN_INTEGRALS || sweep == GA_IN_SOLVENT;
}

/* Gives the pair's other atom, j, its share. */
GA_MM_OP void ga_hand_over(enum ga_sweep sweep, const struct ga_workspace *work, int j,
                           struct ga_pair_terms terms, struct ga_vec d) {
    if (sweep != GA_BORN_INTEGRALS)
        work->gradient[j] = ga_times_plus(-terms.slope, d, work->gradient[j]);
    if (ga_has_totals(sweep))
        work->totals[j] += terms.other;
}

/* Adds atom i's pairs to its gradient and total, and gives the energy of those with later atoms.
 * They are added in the order of the other atoms. A GPU thread works out all of them. A CPU works
 * out each pair once, and hands the later atom its share, which comes to the same. */
GA_MM_OP ga_real ga_sweep_atom(enum ga_sweep sweep, const struct ga_mm_model *model,
                               const struct ga_workspace *work, int i) {
    const int atoms = model->atom_count;
    const struct ga_vec *x = work->x;
    struct ga_vec here = x[i];
    struct ga_vec gradient = work->gradient[i];
    ga_real total = work->totals[i];
    ga_real sum = GA_REAL(0.0F);
    const struct ga_pair_row *pairs = model->pairs + (GA_TEAM > 1 ? i : i * atoms);
    GA_UNROLL_BY(4)
    for (int j = GA_TEAM > 1 ? 0 : i + 1; j < atoms; j++) {
        struct ga_pair_row pair = pairs[GA_TEAM > 1 ? j * atoms : j];
        if (GA_TEAM == 1 && sweep == GA_IN_VACUUM && ga_is_excluded(pair))
            continue;
        struct ga_vec d = ga_minus(here, x[j]);
        ga_real squared = ga_inner(d, d);
        if (j == i) /* it gives no force, and must give no infinity */
            squared = GA_REAL(1.0F);
        struct ga_pair_terms terms = ga_pair(sweep, model, work, i, j, pair, squared);
        gradient = ga_times_plus(terms.slope, d, gradient);
        if (j > i)
            sum += terms.energy;
        if (j != i)
            total += terms.own;
        if (GA_TEAM == 1)
            ga_hand_over(sweep, work, j, terms, d);
    }
    if (sweep != GA_BORN_INTEGRALS)
        work->gradient[i] = gradient;
    if (ga_has_totals(sweep))
        work->totals[i] = total;
    return sum;
}

GA_MM_OP void ga_sweep_pairs(enum ga_sweep sweep, const struct ga_mm_model *model,
                             const struct ga_workspace *work, struct ga_sum *energy) {
    GA_SHARE(i, 0, model->atom_count) {
        ga_real sum = ga_sweep_atom(sweep, model, work, i);
        if (sweep == GA_IN_VACUUM || sweep == GA_IN_SOLVENT)
            *ga_part(energy, i) += sum;
    }
}

/* 1/B = 1/rho - tanh(alpha psi - beta psi^2 + gamma psi^3) / radius, with psi = rho I. It adds each
 * atom's own energy, solvation / B, and starts its total of dE/dB. */
GA_MM_OP void ga_find_born_radii(const struct ga_mm_model *model, const struct ga_workspace *work,
                                 struct ga_sum *energy) {
    const float alpha = model->obc[0];
    const float beta = model->obc[1];
    const float gamma = model->obc[2];
    GA_SHARE(i, 0, model->atom_count) {
        struct ga_born_row atom = model->born[i];
        ga_real psi = atom.offset_radius * work->totals[i];
        ga_real decay = ga_exponential(-2 * psi * GA_FMA(GA_FMA(gamma, psi, -beta), psi, alpha));
        ga_real tangent = (1 - decay) / (1 + decay);
        ga_real inverse = 1 / atom.offset_radius - tangent / atom.radius;
        ga_real radius = 1 / inverse;
        work->born_radii[i] = radius;
        work->born_slopes[i] = radius * radius * GA_FMA(-tangent, tangent, 1.0F) *
                               GA_FMA(GA_FMA(3 * gamma, psi, -2 * beta), psi, alpha) *
                               (atom.offset_radius / atom.radius);
        *ga_part(energy, i) += atom.solvation * inverse;
        work->totals[i] = -atom.solvation * inverse * inverse;
    }
    ga_meet();
}

/* Starts the gradient. */
GA_MM_PHASE void ga_add_pairs(const struct ga_mm_model *model, const struct ga_workspace *work,
                              struct ga_sum *energy) {
    GA_SHARE(i, 0, model->atom_count) {
        work->gradient[i] = ga_zero_vec();
        work->totals[i] = GA_REAL(0.0F);
    }
    if (!model->born) {
        ga_sweep_pairs(GA_IN_VACUUM, model, work, energy);
        return;
    }
    ga_sweep_pairs(GA_BORN_INTEGRALS, model, work, energy);
    ga_find_born_radii(model, work, energy);
    ga_sweep_pairs(GA_IN_SOLVENT, model, work, energy);
    GA_SHARE(i, 0, model->atom_count)
        work->born_slopes[i] *= work->totals[i];
    ga_meet();
    ga_sweep_pairs(GA_THROUGH_RADII, model, work, energy);
}

#endif
