/* AB-cycles: closed walks that take edges from two tours in turn, using only edges that the other
 * tour lacks. Trading a cycle's A edges for its B edges leaves every city with two edges. */
#ifndef GA_OPS_TOUR_CYCLES_H
#define GA_OPS_TOUR_CYCLES_H

#include "kernels/ops/random.h"
#include "kernels/ops/tour/map.h"

enum { GA_BROOD = 30 }; /* children tried for each pair, and so the cycles that it needs */

/* Cycle i is cities[starts[i] .. starts[i + 1]), and its first edge is A's. */
struct ga_cycles {
    int count;
    int starts[GA_BROOD + 1];
};

/* Room for all edges of both tours, which the finished cycles and the open path share. */
GA_OP int ga_cycle_room(int cities) {
    return 2 * cities + 1;
}

/* A city's marks: shifted left by 0 for tour A and by GA_MARKS_OF_B for tour B. */
enum {
    GA_MARK_AHEAD = 1,   /* its edge to the next city is unshared and not yet walked */
    GA_MARK_BEHIND = 2,  /* the same, to the city before */
    GA_MARK_ON_PATH = 4, /* the open path leaves it along this tour */
    GA_MARKS_OF_B = 3,
};

GA_OP int ga_unshared_edges(int ahead, int behind, int other_ahead, int other_behind) {
    return ((ahead != other_ahead) & (ahead != other_behind)) * GA_MARK_AHEAD |
           ((behind != other_ahead) & (behind != other_behind)) * GA_MARK_BEHIND;
}

/* Marks every city, and lists those at which the tours differ. */
GA_OP int ga_mark_differences(struct ga_tour a, struct ga_tour b, uint8_t *marks,
                              int32_t *differing) {
    int count = 0;
    for (int first = 0; first < a.cities; first += GA_CREW_SIZE) {
        int place = first + GA_CREW_MEMBER;
        int city = 0;
        int mark = 0;
        if (place < a.cities) {
            city = a.order[place];
            int a_ahead = a.order[ga_wrap(place + 1, a.cities)];
            int a_behind = a.order[ga_wrap(place - 1, a.cities)];
            int b_ahead = ga_city_after(b, city, 1);
            int b_behind = ga_city_after(b, city, -1);
            mark = ga_unshared_edges(a_ahead, a_behind, b_ahead, b_behind) |
                   ga_unshared_edges(b_ahead, b_behind, a_ahead, a_behind) << GA_MARKS_OF_B;
            marks[city] = (uint8_t)mark;
        }
        int slot = ga_crew_claim(&count, mark != 0);
        if (mark != 0)
            differing[slot] = city;
    }
    ga_crew_meet();
    return count;
}

/* Walks from a city along one of its marked edges in this tour, and unmarks that edge. */
GA_OP int ga_walk_edge(struct ga_tour tour, int shift, uint8_t *marks, int city,
                       struct ga_stream *stream) {
    const int both = GA_MARK_AHEAD | GA_MARK_BEHIND;
    int edge = marks[city] >> shift & both;
    if (edge == both)
        edge = ga_draw(stream) >> 31 ? GA_MARK_AHEAD : GA_MARK_BEHIND;
    int next = ga_city_after(tour, city, edge == GA_MARK_AHEAD ? 1 : -1);
    marks[city] ^= (uint8_t)(edge << shift);
    marks[next] ^= (uint8_t)((both ^ edge) << shift);
    return next;
}

/* The open path is a stack that grows down from the end of the room. */
struct ga_trail {
    int32_t *room;
    int top, end;
    uint8_t *marks;
};

/* The path's last city was reached along this tour; before the first step, along B. */
GA_OP bool ga_came_along_a(const struct ga_trail *trail) {
    return (trail->end - trail->top) % 2 == 0;
}

GA_OP uint8_t ga_path_mark(const struct ga_trail *trail) {
    return ga_came_along_a(trail) ? GA_MARK_ON_PATH << GA_MARKS_OF_B : GA_MARK_ON_PATH;
}

/* Moves the loop that the path has just closed to the finished cycles. */
GA_OP void ga_cut_off_cycle(struct ga_trail *trail, struct ga_cycles *cycles) {
    int32_t *room = trail->room;
    int city = room[trail->top];
    bool starts_along_a = ga_came_along_a(trail);
    int used = cycles->starts[cycles->count];
    if (starts_along_a)
        room[used++] = city;
    for (int steps = 1; room[++trail->top] != city || steps % 2 != 0; steps++) {
        trail->marks[room[trail->top]] ^= ga_path_mark(trail);
        room[used++] = room[trail->top];
    }
    if (!starts_along_a)
        room[used++] = city;
    cycles->starts[++cycles->count] = used;
}

/* Walks at random from a city until the path has closed on it, or there are cycles enough. */
GA_OP void ga_trace_from(struct ga_tour a, struct ga_tour b, int city, struct ga_trail trail,
                         struct ga_cycles *cycles, struct ga_stream *stream) {
    trail.room[--trail.top] = city;
    trail.marks[city] |= GA_MARK_ON_PATH;
    do {
        city = ga_came_along_a(&trail) ? ga_walk_edge(b, GA_MARKS_OF_B, trail.marks, city, stream)
                                       : ga_walk_edge(a, 0, trail.marks, city, stream);
        trail.room[--trail.top] = city;
        if (trail.marks[city] & ga_path_mark(&trail))
            ga_cut_off_cycle(&trail, cycles);
        else
            trail.marks[city] |= ga_path_mark(&trail);
    } while (trail.top < trail.end - 1 && cycles->count < GA_BROOD);
    trail.marks[city] ^= GA_MARK_ON_PATH;
}

/* Fills `cycles` and `room`. `marks` and `differing` are scratch space of one item per city. */
GA_OP void ga_find_cycles(struct ga_tour a, struct ga_tour b, struct ga_stream stream,
                          struct ga_cycles *cycles, int32_t *room, uint8_t *marks,
                          int32_t *differing) {
    int count = ga_mark_differences(a, b, marks, differing);
    if (ga_crew_leads()) {
        struct ga_trail trail = {room, ga_cycle_room(a.cities), ga_cycle_room(a.cities), marks};
        cycles->count = cycles->starts[0] = 0;
        while (count > 0 && cycles->count < GA_BROOD) {
            int drawn = ga_draw_below(&stream, count);
            if (marks[differing[drawn]] != 0)
                ga_trace_from(a, b, differing[drawn], trail, cycles, &stream);
            else
                differing[drawn] = differing[--count];
        }
    }
    ga_crew_meet();
}

#endif
