/* xyz files: for each frame an atom count, a comment, and a line for each atom. */
#include <string.h>

#include "lib/base/text.h"
#include "lib/chem/conformers/elements.h"
#include "lib/chem/conformers/source.h"
#include "lib/chem/conformers/xyz_comment.h"
#include "lib/io/input.h"

static bool read_atom(struct ga_source *source, int atom, struct ga_error *error) {
    struct ga_place place = source->input.place;
    const char *cursor = source->input.line;
    struct ga_field label = ga_next_field(&cursor);
    struct ga_field fields[3];
    double *position = source->xyz + 3 * (size_t)atom;
    for (int axis = 0; axis < 3; axis++) {
        fields[axis] = ga_next_field(&cursor);
        if (!ga_read_field(fields[axis], "a coordinate", place, &position[axis], error))
            return false;
    }
    source->elements[atom] = ga_element_of_label(label);
    if (!ga_check_element(source->atoms, atom, source->elements[atom], label, place, error))
        return false;
    return atom + 1 < source->atoms.count ||
           ga_count_decimals(fields[0]) != ga_count_decimals(fields[1]) ||
           ga_source_check_whole(source, fields[2], ga_count_decimals(fields[1]), error);
}

/* Where the tabs of an atom's row stand. */
struct tabs {
    long line;
    int count, before_z;
    int words;
};

static struct tabs find_tabs(const struct ga_input *input) {
    struct tabs tabs = {.line = input->place.line};
    for (const char *at = input->line; *at; at++) {
        tabs.words += !ga_is_blank(*at) && (at == input->line || ga_is_blank(at[-1]));
        tabs.count += *at == '\t';
        tabs.before_z += *at == '\t' && tabs.words < 4;
    }
    return tabs;
}

/* Two tabs may align columns, or stand for an empty cell, which would make a further column z. The
 * second is meant if rows have as many tabs, but one has fewer words and its z further on. */
static bool check_no_cell_is_empty(struct ga_source *source, struct ga_error *error) {
    if (!strchr(source->input.line, '\t'))
        return true;
    struct tabs *previous = source->state;
    struct tabs row = find_tabs(&source->input);
    struct tabs fewer = row.words < previous->words ? row : *previous;
    struct tabs more = row.words < previous->words ? *previous : row;
    *previous = row;
    return fewer.count != more.count || fewer.words == more.words ||
           fewer.before_z <= more.before_z ||
           GA_FAIL_AT(error, ((struct ga_place){source->input.place.file, fewer.line}),
                      "a cell between two tabs is empty, unlike on line %ld; fill it in",
                      more.line);
}

/* Rows are nearly always plain, so they are split only if they cannot be read as they are. */
static bool read_atom_row(struct ga_source *source, int atom, struct ga_error *error) {
    if (!ga_source_need_row(source, error) || !check_no_cell_is_empty(source, error))
        return false;
    if (*source->input.line != '"' && read_atom(source, atom, error))
        return true;
    return ga_input_split_row(&source->input, error) && read_atom(source, atom, error);
}

static bool read_comment(struct ga_source *source, struct ga_error *error) {
    const struct ga_input *input = &source->input;
    return ga_check_xyz_comment(input->line, input->place, error) &&
           (ga_read_xyz_energy(input->line, source->column, input->place, &source->frame, error) ||
            !(source->needed & GA_ENERGIES));
}

static bool next_xyz(struct ga_source *source, struct ga_error *error) {
    struct ga_input *input = &source->input;
    do { /* ORCA's .allxyz files have a ">" between frames */
        if (!ga_source_next_row(source, error))
            return false;
    } while (!source->ended && (ga_starts_with(input->line, ">") ||
                                (source->frame.number == 1 && ga_is_title(input->line))));
    if (source->ended)
        return true;
    source->frame.place = input->place;
    source->frame.elements = source->elements;
    (void)ga_row_to_words(input); /* only the first word counts */
    const char *cursor = input->line;
    if (!ga_read_atom_count(source, ga_next_field(&cursor), error) ||
        !ga_source_need_line(source, error) || !read_comment(source, error))
        return false;
    for (int atom = 0; atom < source->atoms.count; atom++)
        if (!read_atom_row(source, atom, error))
            return false;
    return true;
}

const struct ga_format ga_xyz_format = {
    .name = "an xyz file",
    .contents = GA_COORDINATES | GA_ENERGIES,
    .state_size = sizeof(struct tabs),
    .next = next_xyz,
};
