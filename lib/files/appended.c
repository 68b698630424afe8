#include "lib/files/appended.h"

#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "lib/files/paths.h"

/* A gzip stream ends with the length of its last member's text, in four bytes, lowest first. Four
 * characters in their place claim at least 144 MiB. */
static bool ends_in_text(int file, off_t size, off_t inflated) {
    unsigned char last[4];
    if (pread(file, last, sizeof last, size - 4) != 4)
        return false;
    uint32_t claimed = 0;
    for (int i = 3; i >= 0; i--)
        claimed = claimed << 8 | last[i];
    return claimed > inflated;
}

/* That length ends in a NUL if it is under 16 MiB, and text has none. Past a longer member, the
 * reader meets a few stray bytes and refuses the line. */
static off_t start_of_text(int file, off_t end) {
    char block[4096];
    while (end > 0) {
        off_t count = end < (off_t)sizeof block ? end : (off_t)sizeof block;
        end -= count;
        if (pread(file, block, (size_t)count, end) != count)
            return -1;
        const char *nul = memrchr(block, '\0', (size_t)count);
        if (nul)
            return end + (nul - block) + 1;
    }
    return -1;
}

bool ga_next_line_or_appended(struct ga_input *input, struct ga_error *error) {
    if (!ga_input_next(input, error))
        return false;
    struct ga_place place = input->place;
    if (input->line || !input->stream || gzdirect(input->stream) || !ga_is_regular_file(place.file))
        return true;
    int file = open(place.file, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return true;
    off_t size = lseek(file, 0, SEEK_END);
    if (!ends_in_text(file, size, gztell(input->stream))) {
        close(file);
        return true;
    }
    ga_input_close(input);
    *input = (struct ga_input){.place = place};
    if (lseek(file, start_of_text(file, size), SEEK_SET) >= 0)
        input->stream = gzdopen(file, "rb");
    if (input->stream)
        return ga_input_next(input, error);
    close(file);
    return GA_FAIL_AT(error, place, "cannot read what follows the gzip stream; append with gzip");
}
