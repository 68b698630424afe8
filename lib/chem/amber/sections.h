/* The syntax of a prmtop: sections that start with %FLAG and %FORMAT, of fixed-width fields. Memory
 * grows with the values that the file holds, never with the counts that it claims. */
#ifndef GA_AMBER_SECTIONS_H
#define GA_AMBER_SECTIONS_H

#include <stdint.h>

#include "lib/chem/amber/prmtop.h"

/* The end of a message that refuses a feature, whose name is a plural. */
#define GA_NOT_IMPLEMENTED                                                                         \
    "%s are not implemented; use a fixed-charge AMBER force field without them"

enum ga_field_kind { GA_FIELD_INTEGER, GA_FIELD_REAL, GA_FIELD_TEXT };

struct ga_section_field {
    union {
        double number;
        char text[GA_MM_NAME_SIZE];
    };
    long line;
};

struct ga_section {
    char flag[80];
    struct ga_place place;
    enum ga_field_kind kind;
    int count;
    struct ga_section_field *fields;
};

struct ga_sections {
    const char *file;
    int count;
    struct ga_section *items;
};

/* Refuses sections that are unknown, or whose terms are not implemented. Borrows `path`. Free the
 * sections even if this fails. */
GA_CHECKED bool ga_sections_read(const char *path, struct ga_sections *sections,
                                 struct ga_error *error);
void ga_sections_free(struct ga_sections *sections);

/* NULL if the file lacks it. */
const struct ga_section *ga_section_find(const struct ga_sections *sections, const char *flag);

/* NULL, with a message, unless it has `count` fields of this kind. An empty one may be missing. */
const struct ga_section *ga_section_need(const struct ga_sections *sections, const char *flag,
                                         enum ga_field_kind kind, int64_t count,
                                         struct ga_error *error);

/* Fails unless the field is a whole number in this range. */
GA_CHECKED bool ga_field_integer(const struct ga_section *section, int index, int least, int most,
                                 int *value, struct ga_error *error);

struct ga_place ga_field_place(const struct ga_section *section, int index);

#endif
