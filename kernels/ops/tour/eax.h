/* Edge assembly crossover with selection by edge entropy (Nagata and Kobayashi, INFORMS Journal on
 * Computing 25, 2013). Each tour A takes a mate B, and each of their AB-cycles gives a child of A.
 * The child that buys the most length for the least loss of variety replaces A. All pairs of a
 * generation see the same parents, so they can be worked on in any order. */
#ifndef GA_OPS_TOUR_EAX_H
#define GA_OPS_TOUR_EAX_H

#include "kernels/backend.h"
#include "kernels/ops/tour/bridges.h"
#include "kernels/ops/tour/cycles.h"
#include "kernels/ops/tour/starter.h"

/* One island's parents, with indexes that are rebuilt from them in each generation. */
struct ga_tour_island {
    struct ga_occasion at;
    int size, cities;
    int32_t *orders; /* size x cities */
    const int64_t *lengths;
    int32_t *places;     /* size x cities */
    int32_t *successors; /* cities x size, so that an edge's users are counted in two rows */
};

GA_OP int32_t *ga_as_order(uint32_t *words) {
    return (int32_t *)words;
}

/* `places` and `successors` cover the whole shard. */
GA_OP struct ga_tour_island ga_view_tours(const struct ga_shard *shard, int island, int generation,
                                          struct ga_rows parents, int32_t *places,
                                          int32_t *successors) {
    int first = island * shard->size;
    size_t visits = ga_row(first, shard->genes);
    struct ga_tour_island view = {ga_shard_occasion(shard, island, generation),
                                  shard->size,
                                  shard->genes,
                                  ga_as_order(parents.words) + visits,
                                  parents.costs + first,
                                  places + visits,
                                  successors + visits};
    return view;
}

GA_OP struct ga_tour ga_island_tour(const struct ga_tour_island *island, int index) {
    size_t first = ga_row(index, island->cities);
    struct ga_tour tour = {island->cities, island->orders + first, island->places + first};
    return tour;
}

GA_OP void ga_index_visit(const struct ga_tour_island *island, int index, int place) {
    struct ga_tour tour = ga_island_tour(island, index);
    int city = tour.order[place];
    tour.places[city] = place;
    island->successors[ga_row(city, island->size) + (size_t)index] =
        tour.order[ga_wrap(place + 1, tour.cities)];
}

/* `room` and `marks` are scratch space, as for ga_pair_up. The tour starts at city 0. */
GA_OP void ga_spawn_tour(const struct ga_map *map, struct ga_occasion at, int starter,
                         int32_t *room, uint8_t *marks, int32_t *order) {
    struct ga_tour work = {map->cities, room, room + map->cities};
    ga_wander(map, work, ga_stream_at(at, GA_FOR_SPAWNING, starter, 0));
    ga_improve(map, work, order, marks);
    ga_crew_meet();
    for (int place = GA_CREW_MEMBER; place < map->cities; place += GA_CREW_SIZE)
        order[place] = ga_city_after(work, 0, place);
}

/* What one tour's children have in common. */
struct ga_pairing {
    int mate;
    struct ga_cycles cycles;
};

/* One tour's working memory for a generation. */
struct ga_nursery {
    int index; /* in its island */
    struct ga_pairing *pairing;
    int32_t *room;   /* ga_cycle_room() items */
    uint8_t *marks;  /* one for each city */
    int64_t *merits; /* one for each child */
    int32_t *heir;   /* the row of its successor, which until then holds the cities' reach */
};

GA_OP int ga_longer_edge(const struct ga_map *map, struct ga_tour tour, int city) {
    return ga_max((int)ga_distance(map, city, ga_city_after(tour, city, 1)),
                  (int)ga_distance(map, city, ga_city_after(tour, city, -1)));
}

GA_OP void ga_pair_up(const struct ga_map *map, const struct ga_tour_island *island,
                      const struct ga_nursery *nursery) {
    struct ga_stream stream = ga_stream_at(island->at, GA_FOR_MATING, nursery->index, 0);
    int mate = ga_draw_other(&stream, island->size, nursery->index);
    if (ga_crew_leads())
        nursery->pairing->mate = mate;
    struct ga_tour a = ga_island_tour(island, nursery->index);
    struct ga_tour b = ga_island_tour(island, mate);
    ga_find_cycles(a, b, stream, &nursery->pairing->cycles, nursery->room, nursery->marks,
                   nursery->heir);
    if (nursery->pairing->cycles.count == 0)
        return;
    for (int city = GA_CREW_MEMBER; city < map->cities; city += GA_CREW_SIZE)
        nursery->heir[city] = ga_max(ga_longer_edge(map, a, city), ga_longer_edge(map, b, city));
}

