/* A frcmod's torsions, in the formats of other programs. */
#ifndef GA_CHEM_EXPORT_EXPORT_H
#define GA_CHEM_EXPORT_EXPORT_H

#include "lib/chem/amber/amber.h"

/* NULL ends the list. A format is an index into it. */
extern const char *const ga_export_formats[];

/* The name by which the export's own instructions call it. */
const char *ga_export_file_name(int format);

/* Every entry of the frcmod. `notes` gets what the format cannot hold. */
GA_CHECKED bool ga_export(struct ga_frcmod *frcmod, int format, struct ga_buffer *out,
                          struct ga_buffer *notes, struct ga_error *error);

#endif
