/* A starter: a careless nearest-neighbour tour, improved by 2-opt and Or-opt moves. */
#ifndef GA_OPS_TOUR_STARTER_H
#define GA_OPS_TOUR_STARTER_H

#include "kernels/ops/random.h"
#include "kernels/ops/tour/map.h"

enum {
    GA_LONGEST_SHIFT = 3, /* cities that one Or-opt move carries */
    GA_WIDEST_LOOK = 512, /* cities tried when every neighbour has been visited */
};

GA_OP void ga_swap_cities(struct ga_tour tour, int place, int other) {
    int city = tour.order[place];
    ga_put_city(tour, place, tour.order[other]);
    ga_put_city(tour, other, city);
}

/* The place of the city to visit after `place`. Each neighbour is passed over one time in four,
 * which gives the population the variety of edges that crossover lives on. */
GA_OP int ga_next_stop(const struct ga_map *map, struct ga_tour tour, int place, uint32_t luck) {
    int city = tour.order[place];
    int chosen = -1;
    for (int slot = 0; slot < GA_NEIGHBOURS; slot++) {
        int other = tour.places[ga_neighbours_of(map, city)[slot].city];
        if (other <= place)
            continue;
        chosen = other;
        if ((luck >> 3 * slot) % 8 >= 2)
            break;
    }
    if (chosen >= 0)
        return chosen;
    struct ga_offer nearest = {INT64_MAX, 0};
    int end = ga_min(place + GA_WIDEST_LOOK, tour.cities);
    for (int other = place + 1 + GA_CREW_MEMBER; other < end; other += GA_CREW_SIZE)
        ga_consider(&nearest, ga_distance(map, city, tour.order[other]), other);
    return (int)ga_crew_best(nearest).code;
}

GA_OP void ga_wander(const struct ga_map *map, struct ga_tour tour, struct ga_stream stream) {
    struct ga_stream shuffle = stream;
    shuffle.counter.x += 1U << 23;
    for (int city = 0; ga_crew_leads() && city < tour.cities; city++) {
        ga_put_city(tour, city, city);
        ga_swap_cities(tour, city, ga_draw_below(&shuffle, city + 1));
    }
    ga_crew_meet();
    for (int place = 0; place + 1 < tour.cities; place++) {
        int next = ga_next_stop(map, tour, place, ga_draw(&stream));
        ga_crew_meet();
        if (ga_crew_leads())
            ga_swap_cities(tour, place + 1, next);
        ga_crew_meet();
    }
}

/* Replaces edges a-b and c-d, which run the same way, by a-c and b-d. */
GA_OP void ga_exchange(struct ga_tour tour, int a, int b, int c, int d) {
    int cities = tour.cities;
    bool forward = ga_city_after(tour, a, 1) == b;
    int first = tour.places[forward ? b : a];
    int count = ga_wrap(tour.places[forward ? c : d] - first, cities) + 1;
    if (2 * count > cities) { /* reversing the rest gives the same tour */
        first = ga_wrap(first + count, cities);
        count = cities - count;
    }
    ga_crew_meet();
    for (int i = GA_CREW_MEMBER; i < count / 2; i += GA_CREW_SIZE)
        ga_swap_cities(tour, ga_wrap(first + i, cities), ga_wrap(first + count - 1 - i, cities));
    ga_crew_meet();
}

/* Every move parts a city from the next one in some direction, and joins it to a neighbour. */
struct ga_move {
    int direction; /* 1 or -1 */
    int neighbour;
    int carried; /* the city and those before it that move along; 0 for a 2-opt move */
    int side;    /* of the neighbour, on which they land: 1 is along `direction` */
};

GA_OP int64_t ga_move_code(struct ga_move move) {
    return (int64_t)move.neighbour << 4 | move.carried << 2 | (move.direction > 0) << 1 |
           (move.side > 0);
}

GA_OP struct ga_move ga_move_of(int64_t code) {
    struct ga_move move = {code & 2 ? 1 : -1, (int)(code >> 4), (int)(code >> 2 & 3),
                           code & 1 ? 1 : -1};
    return move;
}

