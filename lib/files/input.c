#include "lib/files/input.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "lib/base/words.h"
#include "lib/files/appended.h"

enum { BLOCK_BYTES = 1 << 16, LONGEST_LINE = 1 << 24 };

const char *ga_input_name(const char *path) {
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

bool ga_input_open(struct ga_input *input, const char *path, struct ga_error *error) {
    *input = (struct ga_input){.place = {ga_input_name(path), 0}};
    errno = 0;
    input->stream = strcmp(path, "-") == 0 ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path, "rb");
    return input->stream || GA_FAIL_IN(error, path, "cannot open: %s", strerror(errno));
}

void ga_input_close(struct ga_input *input) {
    if (input->stream)
        gzclose(input->stream);
    ga_buffer_free(&input->pending);
    input->stream = NULL;
    input->line = NULL;
}

/* zlib reports a truncated stream only through gzerror, after a read that looks like the end. */
static bool read_block(struct ga_input *input, struct ga_error *error) {
    char *end = ga_buffer_reserve(&input->pending, BLOCK_BYTES);
    if (!end)
        return GA_NO_MEMORY(error);
    int count = gzread(input->stream, end, BLOCK_BYTES);
    int status = Z_OK;
    gzerror(input->stream, &status);
    if (status == Z_ERRNO)
        return GA_FAIL_IN(error, input->place.file, "cannot read: %s", strerror(errno));
    if (count < 0 || status != Z_OK)
        return GA_FAIL_IN(error, input->place.file, "the gzip stream is %s",
                          status == Z_BUF_ERROR ? "truncated" : "damaged");
    end[count] = '\0';
    input->pending.size += (size_t)count;
    input->drained = count < BLOCK_BYTES;
    return true;
}

static bool refill(struct ga_input *input, struct ga_error *error) {
    struct ga_buffer *pending = &input->pending;
    pending->size -= input->consumed;
    if (pending->data)
        memmove(pending->data, pending->data + input->consumed, pending->size);
    input->consumed = 0;
    if (pending->size > LONGEST_LINE)
        return GA_FAIL_AT(error, input->place, "this line is longer than %d MiB",
                          LONGEST_LINE >> 20);
    return read_block(input, error);
}

bool ga_input_next(struct ga_input *input, struct ga_error *error) {
    input->place.line++;
    input->line = NULL;
    if (!input->pending.data && !refill(input, error))
        return false;

    char *line = NULL;
    size_t length = 0;
    size_t left = 0;
    for (;;) {
        line = input->pending.data + input->consumed;
        left = input->pending.size - input->consumed;
        length += strcspn(line + length, "\r\n");
        /* One byte beyond the ending tells CR from CRLF. */
        if (length + 1 < left || input->drained)
            break;
        if (!refill(input, error))
            return false;
    }
    if (left == 0) {
        input->place.line--;
        return true;
    }
    if (length < left && line[length] == '\0')
        return GA_FAIL_AT(error, input->place,
                          "found a NUL byte: this is binary or UTF-16; give plain UTF-8 text");
    size_t ending = length < left;
    ending += ending && line[length] == '\r' && line[length + 1] == '\n';
    input->consumed += length + ending;
    line[length] = '\0';
    bool marked = input->place.line == 1 && strncmp(line, "\xEF\xBB\xBF", 3) == 0;
    input->line = marked ? line + 3 : line;
    return true;
}

static void strip_comment(char *line) {
    for (char *hash = line; (hash = strchr(hash, '#')) != NULL; hash++) {
        if (hash == line || strchr(GA_BLANKS, hash[-1])) {
            *hash = '\0';
            return;
        }
    }
}

bool ga_input_next_content(struct ga_input *input, struct ga_error *error) {
    do {
        if (!ga_next_line_or_appended(input, error))
            return false;
        if (!input->line)
            return true;
        strip_comment(input->line);
        input->line += strspn(input->line, GA_BLANKS);
    } while (*input->line == '\0');
    return true;
}

bool ga_input_proves_damaged(struct ga_input *input, struct ga_error *error) {
    enum { MOST_BLOCKS = 2048 }; /* a better message is not worth inflating a bomb for */
    if (!input->stream || gzdirect(input->stream))
        return false;
    input->line = NULL;
    for (int block = 0; block < MOST_BLOCKS && !input->drained; block++) {
        input->pending.size = 0;
        input->consumed = 0;
        if (!read_block(input, error))
            return true;
    }
    return false;
}

bool ga_read_file(const char *path, size_t most_bytes, struct ga_buffer *contents,
                  struct ga_error *error) {
    struct ga_input input;
    bool ok = ga_input_open(&input, path, error);
    while (ok && !input.drained) {
        ok = read_block(&input, error);
        if (ok && input.pending.size > most_bytes)
            ok = GA_FAIL_IN(error, input.place.file, "over %zu MiB, too large for its kind of file",
                            most_bytes >> 20);
    }
    if (ok) {
        *contents = input.pending;
        input.pending = (struct ga_buffer){0};
    }
    ga_input_close(&input);
    return ok;
}
