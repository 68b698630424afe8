/* Writes a file whole or not at all: under a unique name, synced, then renamed. "-" is standard
 * output; it, devices and pipes are written directly. */
#ifndef GA_FILES_OUTPUT_H
#define GA_FILES_OUTPUT_H

#include <limits.h>

#include "lib/base/buffer.h"

struct ga_output {
    char path[PATH_MAX];
    char temporary[PATH_MAX]; /* empty when there is nothing to rename */
    int descriptor;           /* -1 once closed */
};

/* End with ga_output_release, whatever happens in between. */
GA_CHECKED bool ga_output_open(struct ga_output *output, const char *path, struct ga_error *error);
GA_CHECKED bool ga_output_write(struct ga_output *output, const struct ga_buffer *bytes,
                                struct ga_error *error);
/* Sets the disk going on what has been written, so that the sync has less to wait for. */
void ga_output_start_sync(struct ga_output *output);
/* Everything that a full disk can fail. Separate, so that several files can appear together. */
GA_CHECKED bool ga_output_sync(struct ga_output *output, struct ga_error *error);
GA_CHECKED bool ga_output_publish(struct ga_output *output, struct ga_error *error);
/* The same, but a power cut can undo it until another file in its folder is published. */
GA_CHECKED bool ga_output_rename(struct ga_output *output, struct ga_error *error);
/* Removes the temporary file unless it was published. */
void ga_output_release(struct ga_output *output);

GA_CHECKED bool ga_write_file(const char *path, const struct ga_buffer *contents,
                              struct ga_error *error);

/* For a file that only saves time, and checks itself: it is not synced, and may fail to appear. */
void ga_write_cache(const char *path, const struct ga_buffer *contents);

bool ga_file_holds(const char *path, const struct ga_buffer *contents);

/* Leaves a file that already has these contents alone, so that Make sees no change. */
GA_CHECKED bool ga_update_file(const char *path, const struct ga_buffer *contents,
                               struct ga_error *error);

/* Removes the temporary files that killed processes left in `folder`. A process that is still
 * writing one there will fail, harmlessly. */
void ga_sweep_temporaries(const char *folder);

#endif
