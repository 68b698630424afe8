/* Streams geometries from files of any format in docs/input-files.md, found from the content.
 *
 * mdcrd, rst7 and NetCDF name no elements, and an mdcrd file does not state its atom count, so only
 * a caller that knows the bonds can tell that such a file holds the right molecule. */
#ifndef GA_CONFORMERS_FRAMES_H
#define GA_CONFORMERS_FRAMES_H

#include "lib/chem/conformers/frame.h"

struct ga_frames;

/* Borrows the atoms' elements. NULL on failure. */
struct ga_frames *ga_frames_open(struct ga_patterns files, struct ga_atoms atoms,
                                 struct ga_error *error);
void ga_frames_close(struct ga_frames *frames);

/* `*frame` is NULL after the last. A file without frames is an error. */
GA_CHECKED bool ga_frames_next(struct ga_frames *frames, const struct ga_frame **frame,
                               struct ga_error *error);

#endif
