/* The correction maps of ff19SB, and the atoms that they apply to. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/chem/amber/reading.h"
#include "lib/chem/mm/cmap.h"
#include "lib/chem/mm/graph.h"

enum { MOST_GRIDS = 99, FINEST_RESOLUTION = 360 };

static bool read_grid(struct ga_reading *reading, const struct ga_section *resolutions, int index) {
    struct ga_cmap_grid *grid = &reading->prmtop->grids[index];
    if (!ga_field_integer(resolutions, index, 2, FINEST_RESOLUTION, &grid->resolution,
                          reading->error))
        return false;
    char flag[32];
    snprintf(flag, sizeof flag, "CMAP_PARAMETER_%02d", index + 1);
    int count = grid->resolution * grid->resolution;
    const struct ga_section *values =
        ga_section_need(&reading->sections, flag, GA_FIELD_REAL, count, reading->error);
    if (!values || !ga_reading_allocate(reading, &grid->nodes, count, sizeof *grid->nodes))
        return false;
    for (int i = 0; i < count; i++)
        grid->nodes[i].value = values->fields[i].number;
    ga_cmap_find_slopes(grid);
    return true;
}

static bool read_grids(struct ga_reading *reading, int count) {
    struct ga_prmtop *prmtop = reading->prmtop;
    const struct ga_section *resolutions = ga_section_need(&reading->sections, "CMAP_RESOLUTION",
                                                           GA_FIELD_INTEGER, count, reading->error);
    if (!resolutions || !ga_reading_allocate(reading, &prmtop->grids, count, sizeof *prmtop->grids))
        return false;
    prmtop->grid_count = count;
    for (int i = 0; i < count; i++)
        if (!read_grid(reading, resolutions, i))
            return false;
    return true;
}

static int by_atoms_then_grid(const void *left, const void *right) {
    const struct ga_mm_cmap *a = left, *b = right;
    int order = ga_order_of_atoms(a->atoms, b->atoms, 5);
    return order != 0 ? order : a->grid - b->grid;
}

/* Unlike the other lists, this one gives atoms by their numbers. */
static bool read_index(struct ga_reading *reading, int count) {
    struct ga_prmtop *prmtop = reading->prmtop;
    const struct ga_section *list = ga_section_need(
        &reading->sections, "CMAP_INDEX", GA_FIELD_INTEGER, 6 * (int64_t)count, reading->error);
    if (!list || !ga_reading_allocate(reading, &prmtop->cmaps, count, sizeof *prmtop->cmaps))
        return false;
    prmtop->cmap_count = count;
    for (int i = 0; i < list->count; i++) {
        struct ga_mm_cmap *cmap = &prmtop->cmaps[i / 6];
        bool is_atom = i % 6 < 5;
        int *value = is_atom ? &cmap->atoms[i % 6] : &cmap->grid;
        int most = is_atom ? prmtop->atom_count : prmtop->grid_count;
        if (!ga_field_integer(list, i, 1, most, value, reading->error))
            return false;
        --*value;
    }
    qsort(prmtop->cmaps, (size_t)count, sizeof *prmtop->cmaps, by_atoms_then_grid);
    return true;
}

static bool has_cmap_section(const struct ga_sections *sections) {
    for (int i = 0; i < sections->count; i++)
        if (strncmp(sections->items[i].flag, "CMAP_", strlen("CMAP_")) == 0)
            return true;
    return false;
}

bool ga_read_cmaps(struct ga_reading *reading) {
    if (!has_cmap_section(&reading->sections))
        return true;
    const struct ga_section *counts =
        ga_section_need(&reading->sections, "CMAP_COUNT", GA_FIELD_INTEGER, 2, reading->error);
    int terms = 0;
    int grids = 0;
    return counts && ga_field_integer(counts, 0, 0, INT_MAX, &terms, reading->error) &&
           ga_field_integer(counts, 1, 0, MOST_GRIDS, &grids, reading->error) &&
           read_grids(reading, grids) && read_index(reading, terms);
}
