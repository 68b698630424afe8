/* The cost of a genome whose conformers are minimised before they are compared: each dataset's mean
 * pair error, plus the drift of its dihedrals from their QM angles. A conformer's part of that is
 * rounded to an integer, so that the parts can be added in any order.
 *
 * Conformers set out from their minima under one good genome, the objective's `origin`, and not
 * under a parent, so that a cost depends on the genome alone. */
#ifndef GA_OPS_RELAXED_H
#define GA_OPS_RELAXED_H

#include "kernels/relax.h"

/* In kcal/mol. A pair error counts as this much at most, as does a minimum with no energy. */
#define GA_WORST_PAIR_ERROR 900.0

/* That of a dihedral 29 degrees off. One that is further has fallen into another minimum, and a fit
 * should not give up its energies to bring it back. */
#define GA_MOST_DRIFT 0.25F

/* A dihedral whose drift is counted, with its QM angle in one conformer. */
struct GA_ROW_OF(16) ga_watched_dihedral {
    uint16_t atoms[4];
    float cosine, sine;
};

struct ga_relaxed_conformer {
    struct ga_relax_task task; /* from its QM geometry; `end` is `start` */
    int32_t first, end;        /* the conformers of its dataset */
    int64_t first_watched, end_watched;
    double qm_energy; /* from any origin that its dataset shares */
    double weight;
    double pair_factor;  /* from its weighted sum of pair errors to a score */
    double drift_factor; /* from its ga_drift to a score */
};

struct ga_relaxed_objective {
    int model_count, conformer_count;
    size_t pose_floats, watched_count;
    struct ga_mm_model *models;
    struct ga_relaxed_conformer *conformers;
    float *poses;
    struct ga_watched_dihedral *watched;
};

GA_OP void ga_cross_product(const float *a, const float *b, float *product) {
    for (int k = 0; k < 3; k++)
        product[k] = a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3];
}

GA_OP float ga_inner_product(const float *a, const float *b) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* The sum over dihedrals of 2 - 2 cos(angle - QM angle), which is about the squared difference. */
GA_OP double ga_drift(const struct ga_watched_dihedral *watched,
                      const struct ga_relaxed_conformer *conformer, const float *pose) {
    double sum = 0;
    for (int64_t i = conformer->first_watched; i < conformer->end_watched; i++) {
        struct ga_watched_dihedral dihedral = watched[i];
        float bonds[3][3];
        for (int b = 0; b < 3; b++)
            for (int k = 0; k < 3; k++)
                bonds[b][k] = pose[3 * dihedral.atoms[b + 1] + k] - pose[3 * dihedral.atoms[b] + k];
        float near[3];
        float far[3];
        ga_cross_product(bonds[0], bonds[1], near);
        ga_cross_product(bonds[1], bonds[2], far);
        float x = ga_inner_product(near, far);
        float y = sqrtf(ga_inner_product(bonds[1], bonds[1])) * ga_inner_product(bonds[0], far);
        float cosine = (x * dihedral.cosine + y * dihedral.sine) / sqrtf(x * x + y * y);
        float drift = 2 - 2 * cosine;
        sum += drift < GA_MOST_DRIFT ? drift : GA_MOST_DRIFT;
    }
    return sum;
}

/* Some genomes, each with all of the conformers. A conformer's tasks are neighbours. */
struct ga_relaxed_round {
    const struct ga_relaxed_conformer *conformers;
    const struct ga_watched_dihedral *watched;
    int conformer_count, genome_count, genes;
    size_t pose_floats;
    double cost_per_score;
};

/* As many as keep the minima within about 64 MiB, and at least one. */
GA_OP int ga_genomes_per_round(const struct ga_relaxed_objective *objective, int genomes) {
    size_t room = ((size_t)1 << 24) / objective->pose_floats;
    return room < (size_t)genomes ? ga_max((int)room, 1) : genomes;
}

/* A search needs energies to a few thousandths of a kcal/mol, and need not wait for a genome that
 * sends its conformers far away. */
GA_OP struct ga_relax_task ga_warm_task(const struct ga_relaxed_round *round, int number) {
    int genome = number % round->genome_count;
    struct ga_relax_task task = round->conformers[number / round->genome_count].task;
    task.end += genome * (int64_t)round->pose_floats;
    task.amplitudes = genome * (int64_t)round->genes;
    task.tolerance *= 3;
    task.most_passes /= 10;
    return task;
}

/* One task's part of its genome's cost, once the round is minimised. */
GA_OP int64_t ga_relaxed_cost(const struct ga_relaxed_round *round, int number, const float *ends,
                              const struct ga_minimum *minima) {
    int genome = number % round->genome_count;
    const struct ga_relaxed_conformer *own = &round->conformers[number / round->genome_count];
    double residual = own->qm_energy - minima[number].energy;
    double errors = 0;
    for (int i = own->first; i < own->end; i++) {
        const struct ga_relaxed_conformer *other = &round->conformers[i];
        double energy = minima[i * round->genome_count + genome].energy;
        double error = fabs(other->qm_energy - energy - residual);
        errors += other->weight * (error < GA_WORST_PAIR_ERROR ? error : GA_WORST_PAIR_ERROR);
    }
    double drift = ga_drift(round->watched, own, ends + ga_warm_task(round, number).end);
    return llrint((own->pair_factor * errors + own->drift_factor * drift) * round->cost_per_score);
}

#endif
