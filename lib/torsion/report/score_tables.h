/* Each dataset's scores: for the terminal, as datasets.tsv, and as members of summary.json. */
#ifndef GA_TORSION_SCORE_TABLES_H
#define GA_TORSION_SCORE_TABLES_H

#include "lib/io/json.h"
#include "lib/torsion/report/review.h"

void ga_print_scores_table(const struct ga_review *review, struct ga_buffer *out);
void ga_print_scores_tsv(const struct ga_review *review, struct ga_buffer *out);
void ga_summarise_scores(const struct ga_review *review, struct ga_json *summary);

#endif
