#include "lib/chem/conformers/source.h"

#include <stdlib.h>
#include <string.h>

#include "lib/chem/conformers/elements.h"
#include "lib/io/input.h"

static void close_file(struct ga_source *source) {
    if (source->state && source->format->finish)
        source->format->finish(source->state);
    free(source->state);
    source->state = NULL;
    source->format = NULL;
    ga_input_close(&source->input);
}

static bool check_contents(const struct ga_source *source, const char *path,
                           struct ga_error *error) {
    const struct ga_format *format = source->format;
    int lacking = source->needed & ~format->contents;
    if (lacking & GA_COORDINATES)
        return GA_FAIL_IN(error, path,
                          "found no coordinates; expected mdcrd, AMBER NetCDF, rst7, xyz, PDB, or "
                          "the output of ORCA, Gaussian, Psi4 or xtb");
    if (lacking)
        return GA_FAIL_IN(error, path,
                          "this is %s, which holds no energies; give `energies` a list, a table, "
                          "an xyz file or QM outputs",
                          format->name);
    if (source->column && format != &ga_table_format && format != &ga_xyz_format)
        return GA_FAIL_IN(error, path, "this is %s, which has no columns; remove `column`",
                          format->name);
    return true;
}

static bool open_file(struct ga_source *source, const char *path, struct ga_error *error) {
    if (!ga_input_open(&source->input, path, error))
        return false;
    source->format = ga_detect_format(&source->input, error);
    if (!source->format || !check_contents(source, path, error))
        return false;
    ga_input_close(&source->input);
    source->state = calloc(1, source->format->state_size + 1);
    if (!source->state)
        return GA_NO_MEMORY(error);
    source->ended = false;
    source->frame.number = 0;
    return ga_input_open(&source->input, path, error) &&
           (!source->format->start || source->format->start(source, error));
}

static bool read_frame(struct ga_source *source, struct ga_error *error) {
    source->frame = (struct ga_frame){.number = source->frame.number + 1, .xyz = source->xyz};
    if (!source->format->next(source, error))
        return false;
    return !source->ended || source->frame.number > 1 ||
           GA_FAIL_IN(error, source->input.place.file, "found no %s",
                      source->needed & GA_COORDINATES ? "frames" : "energies");
}

bool ga_source_open(struct ga_source *source, struct ga_patterns files, struct ga_error *error) {
    if (source->atoms.count < 1)
        return GA_FAIL(error, "the molecule has no atoms");
    source->xyz = calloc((size_t)source->atoms.count, 3 * sizeof *source->xyz);
    source->elements = calloc((size_t)source->atoms.count, sizeof *source->elements);
    if (!source->xyz || !source->elements)
        return GA_NO_MEMORY(error);
    return ga_list_files(&source->files, files, error);
}

void ga_source_close(struct ga_source *source) {
    close_file(source);
    ga_file_list_free(&source->files);
    free(source->xyz);
    free(source->elements);
}

bool ga_source_next(struct ga_source *source, const struct ga_frame **frame,
                    struct ga_error *error) {
    *frame = NULL;
    while (source->format || source->files_opened < source->files.count) {
        bool ok =
            source->format || open_file(source, source->files.paths[source->files_opened++], error);
        if (!ok || !read_frame(source, error)) {
            ga_input_proves_damaged(&source->input, error);
            return false;
        }
        if (!source->ended) {
            *frame = &source->frame;
            return true;
        }
        close_file(source);
    }
    return true;
}

bool ga_source_skip_blanks(struct ga_source *source, struct ga_error *error) {
    struct ga_input *input = &source->input;
    do {
        if (!ga_input_next(input, error))
            return false;
    } while (input->line && ga_trimmed_length(input->line) == 0);
    source->ended = !input->line;
    return true;
}

bool ga_source_next_row(struct ga_source *source, struct ga_error *error) {
    struct ga_input *input = &source->input;
    do {
        if (!ga_input_next(input, error))
            return false;
    } while (input->line && (ga_is_empty_row(input->line) || ga_is_comment(input->line)));
    source->ended = !input->line;
    return true;
}

static bool check_frame_goes_on(const struct ga_source *source, struct ga_error *error) {
    return source->input.line ||
           GA_FAIL_AT(error, source->input.place,
                      "the file ends inside frame %ld; it was cut off, or does not hold the "
                      "topology's %d atoms",
                      source->frame.number, source->atoms.count);
}

bool ga_source_need_line(struct ga_source *source, struct ga_error *error) {
    return ga_input_next(&source->input, error) && check_frame_goes_on(source, error);
}

bool ga_source_need_row(struct ga_source *source, struct ga_error *error) {
    return ga_source_next_row(source, error) && check_frame_goes_on(source, error);
}

bool ga_source_check_whole(const struct ga_source *source, struct ga_field number, int decimals,
                           struct ga_error *error) {
    const struct ga_input *input = &source->input;
    bool unended = number.text + number.length == input->open_end;
    return !unended || ga_count_decimals(number) >= decimals ||
           GA_FAIL_AT(error, input->place,
                      "the file seems cut off inside its last number; if not, end the line");
}

bool ga_read_atom_count(const struct ga_source *source, struct ga_field field,
                        struct ga_error *error) {
    struct ga_place place = source->input.place;
    if (strspn(field.text, GA_DIGITS) != (size_t)field.length)
        return GA_FAIL_AT(error, place, "expected the atom count of frame %ld, found '%.40s'",
                          source->frame.number, field.text);
    return ga_check_atom_count(source->atoms, strtol(field.text, NULL, 10), place, error);
}

bool ga_check_atom_count(struct ga_atoms atoms, long count, struct ga_place place,
                         struct ga_error *error) {
    return count == atoms.count ||
           GA_FAIL_AT(error, place, "found %ld atoms, but the topology has %d", count, atoms.count);
}

bool ga_check_element(struct ga_atoms atoms, int atom, int element, struct ga_field label,
                      struct ga_place place, struct ga_error *error) {
    int expected = atoms.elements ? atoms.elements[atom] : 0;
    return expected < 1 || element == expected ||
           GA_FAIL_AT(error, place,
                      "atom %d is %.*s, but the topology's atom %d is %s; the atoms must be in the "
                      "topology's order",
                      atom + 1, label.length, label.text, atom + 1, ga_symbol_of_element(expected));
}
