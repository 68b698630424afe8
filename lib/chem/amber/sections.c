#include "lib/chem/amber/sections.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "lib/base/text.h"
#include "lib/chem/amber/flags.h"
#include "lib/io/input.h"

enum { WIDEST_NUMBER = 80 };

struct reader {
    struct ga_input input;
    struct ga_sections *sections;
    struct ga_error *error;

    struct ga_section *section; /* the one being read; the rest describes it */
    enum ga_flag_use use;
    const char *feature;
    size_t width; /* 0 until the %FORMAT line */
    size_t per_line;
};

#define FAIL(reader, ...) GA_FAIL_AT((reader)->error, (reader)->input.place, __VA_ARGS__)

static bool starts_with(const char *line, const char *prefix) {
    return ga_same_start(line, prefix, strlen(prefix));
}

static bool refuse_feature(struct reader *reader, const char *flag) {
    return FAIL(reader, "%s: " GA_NOT_IMPLEMENTED, flag, reader->feature);
}

static bool start_section(struct reader *reader, char *rest) {
    char *flag = ga_next_word(&rest);
    if (!flag)
        return FAIL(reader, "%%FLAG needs a name");
    ga_capitalise(flag);
    reader->use = ga_flag_use(flag, &reader->feature);
    if (reader->use == GA_FLAG_REFUSED)
        return refuse_feature(reader, flag);
    if (reader->use == GA_FLAG_UNKNOWN || strlen(flag) >= sizeof reader->section->flag)
        return FAIL(reader,
                    "the section %.80s is unknown, and may hold a term that is not implemented; "
                    "delete it if it has no bearing on the energy",
                    flag);
    const struct ga_section *earlier = ga_section_find(reader->sections, flag);
    if (earlier)
        return FAIL(reader, "%s is already at line %ld; give one topology in a file", flag,
                    earlier->place.line);
    struct ga_sections *all = reader->sections;
    reader->section = ga_array_push(&all->items, &all->count, sizeof *all->items);
    if (!reader->section)
        return GA_NO_MEMORY(reader->error);
    snprintf(reader->section->flag, sizeof reader->section->flag, "%s", flag);
    reader->section->place = reader->input.place;
    reader->width = 0;
    return true;
}

static size_t take_digits(const char **cursor, size_t absent) {
    if (!ga_is_digit(**cursor))
        return absent;
    char *end = NULL;
    size_t value = strtoul(*cursor, &end, 10);
    *cursor = end;
    return value;
}

/* One repeated descriptor, as in (10I8), (20a4), (5E16.8) or (8(F9.5)). */
static bool read_format(struct reader *reader, const char *text) {
    const char *at = text + strspn(text, "( ");
    reader->per_line = take_digits(&at, 1);
    at += strspn(at, "( ");
    int letter = *at ? ga_to_upper(*at++) : '?';
    reader->width = take_digits(&at, 0);
    if (*at == '.')
        at += 1 + ga_count_digits(at + 1);
    at += strspn(at, ") ");

    enum ga_field_kind *kind = &reader->section->kind;
    *kind = letter == 'I' ? GA_FIELD_INTEGER : GA_FIELD_REAL;
    if (letter == 'A')
        *kind = GA_FIELD_TEXT;
    size_t widest = letter == 'A' ? GA_MM_NAME_SIZE - 1 : WIDEST_NUMBER;
    if (*at || !strchr("AIEFDG", letter) || reader->width == 0 || reader->width > widest)
        return FAIL(reader,
                    "cannot read %s in the format %.40s; expected one such as (10I8), "
                    "(5E16.8) or (20a4)",
                    reader->section->flag, text);
    return true;
}

static bool parse_number(struct reader *reader, const char *text, double *number) {
    const char *flag = reader->section->flag;
    if (reader->section->kind == GA_FIELD_INTEGER) {
        int64_t whole = 0;
        if (!ga_parse_integer(text, &whole))
            return FAIL(reader, "%s: '%s' is not a whole number", flag, text);
        *number = (double)whole;
    } else if (!ga_parse_real(text, number)) {
        return FAIL(reader, "%s: '%s' is not a finite number", flag, text);
    } else if (*number != 0 && !strchr(text, '.')) {
        return FAIL(reader, "%s: '%s' needs a decimal point, or Fortran would scale it", flag,
                    text);
    }
    return *number == 0 || reader->use != GA_FLAG_MUST_BE_ZERO || refuse_feature(reader, flag);
}

