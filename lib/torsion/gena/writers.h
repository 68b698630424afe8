/* The files that genA and RAGTAG write (see docs/gena.md). Each appears whole or not at all. */
#ifndef GA_LEGACY_WRITERS_H
#define GA_LEGACY_WRITERS_H

#include "lib/torsion/gena/result.h"

typedef bool ga_legacy_writer(const struct ga_legacy_result *result, const char *path,
                              struct ga_error *error);

GA_CHECKED ga_legacy_writer ga_legacy_write_restart;
GA_CHECKED ga_legacy_writer ga_legacy_write_frcmod;
GA_CHECKED ga_legacy_writer ga_legacy_write_scores;
GA_CHECKED ga_legacy_writer ga_legacy_write_fit;

/* On standard output, the log shows only the best individual. */
GA_CHECKED ga_legacy_writer ga_legacy_write_log;

#endif
