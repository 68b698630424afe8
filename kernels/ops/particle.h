/* A particle as a row of a population: its own best, which is the row's genome and has the row's
 * cost, then its position, then its velocity. Rows are ranked, so an island's first row holds the
 * swarm's best. A team of threads may share a row. */
#ifndef GA_OPS_PARTICLE_H
#define GA_OPS_PARTICLE_H

#include "kernels/ops/swarm.h"

enum { GA_PARTICLE_PARTS = 3 };

/* Starts where the genetic algorithm's starter of the same number does. */
GA_OP void ga_spawn_particle(const struct ga_swarm_rule *rule, struct ga_occasion at, int starter,
                             int genes, struct ga_team team, float *row) {
    for (int g = team.member; g < genes; g += team.size) {
        struct ga_stream stream = ga_stream_at(at, GA_FOR_SPAWNING, starter, g);
        row[g] = row[genes + g] =
            ga_clamp_gene(ga_starter_gene(&stream, rule->origin, starter, g), rule->limit);
        row[2 * genes + g] = ga_draw_first_velocity(&stream);
    }
}

/* Writes the particle of this rank, one step on, to `row`, and its new position to `trial` too.
 * Scoring repairs only that copy, so a term that max_terms has dropped can still return. */
GA_OP void ga_fly_particle(const struct ga_swarm_rule *rule, struct ga_occasion at,
                           const float *swarm, int rank, int genes, struct ga_team team,
                           float *__restrict row, float *__restrict trial) {
    const float *old = swarm + ga_row(rank, GA_PARTICLE_PARTS * genes);
    /* One block of draws serves two genes. */
    for (int pair = team.member; 2 * pair < genes; pair += team.size) {
        struct ga_stream stream = ga_stream_at(at, GA_FOR_MUTATION, rank, pair);
        for (int g = 2 * pair; g < ga_min(2 * pair + 2, genes); g++) {
            struct ga_motion motion = {old[genes + g], old[2 * genes + g]};
            motion = ga_move(rule, ga_draw_coefficients(rule, &stream), motion, old[g], swarm[g]);
            row[g] = old[g];
            row[genes + g] = trial[g] = motion.position;
            row[2 * genes + g] = motion.velocity;
        }
    }
}

/* Makes the trial the particle's best if it costs less, and returns the row's cost. */
GA_OP int64_t ga_keep_better(const float *trial, int64_t trial_cost, int64_t best_cost, int genes,
                             struct ga_team team, float *row) {
    if (trial_cost >= best_cost)
        return best_cost;
    for (int g = team.member; g < genes; g += team.size)
        row[g] = trial[g];
    return trial_cost;
}

#endif
