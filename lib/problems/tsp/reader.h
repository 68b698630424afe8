/* Reads a TSPLIB instance. docs/problems/tsp.md says what is accepted. */
#ifndef GA_TSP_READER_H
#define GA_TSP_READER_H

#include "lib/problems/tsp/instance.h"

/* Free the instance even if this fails. */
GA_CHECKED bool ga_instance_read(struct ga_instance *instance, const char *path,
                                 struct ga_error *error);

#endif
