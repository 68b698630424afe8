#include "lib/problems/sequences/clusters.h"

#include <stdlib.h>

bool ga_clusters_start(struct ga_clusters *clusters, const struct ga_sequences *sequences,
                       struct ga_error *error) {
    *clusters = (struct ga_clusters){
        sequences, .members = calloc((size_t)sequences->count, sizeof *clusters->members)};
    if (!clusters->members)
        return GA_NO_MEMORY(error);
    for (int i = 0; i < sequences->count; i++)
        clusters->members[i].centre = GA_UNPLACED;
    return true;
}

void ga_clusters_place(struct ga_clusters *clusters, int sequence, int centre, int differences) {
    clusters->members[sequence].centre = centre;
    clusters->members[sequence].differences = differences;
    clusters->members[centre].sequences++;
    clusters->members[centre].reads += clusters->sequences->items[sequence].count;
    clusters->placed++;
    clusters->count += centre == sequence;
}

int ga_count_singletons(const struct ga_clusters *clusters) {
    int count = 0;
    for (int i = 0; i < clusters->sequences->count; i++)
        count += clusters->members[i].reads == 1;
    return count;
}
