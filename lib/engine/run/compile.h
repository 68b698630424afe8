/* From a job to the bytes of problem.bin. */
#ifndef GA_RUN_COMPILE_H
#define GA_RUN_COMPILE_H

#include "lib/engine/problem/image.h"

/* `earlier`, if not NULL, is a problem file that need not exist. If it holds the same problem, it
 * lends the restraint that was chosen for it and its bound, so that a resumed run keeps both. */
GA_CHECKED bool ga_problem_compile(const struct ga_job *job, const char *earlier,
                                   struct ga_buffer *image, struct ga_buffer *sources,
                                   struct ga_buffer *notes, struct ga_error *error);

/* The same, but if it has to solve the problem for a bound, it leaves what ga-solve would find in
 * `solution`. That may be NULL, or else starts as {0}; free it even if this fails. */
GA_CHECKED bool ga_problem_compile_keeping(const struct ga_job *job, const char *earlier,
                                           struct ga_buffer *image, struct ga_buffer *sources,
                                           struct ga_population *solution, struct ga_buffer *notes,
                                           struct ga_error *error);

/* Settles the defaults that depend on the size of the job's data. */
GA_CHECKED bool ga_job_fit_to_image(struct ga_job *job, const struct ga_buffer *image,
                                    struct ga_error *error);

#endif
