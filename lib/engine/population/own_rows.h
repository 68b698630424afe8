/* The quick way through a file that is just as the writer left it: its members are inflated and
 * parsed on several threads. It never explains a fault. At anything unexpected it gives up, and the
 * reader goes on line by line. */
#ifndef GA_POPULATION_OWN_ROWS_H
#define GA_POPULATION_OWN_ROWS_H

#include "lib/engine/population/population.h"

/* The reader has checked the column names, and the population has room for its rows. Success
 * completes reader->checksum; failure leaves the reader and the rows as they were. */
bool ga_read_own_rows(struct ga_population_reader *reader, const struct ga_problem *problem,
                      struct ga_population *population);

/* The same, but it reads no row: the members' own checksums must add up to the last line's. That
 * shows an edit or a truncation, though not damage inside a member. */
bool ga_skip_own_rows(struct ga_population_reader *reader, const struct ga_population *population);

#endif