static bool read_field(struct reader *reader, const char *start) {
    struct ga_section *section = reader->section;
    struct ga_section_field *field =
        ga_array_push(&section->fields, &section->count, sizeof *field);
    if (!field)
        return GA_NO_MEMORY(reader->error);
    field->line = reader->input.place.line;
    char padded[WIDEST_NUMBER + 1] = "";
    memcpy(padded, start, strnlen(start, reader->width));
    const char *text = ga_trim(padded);
    if (section->kind != GA_FIELD_TEXT)
        return parse_number(reader, text, &field->number);
    for (size_t i = 0; text[i]; i++) {
        if (text[i] <= ' ' || text[i] > '~')
            return FAIL(reader, "%s: the name '%s' must be one word of ASCII, in its %zu columns",
                        section->flag, text, reader->width);
        field->text[i] = text[i];
    }
    return true;
}

static bool read_fields(struct reader *reader, const char *line) {
    const struct ga_section *section = reader->section;
    if (reader->width == 0)
        return FAIL(reader, "%s has no %%FORMAT line", section->flag);
    size_t length = strlen(line);
    /* Numbers end at the right of their fields, so a ragged line has been cut or shifted. */
    bool ragged = section->kind != GA_FIELD_TEXT && length % reader->width != 0;
    if (ragged || (length - 1) / reader->width >= reader->per_line)
        return FAIL(reader,
                    "%s: expected up to %zu fields of %zu columns, but the line has %zu columns; "
                    "the file was cut short or edited, so save it again with tleap",
                    section->flag, reader->per_line, reader->width, length);
    for (size_t at = 0; at < length; at += reader->width)
        if (!read_field(reader, line + at))
            return false;
    return true;
}

static bool read_line(struct reader *reader, char *line) {
    if (*ga_trim(line) == '\0' || *line == '#' || starts_with(line, "%COMMENT") ||
        starts_with(line, "%VERSION"))
        return true;
    if (starts_with(line, "%FLAG"))
        return start_section(reader, line + strlen("%FLAG"));
    if (!reader->section)
        return FAIL(reader, "expected %%VERSION or %%FLAG: this is not an AMBER topology, or it is "
                            "older than AMBER 7; give a prmtop from tleap's saveamberparm");
    if (reader->use == GA_FLAG_SKIPPED)
        return true;
    if (reader->width == 0 && starts_with(line, "%FORMAT"))
        return read_format(reader, line + strlen("%FORMAT"));
    return read_fields(reader, line);
}

bool ga_sections_read(const char *path, struct ga_sections *sections, struct ga_error *error) {
    *sections = (struct ga_sections){.file = ga_input_name(path)};
    struct reader reader = {.sections = sections, .error = error};
    bool ok = ga_input_open(&reader.input, path, error);
    ok = ok && ga_input_next(&reader.input, error);
    while (ok && reader.input.line)
        ok = read_line(&reader, reader.input.line) && ga_input_next(&reader.input, error);
    if (!ok)
        ga_input_proves_damaged(&reader.input, error);
    ga_input_close(&reader.input);
    return ok;
}

void ga_sections_free(struct ga_sections *sections) {
    for (int i = 0; i < sections->count; i++)
        free(sections->items[i].fields);
    free(sections->items);
    *sections = (struct ga_sections){0};
}

const struct ga_section *ga_section_find(const struct ga_sections *sections, const char *flag) {
    for (int i = 0; i < sections->count; i++)
        if (strcmp(sections->items[i].flag, flag) == 0)
            return &sections->items[i];
    return NULL;
}

const struct ga_section *ga_section_need(const struct ga_sections *sections, const char *flag,
                                         enum ga_field_kind kind, int64_t count,
                                         struct ga_error *error) {
    static const char *const kinds[] = {"whole numbers", "real numbers", "names"};
    static const struct ga_section empty;
    const struct ga_section *section = ga_section_find(sections, flag);
    if (!section && count == 0)
        return &empty;
    if (section && section->count == count && (count == 0 || section->kind == kind))
        return section;
    if (section)
        ga_error_set(error, section->place, "%s holds %d %s, but should hold %lld %s", flag,
                     section->count, kinds[section->kind], (long long)count, kinds[kind]);
    else
        ga_error_set(error, (struct ga_place){sections->file, 0}, "there is no %%FLAG %s", flag);
    ga_error_add(error, "; the file was cut short or edited, so save it again with tleap");
    return NULL;
}

bool ga_field_integer(const struct ga_section *section, int index, int least, int most, int *value,
                      struct ga_error *error) {
    double number = section->fields[index].number;
    if (number < least || number > most || number != (int)number)
        return GA_FAIL_AT(error, ga_field_place(section, index),
                          "value %d of %s is %.10g, but must be a whole number from %d to %d",
                          index + 1, section->flag, number, least, most);
    *value = (int)number;
    return true;
}

struct ga_place ga_field_place(const struct ga_section *section, int index) {
    return (struct ga_place){section->place.file, section->fields[index].line};
}
