/* A child, held as cuts in its parent's tour and new joins between the loose ends, so that making
 * one costs by the edges that change and not by the cities.
 *
 * Cut c parts the place at[c] from the next. Its ends are 2c, before it, and 2c + 1, after it. A
 * piece is the run of places between two cuts, and goes by the cut that follows it. There is always
 * a cut after the last place, so no piece wraps round. */
#ifndef GA_OPS_TOUR_SPLICE_H
#define GA_OPS_TOUR_SPLICE_H

#include "kernels/ops/tour/map.h"

enum { GA_MOST_CUTS = 256 };

struct ga_splice {
    int cuts;
    int rings; /* closed subtours; 1 makes a tour */
    int32_t at[GA_MOST_CUTS];
    int32_t sorted_at[GA_MOST_CUTS];
    int16_t sorted_cut[GA_MOST_CUTS];
    int16_t ring[GA_MOST_CUTS];       /* of each piece */
    int16_t joined[2 * GA_MOST_CUTS]; /* the end that an edge leads to */
    int16_t across[2 * GA_MOST_CUTS]; /* the other end of the same piece */
    int32_t ring_size[GA_MOST_CUTS];  /* in cities */
};

GA_OP void ga_pair_ends(int16_t *partners, int end, int other) {
    partners[end] = (int16_t)other;
    partners[other] = (int16_t)end;
}

GA_OP int ga_end_place(const struct ga_splice *splice, int end, int cities) {
    return ga_wrap(splice->at[end / 2] + end % 2, cities);
}

GA_OP int ga_end_city(const struct ga_splice *splice, int end, struct ga_tour parent) {
    return parent.order[ga_end_place(splice, end, parent.cities)];
}

/* Starts as the parent itself. */
GA_OP void ga_splice_begin(struct ga_splice *splice, int cities) {
    splice->cuts = 1;
    splice->at[0] = splice->sorted_at[0] = cities - 1;
    splice->sorted_cut[0] = splice->ring[0] = 0;
    ga_pair_ends(splice->joined, 0, 1);
    ga_pair_ends(splice->across, 0, 1);
}

/* How many pieces come before the one that holds this place. */
GA_OP int ga_piece_rank(const struct ga_splice *splice, int place) {
    int rank = 0;
    for (int left = splice->cuts; left > 1; left -= left / 2)
        rank += splice->sorted_at[rank + left / 2 - 1] < place ? left / 2 : 0;
    return rank;
}

/* The cut after a place. If it is new, its ends are still joined. */
GA_OP int ga_cut_after(struct ga_splice *splice, int place) {
    int rank = ga_piece_rank(splice, place);
    int piece = splice->sorted_cut[rank];
    if (splice->sorted_at[rank] == place)
        return piece;
    int cut = splice->cuts++;
    for (int i = cut; i > rank; i--) {
        splice->sorted_at[i] = splice->sorted_at[i - 1];
        splice->sorted_cut[i] = splice->sorted_cut[i - 1];
    }
    splice->at[cut] = splice->sorted_at[rank] = place;
    splice->sorted_cut[rank] = (int16_t)cut;
    splice->ring[cut] = splice->ring[piece];
    int tail = 2 * piece;
    ga_pair_ends(splice->across, splice->across[tail], 2 * cut);
    ga_pair_ends(splice->across, 2 * cut + 1, tail);
    ga_pair_ends(splice->joined, 2 * cut, 2 * cut + 1);
    return cut;
}

/* The end at a place that faces ahead or behind. */
GA_OP int ga_loosen(struct ga_splice *splice, int place, bool ahead, int cities) {
    return 2 * ga_cut_after(splice, ahead ? place : ga_wrap(place - 1, cities)) + !ahead;
}

/* Trades an AB-cycle's edges. It adds at most length / 2 cuts. */
GA_OP void ga_splice_cycle(struct ga_splice *splice, struct ga_tour parent, const int32_t *cycle,
                           int length) {
    int first = 0;
    int loose = 0;
    for (int i = 0; i < length; i += 2) {
        bool ahead = ga_city_after(parent, cycle[i], 1) == cycle[i + 1];
        int end = ga_loosen(splice, parent.places[cycle[i]], ahead, parent.cities);
        if (i == 0)
            first = end;
        else
            ga_pair_ends(splice->joined, end, loose);
        loose = end ^ 1;
    }
    ga_pair_ends(splice->joined, loose, first);
}

GA_OP void ga_find_rings(struct ga_splice *splice, int cities) {
    splice->rings = 0;
    for (int piece = 0; piece < splice->cuts; piece++)
        splice->ring[piece] = -1;
    for (int first = 0; first < splice->cuts; first++) {
        if (splice->ring[first] >= 0)
            continue;
        int size = 0;
        int end = 2 * first;
        do {
            int tail = end % 2 ? splice->across[end] : end;
            splice->ring[tail / 2] = (int16_t)splice->rings;
            size += splice->at[tail / 2] - ga_end_place(splice, splice->across[tail], cities) + 1;
            end = splice->joined[splice->across[end]];
        } while (end != 2 * first);
        splice->ring_size[splice->rings++] = size;
    }
}

/* The child's tour, from the parent's first city on. */
GA_OP void ga_write_splice(const struct ga_splice *splice, struct ga_tour parent, int32_t *child) {
    int end = 1;
    for (int written = 0; written < parent.cities;) {
        int from = ga_end_place(splice, end, parent.cities);
        int to = ga_end_place(splice, splice->across[end], parent.cities);
        int step = end % 2 ? 1 : -1;
        int count = (to - from) * step + 1;
        for (int i = GA_CREW_MEMBER; i < count; i += GA_CREW_SIZE)
            child[written + i] = parent.order[from + i * step];
        written += count;
        end = splice->joined[splice->across[end]];
    }
}

#endif
