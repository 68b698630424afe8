/* Cities, numbered from 0, and the whole-number distances that TSPLIB defines between them. */
#ifndef GA_OPS_TOUR_MAP_H
#define GA_OPS_TOUR_MAP_H

#include "kernels/ops/tour/crew.h"

enum ga_metric {
    GA_METRIC_EXPLICIT,
    GA_METRIC_EUCLIDEAN,
    GA_METRIC_CEILING,
    GA_METRIC_MANHATTAN,
    GA_METRIC_MAXIMUM,
    GA_METRIC_ATT,
    GA_METRIC_GEO,
};

enum {
    GA_NEIGHBOURS = 10,
    GA_ARC_COSINES = 20039, /* one for each whole kilometre of half a great circle */
};

#define GA_EARTH_RADIUS 6378.388

struct ga_point {
    double x, y, z;
};

struct ga_neighbour {
    int32_t city, distance;
};

struct ga_map {
    int cities;
    int metric;                            /* enum ga_metric */
    const int32_t *matrix;                 /* cities x cities, if explicit */
    const struct ga_point *points;         /* otherwise; on the unit sphere for GEO */
    const double *arc_cosines;             /* GEO: cos(k / radius), which stands in for acos */
    const struct ga_neighbour *neighbours; /* GA_NEIGHBOURS for each city, nearest first */
};

/* One more than the whole kilometres of the arc, whose bounds follow from its chord. */
GA_OP int ga_arc_length(const double *cosines, struct ga_point a, struct ga_point b, double chord) {
    double cosine = a.x * b.x + a.y * b.y + a.z * b.z;
    double straight = GA_EARTH_RADIUS * chord;
    int reached = ga_max((int)straight - 1, 0);
    int beyond = ga_min((int)(straight * (1 + 0.15 * chord * chord)) + 2, GA_ARC_COSINES);
    while (beyond - reached > 1) {
        int middle = (reached + beyond) / 2;
        if (cosine <= cosines[middle])
            reached = middle;
        else
            beyond = middle;
    }
    return reached + 1;
}

GA_OP int ga_round_up(double length) {
    int whole = (int)length;
    return whole + (whole < length);
}

/* TSPLIB's nint, which differs from lround just below one half. */
GA_OP int ga_round_half_up(double length) {
    double raised = length + 0.5;
    return (int)raised;
}

/* Between two different cities. 64 bits wide so that sums are safe. */
GA_OP int64_t ga_distance(const struct ga_map *map, int from, int to) {
    if (map->metric == GA_METRIC_EXPLICIT)
        return map->matrix[ga_row(from, map->cities) + (size_t)to];
    struct ga_point a = map->points[from];
    struct ga_point b = map->points[to];
    double x = fabs(a.x - b.x);
    double y = fabs(a.y - b.y);
    double z = fabs(a.z - b.z);
    double square = x * x + y * y + z * z;
    if (map->metric == GA_METRIC_EUCLIDEAN)
        return ga_round_half_up(sqrt(square));
    switch (map->metric) {
    case GA_METRIC_MANHATTAN:
        return ga_round_half_up(x + y + z);
    case GA_METRIC_MAXIMUM:
        return ga_max(ga_round_half_up(x), ga_max(ga_round_half_up(y), ga_round_half_up(z)));
    case GA_METRIC_GEO:
        return ga_arc_length(map->arc_cosines, a, b, sqrt(square));
    default:
        return ga_round_up(sqrt(map->metric == GA_METRIC_ATT ? square / 10 : square));
    }
}

GA_OP const struct ga_neighbour *ga_neighbours_of(const struct ga_map *map, int city) {
    return map->neighbours + ga_row(city, GA_NEIGHBOURS);
}

/* A place in a tour that is at most one lap out of range. */
GA_OP int ga_wrap(int place, int cities) {
    if (place < 0)
        return place + cities;
    return place < cities ? place : place - cities;
}

GA_OP int64_t ga_tour_length(const struct ga_map *map, const int32_t *order) {
    int64_t length = 0;
    for (int place = GA_CREW_MEMBER; map->cities > 1 && place < map->cities; place += GA_CREW_SIZE)
        length += ga_distance(map, order[place], order[ga_wrap(place + 1, map->cities)]);
    return ga_crew_sum(length);
}

/* A tour and its inverse. */
struct ga_tour {
    int cities;
    int32_t *order;
    int32_t *places;
};

/* The city `steps` after this one; before it, if negative. */
GA_OP int ga_city_after(struct ga_tour tour, int city, int steps) {
    return tour.order[ga_wrap(tour.places[city] + steps, tour.cities)];
}

GA_OP void ga_put_city(struct ga_tour tour, int place, int city) {
    tour.order[place] = city;
    tour.places[city] = place;
}

#endif
