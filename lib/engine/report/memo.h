/* A memo records the bytes that a report was made from, the program's included, those that it wrote
 * and what it said, so that it need not be made again while all are unchanged. It saves time and
 * nothing else: one that is missing, damaged or cannot be written is no failure. */
#ifndef GA_REPORT_MEMO_H
#define GA_REPORT_MEMO_H

#include <stdint.h>

#include "lib/engine/problem/findings.h"

struct ga_memo {
    const char *path;
    const char *directory; /* of the results */
    uint64_t sources;      /* a digest; 0 if they cannot be read twice, and so have no memo */
};

/* `files` are the problem and then its populations. Call it before they are read for the report.
 * Borrows `path` and `directory`. */
struct ga_memo ga_memo_for(const char *path, const char *directory, char *const *files, int count);

/* Whether the directory holds that report. If so, it gives back the table, warnings and notes. */
bool ga_memo_recall(const struct ga_memo *memo, struct ga_findings *findings,
                    struct ga_buffer *notes);

/* Call once the findings' files are written. */
void ga_memo_keep(const struct ga_memo *memo, const struct ga_findings *findings,
                  const struct ga_buffer *notes);

#endif
