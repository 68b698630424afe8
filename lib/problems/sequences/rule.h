/* What counts as a difference, and who may absorb whom. See docs/problems/sequences.md. */
#ifndef GA_CLUSTER_RULE_H
#define GA_CLUSTER_RULE_H

#include "lib/problems/sequences/sequences.h"

enum { GA_DEFAULT_THRESHOLD = 2 };
enum ga_rule_name { GA_RULE_GREEDY, GA_RULE_MOTHUR };

extern const char *const ga_rule_names[]; /* NULL ends them */

struct ga_cluster_rule {
    int name; /* enum ga_rule_name */
    int threshold;
};

/* A sequence as the rule reads it: its own letters, or a copy in `room`, which holds as many. */
const char *ga_rule_spell(struct ga_cluster_rule rule, const struct ga_sequences *sequences,
                          int sequence, char *room);

/* Marks the columns in which sequences can be said to differ. False if out of memory. */
GA_CHECKED bool ga_rule_mark_columns(struct ga_cluster_rule rule,
                                     const struct ga_sequences *sequences, unsigned char *marks);

/* Adds a line for each way in which the rule may not suit the sequences. */
void ga_rule_warn(struct ga_cluster_rule rule, const struct ga_sequences *sequences,
                  struct ga_buffer *warnings);

#endif
