#include "lib/engine/report/report.h"

#include <stdlib.h>

void ga_outcome_free(struct ga_outcome *outcome) {
    for (int shard = 0; outcome->histories && shard < outcome->settings.shards; shard++)
        ga_history_free(&outcome->histories[shard]);
    for (int shard = 0; outcome->surveys && shard < outcome->settings.shards; shard++)
        ga_buffer_free(&outcome->surveys[shard]);
    free(outcome->histories);
    free(outcome->surveys);
    free(outcome->validation.sets);
    free(outcome->genes);
    *outcome = (struct ga_outcome){0};
}

int ga_outcome_generation(const struct ga_outcome *outcome, int record) {
    return ga_min(ga_recorded_generation(record), outcome->generation);
}

double ga_outcome_excess(const struct ga_outcome *outcome, double objective, double other) {
    return outcome->maximised ? other - objective : objective - other;
}

double ga_outcome_gap(const struct ga_outcome *outcome) {
    double excess = ga_outcome_excess(outcome, outcome->objective, outcome->bound);
    return excess <= 0 ? 0 : excess / fmax(outcome->objective, outcome->bound);
}
