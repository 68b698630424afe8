/* What ga-report is asked to do, and the files that it reads for that. */
#ifndef GA_TOOLS_REPORT_REQUEST_H
#define GA_TOOLS_REPORT_REQUEST_H

#include "lib/chem/amber/amber.h"
#include "lib/engine/job/job.h"
#include "lib/engine/problem/problem.h"
#include "tools/cli.h"

enum { NO_EXPORT = -1 };

struct request {
    struct cli_operands files; /* the data, if any, and then the populations */
    const char *output, *frcmod, *prmtop, *tour, *memo;
    int format;
};

/* Starts as {0}. */
struct inputs {
    struct ga_job job;         /* stays empty unless the data are a job or a training file */
    struct ga_problem problem; /* has no kind if there are no data */
    struct ga_findings result; /* of the populations */
    struct ga_frcmod frcmod;   /* the one given, or else the result's if it is needed */
};

GA_CHECKED bool inputs_read(struct inputs *inputs, const struct request *request,
                            struct ga_buffer *notes, struct ga_error *error);
void inputs_free(struct inputs *inputs);

/* Fails if writing `output` would replace one of them. */
GA_CHECKED bool inputs_spare(const struct inputs *inputs, const struct request *request,
                             const char *output, struct ga_error *error);

#endif
