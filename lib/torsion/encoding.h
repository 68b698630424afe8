/* A torsion model as the parts of problem.bin (see schemas/problem-bin.md). */
#ifndef GA_TORSION_ENCODING_H
#define GA_TORSION_ENCODING_H

#include "lib/engine/problem/problem.h"
#include "lib/torsion/model.h"

void ga_torsion_encode(const struct ga_torsion_model *model, struct ga_compiled *compiled);

/* These are false if out of memory or malformed; the second sets in->failed. Free the model either
 * way. */
GA_CHECKED bool ga_torsion_decode(struct ga_torsion_model *model, struct ga_sections *sections);
GA_CHECKED bool ga_torsion_decode_details(struct ga_torsion_model *model, struct ga_fields *in);

GA_CHECKED bool ga_torsion_decode_sources(struct ga_torsion_model *model, struct ga_fields *in);

#endif
