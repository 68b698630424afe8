#include "lib/chem/amber/reading.h"

#include <stdlib.h>
#include <string.h>

#include "lib/chem/mm/graph.h"

bool ga_reading_section(struct ga_reading *reading, const char *flag, enum ga_field_kind kind,
                        enum ga_pointer count, const struct ga_section **section) {
    *section =
        ga_section_need(&reading->sections, flag, kind, reading->pointers[count], reading->error);
    return *section != NULL;
}

bool ga_reading_allocate(struct ga_reading *reading, void *array, int count, size_t item_size) {
    void *items = calloc((size_t)count + 1, item_size);
    memcpy(array, &items, sizeof items);
    return items || GA_NO_MEMORY(reading->error);
}

/* An atom is given as the offset of its coordinates. Only a dihedral's last two may have a sign. */
static bool read_atom(struct ga_reading *reading, const struct ga_section *list, int index,
                      bool may_be_negative, int *atom) {
    int most = 3 * (reading->prmtop->atom_count - 1);
    int offset = 0;
    if (!ga_field_integer(list, index, may_be_negative ? -most : 0, most, &offset, reading->error))
        return false;
    *atom = abs(offset) / 3;
    return offset % 3 == 0 ||
           GA_FAIL_AT(reading->error, ga_field_place(list, index),
                      "value %d of %s is %d, but an atom is given as a multiple of 3", index + 1,
                      list->flag, offset);
}

static bool read_row(struct ga_reading *reading, const struct ga_term_lists *lists,
                     const struct ga_section *list, int first, struct ga_listed_term *term) {
    int size = lists->atoms;
    term->place = ga_field_place(list, first);
    for (int i = 0; i < size; i++) {
        if (!read_atom(reading, list, first + i, size == 4 && i >= 2, &term->atoms[i]))
            return false;
        for (int j = 0; j < i; j++)
            if (term->atoms[j] == term->atoms[i])
                return GA_FAIL_AT(reading->error, term->place, "a term of %s has atom %d twice",
                                  list->flag, term->atoms[i] + 1);
    }
    term->skips_pair = size == 4 && list->fields[first + 2].number < 0;
    term->improper = size == 4 && list->fields[first + 3].number < 0;
    ga_orient_chain(term->atoms, size);
    int parameters = reading->pointers[lists->parameter_count];
    if (!ga_field_integer(list, first + size, 1, parameters, &term->parameter, reading->error))
        return false;
    term->parameter--;
    return true;
}

static int by_atoms_then_row(const void *left, const void *right) {
    const struct ga_listed_term *a = left, *b = right;
    int order = ga_order_of_atoms(a->atoms, b->atoms, 4);
    return order != 0 ? order : a->row - b->row;
}

bool ga_read_term_lists(struct ga_reading *reading, const struct ga_term_lists *lists,
                        struct ga_listed_term **terms, int *count) {
    int width = lists->atoms + 1;
    const struct ga_section *sections[2];
    for (int i = 0; i < 2; i++) {
        int64_t fields = (int64_t)width * reading->pointers[lists->counts[i]];
        sections[i] = ga_section_need(&reading->sections, lists->flags[i], GA_FIELD_INTEGER, fields,
                                      reading->error);
        if (!sections[i])
            return false;
    }
    *count = sections[0]->count / width + sections[1]->count / width;
    if (!ga_reading_allocate(reading, terms, *count, sizeof **terms))
        return false;
    int row = 0;
    for (int i = 0; i < 2; i++) {
        for (int first = 0; first < sections[i]->count; first += width, row++) {
            (*terms)[row].row = row;
            if (!read_row(reading, lists, sections[i], first, &(*terms)[row]))
                return false;
        }
    }
    qsort(*terms, (size_t)*count, sizeof **terms, by_atoms_then_row);
    return true;
}