/* `change` counts the two edges that every move trades. */
GA_OP void ga_try_shifts(const struct ga_map *map, struct ga_tour tour, int city,
                         struct ga_move move, int64_t change, struct ga_offer *best) {
    int next = ga_city_after(tour, city, move.direction);
    for (move.carried = 1; move.carried <= ga_min(GA_LONGEST_SHIFT, tour.cities - 3);
         move.carried++) {
        int last = ga_city_after(tour, city, (1 - move.carried) * move.direction);
        int before = ga_city_after(tour, last, -move.direction);
        if (last == move.neighbour)
            return;
        int64_t closing = ga_distance(map, before, next) - ga_distance(map, before, last);
        for (move.side = -1; move.side <= 1; move.side += 2) {
            int beside = ga_city_after(tour, move.neighbour, move.side * move.direction);
            if (beside == last || beside == city)
                continue;
            int64_t opening =
                ga_distance(map, last, beside) - ga_distance(map, move.neighbour, beside);
            ga_consider(best, change + closing + opening, ga_move_code(move));
        }
    }
}

GA_OP struct ga_offer ga_best_move(const struct ga_map *map, struct ga_tour tour, int city) {
    struct ga_offer best = {0, -1};
    for (int i = GA_CREW_MEMBER; i < 2 * GA_NEIGHBOURS; i += GA_CREW_SIZE) {
        struct ga_neighbour neighbour = ga_neighbours_of(map, city)[i / 2];
        struct ga_move move = {i % 2 ? 1 : -1, neighbour.city, 0, 1};
        int next = ga_city_after(tour, city, move.direction);
        int64_t change = neighbour.distance - ga_distance(map, city, next);
        if (change >= 0)
            continue;
        int beyond = ga_city_after(tour, move.neighbour, move.direction);
        int64_t rest = ga_distance(map, next, beyond) - ga_distance(map, move.neighbour, beyond);
        ga_consider(&best, change + rest, ga_move_code(move));
        ga_try_shifts(map, tour, city, move, change, &best);
    }
    return ga_crew_best(best);
}

/* The cities near which a move may pay, each at most once. */
struct ga_agenda {
    int32_t *queue;
    uint8_t *listed;
    int cities, first, count;
};

GA_OP void ga_agenda_add(struct ga_agenda *agenda, int city) {
    bool listed = agenda->listed[city];
    ga_crew_meet();
    if (!listed && ga_crew_leads()) {
        agenda->queue[ga_wrap(agenda->first + agenda->count, agenda->cities)] = city;
        agenda->listed[city] = true;
    }
    agenda->count += !listed;
    ga_crew_meet();
}

GA_OP int ga_agenda_take(struct ga_agenda *agenda) {
    int city = agenda->queue[agenda->first];
    if (ga_crew_leads())
        agenda->listed[city] = false;
    agenda->first = ga_wrap(agenda->first + 1, agenda->cities);
    agenda->count--;
    ga_crew_meet();
    return city;
}

GA_OP void ga_make_move(struct ga_tour tour, int city, struct ga_move move,
                        struct ga_agenda *agenda) {
    int next = ga_city_after(tour, city, move.direction);
    int beside = ga_city_after(tour, move.neighbour, move.side * move.direction);
    if (move.carried == 0) {
        ga_exchange(tour, city, next, move.neighbour, beside);
    } else {
        int last = ga_city_after(tour, city, (1 - move.carried) * move.direction);
        int before = ga_city_after(tour, last, -move.direction);
        int gap_start = move.side > 0 ? move.neighbour : beside;
        int gap_end = move.side > 0 ? beside : move.neighbour;
        ga_exchange(tour, before, last, gap_start, gap_end);
        ga_exchange(tour, before, gap_start, next, city);
        if (move.side < 0)
            ga_exchange(tour, gap_start, city, last, gap_end);
        ga_agenda_add(agenda, last);
        ga_agenda_add(agenda, before);
    }
    ga_agenda_add(agenda, city);
    ga_agenda_add(agenda, next);
    ga_agenda_add(agenda, move.neighbour);
    ga_agenda_add(agenda, beside);
}

/* `queue` and `listed` are scratch space of one item per city. */
GA_OP void ga_improve(const struct ga_map *map, struct ga_tour tour, int32_t *queue,
                      uint8_t *listed) {
    struct ga_agenda agenda = {queue, listed, tour.cities, 0, tour.cities};
    for (int place = GA_CREW_MEMBER; place < tour.cities; place += GA_CREW_SIZE) {
        queue[place] = tour.order[place];
        listed[place] = true;
    }
    ga_crew_meet();
    while (tour.cities > 3 && agenda.count > 0) {
        int city = ga_agenda_take(&agenda);
        struct ga_offer best = ga_best_move(map, tour, city);
        if (best.change < 0)
            ga_make_move(tour, city, ga_move_of(best.code), &agenda);
    }
}

#endif
