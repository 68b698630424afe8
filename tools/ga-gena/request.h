/* ga-gena's command line, which is genA's or RAGTAG's. */
#ifndef GA_TOOLS_GENA_REQUEST_H
#define GA_TOOLS_GENA_REQUEST_H

#include "lib/torsion/gena/run.h"

/* In the order of writing: what would cost most to lose comes first. */
enum output { OUTPUT_RESTART, OUTPUT_FRCMOD, OUTPUT_SCORES, OUTPUT_LOG, OUTPUT_FIT, OUTPUT_COUNT };
#define OUTPUT_LETTERS "rfsoy"

struct request {
    struct ga_legacy_inputs inputs;
    const char *outputs[OUTPUT_COUNT]; /* NULL if not wanted */
    int device, threads;
};

/* Exits after --help, --version or bad usage. */
struct request request_parse(int argc, char **argv);

/* Fails if an output cannot be written, or would replace an input or another output. */
GA_CHECKED bool request_check_outputs(const struct request *request, struct ga_error *error);

#endif
