#include "lib/problems/tsp/projection.h"

#include <stdlib.h>

#include "lib/base/maths.h"

/* The square of what a distance has left once the cities' x explains its part. */
static double unexplained(const struct ga_map *map, const struct ga_point *spots, int a, int b) {
    double distance = (double)ga_distance(map, a, b);
    double across = spots[a].x - spots[b].x;
    return fmax(distance * distance - across * across, 0);
}

static int farthest_from(const struct ga_map *map, const struct ga_point *spots, int city) {
    int farthest = city;
    for (int other = 0; other < map->cities; other++)
        if (unexplained(map, spots, city, other) > unexplained(map, spots, city, farthest))
            farthest = other;
    return farthest;
}

/* Sets y to each city's place along the line between two far cities, by the law of cosines. */
static void find_axis(const struct ga_map *map, struct ga_point *spots) {
    int from = farthest_from(map, spots, 0);
    int to = farthest_from(map, spots, from);
    double square = unexplained(map, spots, from, to);
    for (int city = 0; city < map->cities; city++) {
        double nearer = unexplained(map, spots, from, city) - unexplained(map, spots, to, city);
        spots[city].y = square > 0 ? nearer / (2 * sqrt(square)) : 0;
    }
}

static void lay_out_matrix(const struct ga_map *map, struct ga_point *spots) {
    find_axis(map, spots);
    for (int city = 0; city < map->cities; city++)
        spots[city].x = spots[city].y;
    find_axis(map, spots);
}

/* Equirectangular, and true to scale at the middle latitude. Returns the width of the globe. */
static double flatten_globe(const struct ga_instance *instance, struct ga_point *spots) {
    double south = INFINITY;
    double north = -INFINITY;
    for (int city = 0; city < instance->cities; city++) {
        spots[city].y = ga_geo_degrees(instance->coordinates[city].x);
        south = fmin(south, spots[city].y);
        north = fmax(north, spots[city].y);
    }
    double scale = fmax(ga_cos_degrees((south + north) / 2), 0.1);
    for (int city = 0; city < instance->cities; city++)
        spots[city].x = scale * remainder(ga_geo_degrees(instance->coordinates[city].y), 360);
    return scale * 360;
}

struct ga_projection ga_project_cities(const struct ga_atlas *atlas) {
    const struct ga_instance *instance = &atlas->instance;
    size_t cities = (size_t)instance->cities;
    struct ga_projection view = {.spots = calloc(cities, sizeof *view.spots)};
    if (!view.spots)
        return view;
    if (instance->display) {
        memcpy(view.spots, instance->display, cities * sizeof *view.spots);
        view.caption = "Cities are at the file's display coordinates, which set no distance.";
    } else if (instance->matrix) {
        lay_out_matrix(&atlas->map, view.spots);
        view.caption = "The file has no coordinates, so cities are placed to suit their distances "
                       "as far as a plane allows. Edges may cross even in the best tour.";
    } else if (instance->type->metric == GA_METRIC_GEO) {
        view.lap = flatten_globe(instance, view.spots);
        view.caption = "Cities are at their longitude and latitude, with north at the top.";
    } else {
        memcpy(view.spots, instance->coordinates, cities * sizeof *view.spots);
        view.caption = instance->type->dimensions == 3
                           ? "Cities are seen along the z axis, so edges may seem to cross."
                           : "Cities are at their coordinates, with y up.";
    }
    return view;
}
