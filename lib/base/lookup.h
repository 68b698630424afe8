/* Numbers by name, for lists too long to search. */
#ifndef GA_BASE_LOOKUP_H
#define GA_BASE_LOOKUP_H

#include "lib/base/error.h"

/* Starts as {0}. */
struct ga_lookup {
    struct ga_lookup_entry *entries;
    int count, slots;
};

/* Copies the name. One that is already there keeps its number. False if out of memory. */
GA_CHECKED bool ga_lookup_add(struct ga_lookup *lookup, const char *name, int number);

/* -1 if the name is not there. */
int ga_lookup_find(const struct ga_lookup *lookup, const char *name);

void ga_lookup_free(struct ga_lookup *lookup);

#endif
