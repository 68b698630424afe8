#include "lib/problems/tsp/neighbours.h"

#include <stdlib.h>

#include "lib/base/maths.h"

/* The nearest cities found so far, nearest first. Ties go to the one found first. */
struct shortlist {
    int count;
    struct ga_row_value items[GA_NEIGHBOURS];
};

static bool would_list(const struct shortlist *list, double distance) {
    return list->count < GA_NEIGHBOURS || distance < list->items[GA_NEIGHBOURS - 1].value;
}

static void offer(struct shortlist *list, int city, double distance) {
    if (!would_list(list, distance))
        return;
    list->count = ga_min(list->count + 1, GA_NEIGHBOURS);
    int slot = list->count - 1;
    for (; slot > 0 && distance < list->items[slot - 1].value; slot--)
        list->items[slot] = list->items[slot - 1];
    list->items[slot] = (struct ga_row_value){distance, city};
}

/* A k-d tree in an array: each range is split by the city in its middle. */
struct tree {
    const struct ga_point *points;
    struct ga_row_value *nodes; /* a city, and its coordinate on the axis of its split */
    struct ga_row_value *spare;
    uint8_t *axes;
};

static double along(struct ga_point point, int axis) {
    const double coordinates[] = {point.x, point.y, point.z};
    return coordinates[axis];
}

static int widest_axis(const struct tree *tree, int first, int end) {
    int widest = 0;
    double width = 0;
    for (int axis = 0; axis < 3; axis++) {
        double least = INFINITY;
        double most = -INFINITY;
        for (int i = first; i < end; i++) {
            double value = along(tree->points[tree->nodes[i].row], axis);
            least = value < least ? value : least;
            most = value > most ? value : most;
        }
        if (most - least > width) {
            widest = axis;
            width = most - least;
        }
    }
    return widest;
}

// NOLINTNEXTLINE(misc-no-recursion): the range halves
static void build_tree(struct tree *tree, int first, int end) {
    if (first == end)
        return;
    int axis = widest_axis(tree, first, end);
    for (int i = first; i < end; i++)
        tree->nodes[i].value = along(tree->points[tree->nodes[i].row], axis);
    ga_sort_values(tree->nodes + first, tree->spare, end - first);
    int middle = (first + end) / 2;
    tree->axes[middle] = (uint8_t)axis;
    build_tree(tree, first, middle);
    build_tree(tree, middle + 1, end);
}

/* Searches outwards from the node's own place in the tree, so that among many coincident cities
 * each lists different ones. */
// NOLINTNEXTLINE(misc-no-recursion): the range halves
static void search_tree(const struct tree *tree, int node, int first, int end,
                        struct shortlist *list) {
    if (first == end)
        return;
    int middle = (first + end) / 2;
    struct ga_point from = tree->points[tree->nodes[node].row];
    struct ga_point to = tree->points[tree->nodes[middle].row];
    bool below = node < middle;
    search_tree(tree, node, below ? first : middle + 1, below ? middle : end, list);
    struct ga_point step = {to.x - from.x, to.y - from.y, to.z - from.z};
    if (middle != node)
        offer(list, tree->nodes[middle].row, step.x * step.x + step.y * step.y + step.z * step.z);
    double gap = along(step, tree->axes[middle]);
    if (would_list(list, gap * gap))
        search_tree(tree, node, below ? middle + 1 : first, below ? end : middle, list);
}

static void store(const struct ga_map *map, const struct shortlist *list, int city,
                  struct ga_neighbour *neighbours) {
    for (int slot = 0; slot < GA_NEIGHBOURS; slot++) {
        int other = list->count > 0 ? list->items[slot % list->count].row : city;
        neighbours[ga_row(city, GA_NEIGHBOURS) + (size_t)slot] =
            (struct ga_neighbour){other, (int32_t)ga_distance(map, city, other)};
    }
}

/* By straight lines, whatever the metric. */
static bool find_among_points(const struct ga_map *map, struct ga_neighbour *neighbours) {
    size_t cities = (size_t)map->cities;
    struct tree tree = {map->points, calloc(cities, sizeof *tree.nodes),
                        calloc(cities, sizeof *tree.spare), calloc(cities, sizeof *tree.axes)};
    bool ok = tree.nodes && tree.spare && tree.axes;
    for (int city = 0; ok && city < map->cities; city++)
        tree.nodes[city].row = city;
    if (ok)
        build_tree(&tree, 0, map->cities);
    for (int node = 0; ok && node < map->cities; node++) {
        struct shortlist list = {0};
        search_tree(&tree, node, 0, map->cities, &list);
        store(map, &list, tree.nodes[node].row, neighbours);
    }
    free(tree.nodes);
    free(tree.spare);
    free(tree.axes);
    return ok;
}

static void find_in_matrix(const struct ga_map *map, struct ga_neighbour *neighbours) {
    for (int city = 0; city < map->cities; city++) {
        struct shortlist list = {0};
        for (int step = 1; step < map->cities; step++) {
            int other = ga_wrap(city + step, map->cities);
            offer(&list, other, (double)ga_distance(map, city, other));
        }
        store(map, &list, city, neighbours);
    }
}

struct ga_neighbour *ga_find_neighbours(const struct ga_map *map) {
    struct ga_neighbour *neighbours =
        calloc(ga_row(map->cities, GA_NEIGHBOURS), sizeof *neighbours);
    if (neighbours && map->metric == GA_METRIC_EXPLICIT) {
        find_in_matrix(map, neighbours);
    } else if (neighbours && !find_among_points(map, neighbours)) {
        free(neighbours);
        return NULL;
    }
    return neighbours;
}
