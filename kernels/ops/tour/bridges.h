/* A bridge merges two rings: each gives up an edge, and two new edges join their loose ends. Its
 * code holds a place in each ring and the side on which that gives up its edge. */
#ifndef GA_OPS_TOUR_BRIDGES_H
#define GA_OPS_TOUR_BRIDGES_H

#include "kernels/ops/tour/splice.h"

/* Members that share one place's neighbours, since most pieces are far shorter than a warp. The
 * members left over repeat some of the work. */
#define GA_PLACE_CREW (GA_CREW_SIZE < GA_NEIGHBOURS ? GA_CREW_SIZE : GA_NEIGHBOURS)

/* What all children of one parent are made from. */
struct ga_stock {
    const struct ga_map *map;
    struct ga_tour parent;
    const int32_t *reach; /* of each city: its longest edge in the parent or the mate */
};

/* The child's city next to a place in this piece, on the side that the parent has ahead or not. */
GA_OP int ga_city_beside(const struct ga_splice *splice, struct ga_tour parent, int piece,
                         int place, bool ahead) {
    int tail = 2 * piece;
    int end = ahead ? tail : splice->across[tail];
    if (place != ga_end_place(splice, end, parent.cities))
        return parent.order[ahead ? place + 1 : place - 1];
    return ga_end_city(splice, splice->joined[end], parent);
}

/* Tries the four bridges between two places. None is offered for less than `least`. */
GA_OP void ga_try_bridges(const struct ga_stock *stock, const struct ga_splice *splice, int piece,
                          int place, int far_place, int64_t least, struct ga_offer *best) {
    const struct ga_map *map = stock->map;
    int far_piece = splice->sorted_cut[ga_piece_rank(splice, far_place)];
    if (splice->ring[far_piece] == splice->ring[piece])
        return;
    int city = stock->parent.order[place];
    int far_city = stock->parent.order[far_place];
    int64_t span = ga_distance(map, city, far_city);
    int far_beside[2];
    int64_t far_edge[2];
    for (int side = 0; side < 2; side++) {
        far_beside[side] = ga_city_beside(splice, stock->parent, far_piece, far_place, side);
        far_edge[side] = ga_distance(map, far_city, far_beside[side]);
    }
    for (int side = 0; side < 2; side++) {
        int beside = ga_city_beside(splice, stock->parent, piece, place, side);
        int64_t near_change = span - ga_distance(map, city, beside);
        for (int far_side = 0; far_side < 2; far_side++) {
            int64_t change =
                near_change + ga_distance(map, beside, far_beside[far_side]) - far_edge[far_side];
            ga_consider(best, change > least ? change : least,
                        (int64_t)(2 * place + side) << 32 | (2 * far_place + far_side));
        }
    }
}

/* Tries the bridges from one place to its neighbours outside its piece, first .. last. Seen from
 * its shorter new edge, a bridge costs at least twice that edge less both cities' reach, which
 * rules out most. Offers are raised to that bound, so skipping them never alters the winner. */
GA_OP void ga_try_neighbours(const struct ga_stock *stock, const struct ga_splice *splice,
                             int piece, int first, int last, int place, struct ga_offer *best) {
    int city = stock->parent.order[place];
    const struct ga_neighbour *neighbours = ga_neighbours_of(stock->map, city);
    for (int slot = GA_CREW_MEMBER % GA_PLACE_CREW; slot < GA_NEIGHBOURS; slot += GA_PLACE_CREW) {
        int far_city = neighbours[slot].city;
        int far_place = stock->parent.places[far_city];
        int64_t least =
            2 * (int64_t)neighbours[slot].distance - stock->reach[city] - stock->reach[far_city];
        bool outside = (unsigned)(far_place - first) > (unsigned)(last - first);
        if (outside & (least <= best->change))
            ga_try_bridges(stock, splice, piece, place, far_place, least, best);
    }
}

/* The code of a ring's cheapest bridge, or -1 if none costs less than `limit`. The parent's own
 * edges are tried too: one of them must leave the ring, however far apart the rings are. */
GA_OP int64_t ga_best_bridge(const struct ga_stock *stock, const struct ga_splice *splice, int ring,
                             int64_t limit) {
    struct ga_offer best = {limit, -1};
    for (int piece = GA_CREW_MEMBER; piece < splice->cuts; piece += GA_CREW_SIZE)
        if (splice->ring[piece] == ring)
            ga_try_bridges(stock, splice, piece, splice->at[piece],
                           ga_end_place(splice, 2 * piece + 1, stock->parent.cities), INT64_MIN,
                           &best);
    best = ga_crew_best(best);
    for (int rank = 0; rank < splice->cuts; rank++) {
        int piece = splice->sorted_cut[rank];
        if (splice->ring[piece] != ring)
            continue;
        int first = rank > 0 ? splice->sorted_at[rank - 1] + 1 : 0;
        int last = splice->sorted_at[rank];
        for (int place = first + GA_CREW_MEMBER / GA_PLACE_CREW; place <= last;
             place += GA_CREW_SIZE / GA_PLACE_CREW)
            ga_try_neighbours(stock, splice, piece, first, last, place, &best);
    }
    return ga_crew_best(best).code;
}

/* It adds at most two cuts. */
GA_OP void ga_build_bridge(struct ga_splice *splice, int64_t code, int cities) {
    int near = (int)(code >> 32);
    int far = (int)(code & INT32_MAX);
    int gone = splice->ring[splice->sorted_cut[ga_piece_rank(splice, near / 2)]];
    int kept = splice->ring[splice->sorted_cut[ga_piece_rank(splice, far / 2)]];
    int end = ga_loosen(splice, near / 2, near % 2, cities);
    int far_end = ga_loosen(splice, far / 2, far % 2, cities);
    ga_pair_ends(splice->joined, splice->joined[end], splice->joined[far_end]);
    ga_pair_ends(splice->joined, end, far_end);

    /* The last ring takes over the number that falls free. */
    int last = --splice->rings;
    splice->ring_size[kept] += splice->ring_size[gone];
    splice->ring_size[gone] = splice->ring_size[last];
    for (int piece = 0; piece < splice->cuts; piece++) {
        int ring = splice->ring[piece] == gone ? kept : splice->ring[piece];
        splice->ring[piece] = (int16_t)(ring == last ? gone : ring);
    }
}

GA_OP int ga_smallest_ring(const struct ga_splice *splice) {
    int smallest = 0;
    for (int ring = 1; ring < splice->rings; ring++)
        if (splice->ring_size[ring] < splice->ring_size[smallest])
            smallest = ring;
    return smallest;
}

/* What the child's edges add to the parent's length. */
GA_OP int64_t ga_splice_change(const struct ga_stock *stock, const struct ga_splice *splice) {
    struct ga_tour parent = stock->parent;
    int64_t twice = 0;
    for (int end = GA_CREW_MEMBER; end < 2 * splice->cuts; end += GA_CREW_SIZE) {
        int city = ga_end_city(splice, end, parent);
        twice += ga_distance(stock->map, city, ga_end_city(splice, splice->joined[end], parent)) -
                 ga_distance(stock->map, city, ga_end_city(splice, end ^ 1, parent));
    }
    return ga_crew_sum(twice) / 2;
}

#endif
