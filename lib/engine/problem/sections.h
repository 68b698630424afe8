/* The tagged sections of problem.bin (see schemas/problem-bin.md). */
#ifndef GA_PROBLEM_SECTIONS_H
#define GA_PROBLEM_SECTIONS_H

#include "lib/io/binary.h"

enum { GA_MOST_SECTIONS = 32, GA_TAG_SIZE = 32 };

#define GA_DATA_SECTION "data"       /* every problem has it */
#define GA_OPTIONS_SECTION "options" /* of the problem's own, where a job sets any */
#define GA_DETAILS_SECTION "details" /* for reports alone */

/* An essential section shapes the objective: the hash covers it, and a reader must know it. */
enum ga_section_role { GA_INCIDENTAL, GA_ESSENTIAL };

/* A job's data, as its kind compiles it. Starts as {0}. */
struct ga_compiled {
    struct ga_buffer data;
    int count; /* of further sections */
    struct ga_new_section {
        const char *tag;
        enum ga_section_role role;
        struct ga_buffer bytes;
    } sections[GA_MOST_SECTIONS / 2];
    struct ga_buffer sources; /* files and lines, which are kept out of problem.bin */
};

/* Borrows `tag`. */
struct ga_buffer *ga_add_section(struct ga_compiled *compiled, const char *tag,
                                 enum ga_section_role role);
void ga_compiled_free(struct ga_compiled *compiled);

/* Sections that are being read. */
struct ga_sections {
    struct ga_fields in; /* what is left of the one last entered */
    bool untagged;       /* before version 4 they have no sizes, so `in` runs through them all */
    int count;
    struct ga_stored_section {
        char tag[GA_TAG_SIZE];
        enum ga_section_role role;
        struct ga_fields body;
        bool entered;
    } items[GA_MOST_SECTIONS];
};

/* Moves `in` to a section, or is false if there is none. Bytes left unread in the last one fail
 * `in`. */
bool ga_enter_section(struct ga_sections *sections, const char *tag);

#endif
