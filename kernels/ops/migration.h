/* Who sends which individual to whom. The peers are the islands of a shard or, between epochs,
 * the islands of one number in all shards. */
#ifndef GA_OPS_MIGRATION_H
#define GA_OPS_MIGRATION_H

#include "kernels/ops/random.h"

enum ga_topology { GA_TOPOLOGY_RING, GA_TOPOLOGY_RANDOM, GA_TOPOLOGY_ALL, GA_TOPOLOGY_NONE };

struct ga_migration {
    int every;    /* generations between exchanges inside a shard */
    int migrants; /* arrivals per island and exchange */
    int topology; /* enum ga_topology */
};

struct ga_peers {
    int count;        /* at least 2 */
    int self;         /* the receiver */
    const int *order; /* for GA_TOPOLOGY_ALL: peers by their best individual, ties by number */
};

struct ga_migrant {
    int peer, rank;
};

GA_OP bool ga_migration_happens(const struct ga_migration *rule, int peers) {
    return peers > 1 && rule->migrants > 0 && rule->topology != GA_TOPOLOGY_NONE;
}

/* The individual that fills arrival `slot`. Its rank is always below rule->migrants. */
GA_OP struct ga_migrant ga_pick_migrant(const struct ga_migration *rule, struct ga_peers peers,
                                        int slot, struct ga_occasion at, enum ga_purpose purpose) {
    struct ga_migrant migrant = {(peers.self + peers.count - 1) % peers.count, slot};
    if (rule->topology == GA_TOPOLOGY_RANDOM) {
        struct ga_stream stream = ga_stream_at(at, purpose, slot, 0);
        migrant.peer = ga_draw_other(&stream, peers.count, peers.self);
        migrant.rank = ga_draw_below(&stream, rule->migrants);
    } else if (rule->topology == GA_TOPOLOGY_ALL) {
        /* The other peers take turns, best first. */
        int others = ga_max(peers.count - 1, 1);
        int turn = slot % others;
        bool past_self = false;
        for (int place = 0; place <= turn; place++)
            past_self = past_self || peers.order[place] == peers.self;
        migrant.peer = peers.order[turn + past_self];
        migrant.rank = slot / others;
    }
    return migrant;
}

#endif
