/* Moving a particle of a swarm (Kennedy and Eberhart, 1995), one gene at a time. Nothing here
 * branches, so that loops over it vectorise. */
#ifndef GA_OPS_SWARM_H
#define GA_OPS_SWARM_H

#include "kernels/ops/random.h"
#include "kernels/ops/terms.h"

enum ga_swarm_update { GA_UPDATE_CONSTRICTION, GA_UPDATE_ORIGINAL };

struct ga_swarm_settings {
    int update; /* enum ga_swarm_update: only a source of defaults */
    double inertia;
    double cognitive, social; /* the largest coefficients of its own best, and of the swarm's */
};

struct ga_swarm_rule {
    float inertia, cognitive, social;
    float limit;         /* the walls stand at +-limit */
    const float *origin; /* see ga_starter_gene */
};

/* One gene of a particle. */
struct ga_motion {
    float position, velocity;
};

struct ga_coefficients {
    float own, swarm;
};

GA_OP struct ga_swarm_rule ga_swarm_rule_of(const struct ga_swarm_settings *settings, float limit) {
    struct ga_swarm_rule rule = {(float)settings->inertia, (float)settings->cognitive,
                                 (float)settings->social, limit, NULL};
    return rule;
}

GA_OP float ga_draw_within(struct ga_stream *stream, float limit) {
    return (2 * ga_draw_unit(stream) - 1) * limit;
}

GA_OP float ga_draw_first_velocity(struct ga_stream *stream) {
    return ga_draw_within(stream, 0.01F);
}

GA_OP struct ga_coefficients ga_draw_coefficients(const struct ga_swarm_rule *rule,
                                                  struct ga_stream *stream) {
    float own = rule->cognitive * ga_draw_unit(stream);
    struct ga_coefficients coefficients = {own, rule->social * ga_draw_unit(stream)};
    return coefficients;
}

/* A particle stops at a wall, so an optimum there is found exactly, and turns back at half its
 * speed, so the swarm does not stick there when the optimum is just inside. A velocity that has
 * died away becomes zero, as subnormal numbers are slow. */
GA_OP struct ga_motion ga_move(const struct ga_swarm_rule *rule,
                               struct ga_coefficients coefficients, struct ga_motion from,
                               float own_best, float swarm_best) {
    float velocity = rule->inertia * from.velocity + coefficients.own * (own_best - from.position) +
                     coefficients.swarm * (swarm_best - from.position);
    velocity = fabsf(velocity) < 1e-20F ? 0 : ga_clamp_gene(velocity, 2 * rule->limit);
    float aim = from.position + velocity;
    struct ga_motion to = {ga_clamp_gene(aim, rule->limit),
                           velocity * (fabsf(aim) > rule->limit ? -0.5F : 1.0F)};
    return to;
}

#endif
