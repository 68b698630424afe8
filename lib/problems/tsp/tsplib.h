/* What TSPLIB's instances and tours share: `KEYWORD : value` lines, and sections of numbers. */
#ifndef GA_TSP_TSPLIB_H
#define GA_TSP_TSPLIB_H

#include "lib/io/input.h"

/* Starts as {input}. */
struct ga_tsplib {
    struct ga_input *input;
    char *rest; /* what is unread of the current line */
};

/* Sets `rest` to the next text, on this line or a later one; NULL at the end of the file. */
GA_CHECKED bool ga_tsplib_skip_blanks(struct ga_tsplib *file, struct ga_error *error);

/* After that: whether a section goes on, rather than a keyword or the end of the file. */
bool ga_tsplib_at_data(const struct ga_tsplib *file);

/* Takes the next keyword, in capitals, and leaves its value in `rest`. NULL at EOF, which must be
 * the last text if it is there at all. */
GA_CHECKED bool ga_tsplib_next_keyword(struct ga_tsplib *file, char **keyword,
                                       struct ga_error *error);

/* Takes the rest of the line, and returns its first word in capitals; "" if there is none. */
const char *ga_tsplib_take_choice(struct ga_tsplib *file);

GA_CHECKED bool ga_tsplib_take_dimension(struct ga_tsplib *file, int *cities,
                                         struct ga_error *error);

/* Takes a city's number, and marks it in `seen`, where it must be new. `city` counts from 0. */
GA_CHECKED bool ga_tsplib_take_city(struct ga_tsplib *file, int cities, bool *seen, int *city,
                                    struct ga_error *error);

#endif
