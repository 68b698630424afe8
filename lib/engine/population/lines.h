/* What the readers of a population's header and of its rows share. */
#ifndef GA_POPULATION_LINES_H
#define GA_POPULATION_LINES_H

#include "lib/engine/population/population.h"

/* Call before altering the line. Endings count as LF, so another ending is no edit. */
void ga_checksum_line(struct ga_population_reader *reader);
/* Whether the line is more than an empty row or a comment. */
bool ga_is_table_row(const char *line);
/* Moves to the next line; a file that has none is truncated. */
GA_CHECKED bool ga_need_line(struct ga_population_reader *reader, struct ga_error *error);
/* After a failure: if the gzip stream is damaged, makes that the cause. Always false. */
bool ga_explain_damage(struct ga_population_reader *reader, struct ga_error *error);
/* ga_parse_real for a text that is not empty. */
GA_CHECKED bool ga_parse_cell(const char *text, double *value);

#endif
