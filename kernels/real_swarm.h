/* The particle swarm on reals. Its objective is a struct ga_dispersion, its parameters are a struct
 * ga_swarm_settings, and ops/particle.h describes its rows. */
#ifndef GA_REAL_SWARM_H
#define GA_REAL_SWARM_H

#include "kernels/backend.h"
#include "kernels/ops/particle.h"

#ifdef __cplusplus
extern "C" {
#endif

/* `breed` leaves each child with its cost. */
extern const struct ga_cpu_method ga_cpu_real_swarm;
extern const struct ga_cuda_method ga_cuda_real_swarm;

GA_OP struct ga_swarm_rule ga_configured_swarm_rule(const struct ga_backend_config *config) {
    const struct ga_dispersion *objective = (const struct ga_dispersion *)config->objective;
    struct ga_swarm_rule rule = ga_swarm_rule_of(
        (const struct ga_swarm_settings *)config->parameters, objective->gene_limit);
    rule.origin = objective->origin;
    return rule;
}

#ifdef __cplusplus
}
#endif

#endif
