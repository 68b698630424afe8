#include "lib/base/base.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct ga_lookup_entry {
    char *name; /* NULL if the slot is free */
    int number;
};

/* The slot that holds this name, or the free one where it belongs. */
static struct ga_lookup_entry *slot_for(const struct ga_lookup *lookup, const char *name) {
    uint64_t hash = 0;
    for (const char *letter = name; *letter; letter++)
        hash = (hash + (unsigned char)*letter) * UINT64_C(0x9E3779B97F4A7C15);
    for (size_t slot = (size_t)(hash >> 32);; slot++) {
        struct ga_lookup_entry *entry = &lookup->entries[slot % (size_t)lookup->slots];
        if (!entry->name || strcmp(entry->name, name) == 0)
            return entry;
    }
}

static bool grow(struct ga_lookup *lookup) {
    struct ga_lookup grown = {.count = lookup->count, .slots = 2 * lookup->slots + 15};
    grown.entries = calloc((size_t)grown.slots, sizeof *grown.entries);
    if (!grown.entries)
        return false;
    for (int i = 0; i < lookup->slots; i++)
        if (lookup->entries[i].name)
            *slot_for(&grown, lookup->entries[i].name) = lookup->entries[i];
    free(lookup->entries);
    *lookup = grown;
    return true;
}

bool ga_lookup_add(struct ga_lookup *lookup, const char *name, int number) {
    if (2 * lookup->count >= lookup->slots && !grow(lookup))
        return false;
    struct ga_lookup_entry *entry = slot_for(lookup, name);
    if (!entry->name) {
        *entry = (struct ga_lookup_entry){strdup(name), number};
        lookup->count++;
    }
    return entry->name != NULL;
}

int ga_lookup_find(const struct ga_lookup *lookup, const char *name) {
    const struct ga_lookup_entry *entry = lookup->slots > 0 ? slot_for(lookup, name) : NULL;
    return entry && entry->name ? entry->number : -1;
}

void ga_lookup_free(struct ga_lookup *lookup) {
    for (int i = 0; i < lookup->slots; i++)
        free(lookup->entries[i].name);
    free(lookup->entries);
    *lookup = (struct ga_lookup){0};
}
