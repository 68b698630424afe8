/* Reads Pisinger, Jooken and `p zeroOne` files, which their first line tells apart. */
#ifndef GA_KNAPSACK_READER_H
#define GA_KNAPSACK_READER_H

#include "lib/problems/knapsack/instance.h"

/* `notes` is told how the columns were taken. Free the items even if this fails. */
GA_CHECKED bool ga_knapsack_read(struct ga_knapsack_instance *instance, const char *path,
                                 struct ga_buffer *notes, struct ga_error *error);

#endif
