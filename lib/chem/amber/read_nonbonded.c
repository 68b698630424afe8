/* The Lennard-Jones table, and the pairs that are excluded from the non-bonded sum. */
#include <stdlib.h>

#include "lib/chem/amber/reading.h"

static bool read_vdw_table(struct ga_reading *reading) {
    struct ga_prmtop *prmtop = reading->prmtop;
    const struct ga_sections *sections = &reading->sections;
    struct ga_error *error = reading->error;
    int64_t types = reading->pointers[GA_NTYPES];
    int64_t pairs = types * (types + 1) / 2;
    const struct ga_section *index =
        ga_section_need(sections, "NONBONDED_PARM_INDEX", GA_FIELD_INTEGER, types * types, error);
    if (!index)
        return false;
    const struct ga_section *a =
        ga_section_need(sections, "LENNARD_JONES_ACOEF", GA_FIELD_REAL, pairs, error);
    const struct ga_section *b =
        a ? ga_section_need(sections, "LENNARD_JONES_BCOEF", GA_FIELD_REAL, pairs, error) : NULL;
    if (!b || !ga_reading_allocate(reading, &prmtop->vdw, index->count, sizeof *prmtop->vdw))
        return false;
    prmtop->vdw_type_count = (int)types;
    for (int i = 0; i < index->count; i++) {
        int pair = 0;
        if (!ga_field_integer(index, i, -reading->pointers[GA_NPHB], a->count, &pair, error))
            return false;
        if (pair == 0 || pair != index->fields[i % types * types + i / types].number)
            return GA_FAIL_AT(error, ga_field_place(index, i),
                              "value %d of %s is 0, or differs with the two types swapped", i + 1,
                              index->flag);
        /* A negative index picks a 10-12 term, and those were all found to be zero. */
        if (pair > 0)
            prmtop->vdw[i] =
                (struct ga_mm_vdw){a->fields[pair - 1].number, b->fields[pair - 1].number};
    }
    return true;
}

static bool read_vdw_types(struct ga_reading *reading) {
    struct ga_prmtop *prmtop = reading->prmtop;
    const struct ga_section *types = NULL;
    if (!ga_reading_section(reading, "ATOM_TYPE_INDEX", GA_FIELD_INTEGER, GA_NATOM, &types))
        return false;
    for (int i = 0; i < prmtop->atom_count; i++) {
        int type = 0;
        if (!ga_field_integer(types, i, 1, prmtop->vdw_type_count, &type, reading->error))
            return false;
        prmtop->atoms[i].vdw_type = type - 1;
    }
    return true;
}

static int ascending(const void *left, const void *right) {
    return *(const int *)left - *(const int *)right;
}

/* Like sander, passes over earlier atoms, repeats, and the 0 that stands for an empty list. */
static bool read_excluded(struct ga_reading *reading, const struct ga_section *list, int first,
                          int count, int owner) {
    struct ga_prmtop *prmtop = reading->prmtop;
    int *excluded = prmtop->exclusions + first;
    for (int i = 0; i < count; i++)
        if (!ga_field_integer(list, first + i, 0, prmtop->atom_count, &excluded[i], reading->error))
            return false;
    qsort(excluded, (size_t)count, sizeof *excluded, ascending);
    int kept = 0;
    for (int i = 0, last = owner; i < count; i++)
        if (excluded[i] - 1 > last)
            last = excluded[kept++] = excluded[i] - 1;
    prmtop->atoms[owner].excluded = excluded;
    prmtop->atoms[owner].excluded_count = kept;
    return true;
}

static bool read_exclusions(struct ga_reading *reading) {
    struct ga_prmtop *prmtop = reading->prmtop;
    const struct ga_section *counts = NULL, *list = NULL;
    if (!ga_reading_section(reading, "NUMBER_EXCLUDED_ATOMS", GA_FIELD_INTEGER, GA_NATOM,
                            &counts) ||
        !ga_reading_section(reading, "EXCLUDED_ATOMS_LIST", GA_FIELD_INTEGER, GA_NNB, &list) ||
        !ga_reading_allocate(reading, &prmtop->exclusions, list->count, sizeof(int)))
        return false;
    int first = 0;
    for (int i = 0; i < prmtop->atom_count; i++) {
        int count = 0;
        if (!ga_field_integer(counts, i, 0, list->count - first, &count, reading->error) ||
            !read_excluded(reading, list, first, count, i))
            return false;
        first += count;
    }
    return first == list->count ||
           GA_FAIL_AT(reading->error, counts->place, "%s adds up to %d, but %s holds %d atoms",
                      counts->flag, first, list->flag, list->count);
}

bool ga_read_nonbonded(struct ga_reading *reading) {
    return read_vdw_table(reading) && read_vdw_types(reading) && read_exclusions(reading);
}
