/* What a problem has to say about a genome. */
#ifndef GA_PROBLEMS_FINDINGS_H
#define GA_PROBLEMS_FINDINGS_H

#include "lib/io/html/html.h"
#include "lib/io/json.h"

enum { GA_MOST_RESULT_FILES = 12 };

struct ga_result_file {
    const char *name;
    struct ga_buffer contents;
};

/* Starts as {0}. */
struct ga_findings {
    int file_count;
    struct ga_result_file files[GA_MOST_RESULT_FILES]; /* the first is the result itself */
    struct ga_buffer table;                            /* for the terminal */
    struct ga_json summary;                            /* its own members of summary.json */
    struct ga_buffer warnings;                         /* one per line */
    struct ga_page page;
};

/* Borrows `name`. */
struct ga_buffer *ga_findings_add_file(struct ga_findings *findings, const char *name);

/* False if any part ran out of memory. */
bool ga_findings_complete(const struct ga_findings *findings);
void ga_findings_free(struct ga_findings *findings);

#endif