/* Makes the child of one cycle, and returns how much longer than its parent it is. 0 if it was
 * given up: as too large a change, or because no last bridge makes it shorter. */
GA_OP int64_t ga_assemble(const struct ga_map *map, struct ga_tour parent,
                          const struct ga_nursery *nursery, int child, struct ga_splice *splice) {
    const int *starts = nursery->pairing->cycles.starts;
    int length = starts[child + 1] - starts[child];
    if (length / 2 >= GA_MOST_CUTS)
        return 0;
    ga_crew_meet();
    if (ga_crew_leads()) {
        ga_splice_begin(splice, parent.cities);
        ga_splice_cycle(splice, parent, nursery->room + starts[child], length);
        ga_find_rings(splice, parent.cities);
    }
    ga_crew_meet();
    struct ga_stock stock = {map, parent, nursery->heir};
    while (splice->rings > 1) {
        int64_t limit = splice->rings == 2 ? -ga_splice_change(&stock, splice) : INT64_MAX;
        int64_t bridge = ga_best_bridge(&stock, splice, ga_smallest_ring(splice), limit);
        if (bridge < 0 || splice->cuts + 2 > GA_MOST_CUTS)
            return 0;
        ga_crew_meet();
        if (ga_crew_leads())
            ga_build_bridge(splice, bridge, parent.cities);
        ga_crew_meet();
    }
    return ga_splice_change(&stock, splice);
}

GA_OP int ga_count_users(const struct ga_tour_island *island, int city, int other) {
    const int32_t *from_city = island->successors + ga_row(city, island->size);
    const int32_t *from_other = island->successors + ga_row(other, island->size);
    int users = 0;
    for (int i = GA_CREW_MEMBER; i < island->size; i += GA_CREW_SIZE)
        users += (from_city[i] == other) + (from_other[i] == city);
    return (int)ga_crew_sum(users);
}

/* The entropy that an island loses when one more tour takes an edge that `users` tours have: the
 * step in f ln f, less a constant that cancels, in units of 2^-16. */
GA_OP int64_t ga_crowding(int users) {
    return users == 0 ? -65536 : (int64_t)(65536 * ga_log((float)users + 0.5F));
}

GA_OP int64_t ga_entropy_loss(const struct ga_tour_island *island, struct ga_tour parent,
                              const struct ga_splice *splice) {
    int64_t loss = 0;
    for (int end = 0; end < 2 * splice->cuts; end++) {
        int other = splice->joined[end];
        if (other == (end ^ 1))
            continue;
        int city = ga_end_city(splice, end, parent);
        if (end % 2 == 0)
            loss -= ga_crowding(ga_count_users(island, city, ga_city_after(parent, city, 1)) - 1);
        if (end < other)
            loss += ga_crowding(ga_count_users(island, city, ga_end_city(splice, other, parent)));
    }
    return loss;
}

/* Length saved for entropy lost; 0 for a child that must not replace its parent. A child as long as
 * the mate is most likely its copy. */
GA_OP int64_t ga_merit(const struct ga_map *map, const struct ga_tour_island *island,
                       const struct ga_nursery *nursery, int child, struct ga_splice *splice) {
    struct ga_tour parent = ga_island_tour(island, nursery->index);
    int64_t saving = -ga_assemble(map, parent, nursery, child, splice);
    int64_t lead = island->lengths[nursery->index] - island->lengths[nursery->pairing->mate];
    if (saving <= 0 || saving == lead)
        return 0;
    int64_t loss = ga_entropy_loss(island, parent, splice);
    return 1 + (saving << 22) / (loss > 1 ? loss : 1);
}

/* Writes the first child of most merit, or else the parent, and returns its length. */
GA_OP int64_t ga_succeed(const struct ga_map *map, const struct ga_tour_island *island,
                         const struct ga_nursery *nursery, struct ga_splice *splice) {
    struct ga_tour parent = ga_island_tour(island, nursery->index);
    struct ga_offer best = {0, -1};
    for (int child = 0; child < nursery->pairing->cycles.count; child++)
        ga_consider(&best, -nursery->merits[child], child);
    if (best.code < 0) {
        for (int place = GA_CREW_MEMBER; place < parent.cities; place += GA_CREW_SIZE)
            nursery->heir[place] = parent.order[place];
        return island->lengths[nursery->index];
    }
    int64_t change = ga_assemble(map, parent, nursery, (int)best.code, splice);
    ga_crew_meet();
    ga_write_splice(splice, parent, nursery->heir);
    return island->lengths[nursery->index] + change;
}

#endif
