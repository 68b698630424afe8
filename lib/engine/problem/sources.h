/* PROBLEM.sources: the file and line of each datum, for reports to quote. It stands apart so that
 * a problem file depends on the data alone, not on how they were laid out. */
#ifndef GA_PROBLEMS_SOURCES_H
#define GA_PROBLEMS_SOURCES_H

#include "lib/engine/problem/problem.h"

#define GA_SOURCES_SUFFIX ".sources"

/* `image` is what was written to `problem_path`. */
GA_CHECKED bool ga_sources_write(const char *problem_path, const struct ga_buffer *image,
                                 const struct ga_buffer *sources, struct ga_error *error);

/* Does nothing if the file is missing, damaged or left from another problem. */
GA_CHECKED bool ga_sources_read(struct ga_problem *problem, const char *problem_path,
                                struct ga_error *error);

#endif
