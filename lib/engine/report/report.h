/* A checkpoint's results: the problem's own files, scores.tsv, report.html and summary.json. */
#ifndef GA_REPORT_REPORT_H
#define GA_REPORT_REPORT_H

#include "lib/engine/problem/findings.h"
#include "lib/engine/problem/problem.h"

/* `paths` are as for ga_gather. Free the findings even if this fails. */
GA_CHECKED bool ga_report_make(const struct ga_problem *problem, char *const *paths, int count,
                               struct ga_findings *findings, struct ga_buffer *notes,
                               struct ga_error *error);

/* For a tool's -o: the files, unless `output` is NULL, and then the table on standard output. "-"
 * gets the result alone. No file appears until all are safely on disk, and summary.json appears
 * last. Files that would not change keep their times. */
GA_CHECKED bool ga_report_deliver(const struct ga_findings *findings, const char *output,
                                  struct ga_error *error);

#endif
