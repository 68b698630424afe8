/* Beside libFuzzer's changes of bytes, changes of whole numbers and lines. These keep a file well
 * formed, and so reach the code behind its reader. */
#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

#define COUNT(array) (sizeof(array) / sizeof *(array))

// clang-format off
static const char *const numbers[] = {
    "0", "-0", "1", "-1", "2", "3", "9", "10", "0.5", "180", "-720", "256", "4096", "65535",
    "65536", "1000000", "16777216", "999999999", "2147483647", "2147483648", "-2147483648",
    "4294967296", "9007199254740991", "9223372036854775807", "-9223372036854775808", "1e-9", "1e6",
    "1e9", "1e12", "-1e12", "1e15", "1e19", "3e38", "1e39", "1e155", "1e300", "1.7e308", "-1.7e308",
    "1e-45", "1e-160", "1e-300", "5e-324", "0.000000000000001", "1.0D+02",
};
static const double reals[] = {
    0, -0.0, 1, -1, 0.5, 1e-9, 1e6, 1e12, -1e12, 1e15, 0x1p31, 0x1p53, 1e39, 1e300, DBL_MAX,
    -DBL_MAX, 1e-300, DBL_TRUE_MIN, INFINITY, NAN,
};
// clang-format on

struct edit {
    uint8_t *data;
    size_t size, most;
    unsigned seed;
};

struct span {
    size_t start, end;
};

static size_t draw(struct edit *edit, size_t bound) {
    return (size_t)rand_r(&edit->seed) % bound;
}

static bool replace(struct edit *edit, struct span old, const void *bytes, size_t size) {
    size_t after = edit->size - old.end;
    if (old.start + size + after > edit->most)
        return false;
    memmove(edit->data + old.start + size, edit->data + old.end, after);
    memmove(edit->data + old.start, bytes, size);
    edit->size = old.start + size + after;
    return true;
}

static bool is_in_number(const struct edit *edit, size_t at) {
    uint8_t byte = at < edit->size ? edit->data[at] : 0;
    return (byte >= '0' && byte <= '9') || byte == '.' || byte == '-' || byte == '+' || byte == 'E';
}

/* Often in the old one's columns, for the formats that have fixed ones. */
static bool change_number(struct edit *edit) {
    struct span old = {draw(edit, edit->size), 0};
    while (old.start < edit->size && !is_in_number(edit, old.start))
        old.start++;
    while (old.start > 0 && is_in_number(edit, old.start - 1))
        old.start--;
    for (old.end = old.start; is_in_number(edit, old.end);)
        old.end++;
    const char *number = numbers[draw(edit, COUNT(numbers))];
    size_t length = strlen(number);
    if (draw(edit, 2) && length <= old.end) {
        memset(edit->data + old.start, ' ', old.end - old.start);
        old.start = old.end - length;
    }
    return replace(edit, old, number, length);
}

static bool change_real(struct edit *edit) {
    size_t at = draw(edit, edit->size);
    return at + sizeof(double) <= edit->size &&
           memchr(edit->data, '\0', edit->size) && /* a binary file */
           replace(edit, (struct span){at, at + sizeof(double)}, &reals[draw(edit, COUNT(reals))],
                   sizeof(double));
}

static struct span any_line(struct edit *edit) {
    size_t at = draw(edit, edit->size);
    const uint8_t *before = memrchr(edit->data, '\n', at);
    const uint8_t *after = memchr(edit->data + at, '\n', edit->size - at);
    return (struct span){before ? (size_t)(before - edit->data) + 1 : 0,
                         after ? (size_t)(after - edit->data) + 1 : edit->size};
}

static bool drop_line(struct edit *edit) {
    return replace(edit, any_line(edit), "", 0);
}

static bool copy_line(struct edit *edit) {
    struct span from = any_line(edit);
    struct span to = any_line(edit);
    uint8_t line[256];
    size_t length = from.end - from.start;
    if (length > sizeof line)
        return false;
    memcpy(line, edit->data + from.start, length);
    if (draw(edit, 2))
        to.start = to.end;
    return replace(edit, to, line, length);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
    static bool (*const changes[])(struct edit *) = {change_number, change_number, change_real,
                                                     drop_line, copy_line};
    struct edit edit = {data, size, most, seed};
    size_t choice = draw(&edit, 2 * COUNT(changes));
    if (size > 0 && choice < COUNT(changes) && changes[choice](&edit) && edit.size > 0)
        return edit.size;
    return LLVMFuzzerMutate(data, size, most);
}
