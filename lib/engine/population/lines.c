#include "lib/engine/population/lines.h"

#include <string.h>

#include "lib/base/text.h"
#include "lib/io/input.h"

#define RECOVERY "; restore it, or delete it and run again from the checkpoint before"

void ga_checksum_line(struct ga_population_reader *reader) {
    const char *line = reader->input.line;
    reader->checksum = ga_crc32(ga_crc32(reader->checksum, line, strlen(line)), "\n", 1);
}

bool ga_is_table_row(const char *line) {
    line += strspn(line, GA_PUNCTUATION);
    return *line && !ga_is_comment(line);
}

bool ga_need_line(struct ga_population_reader *reader, struct ga_error *error) {
    if (!ga_input_next(&reader->input, error))
        return false;
    return reader->input.line ||
           GA_FAIL_AT(error, reader->input.place,
                      "truncated: the file ends before its # checksum line" RECOVERY
                      ". If an edit dropped that line, 'ga-pop import' reads the rows");
}

bool ga_explain_damage(struct ga_population_reader *reader, struct ga_error *error) {
    if (ga_input_proves_damaged(&reader->input, error))
        ga_error_add(error, RECOVERY);
    return false;
}

/* Whole numbers are common, and much quicker to read as such. */
bool ga_parse_cell(const char *text, double *value) {
    int whole = 0;
    int length = 0;
    for (; length < 9 && ga_is_digit(text[length]); length++)
        whole = 10 * whole + (text[length] - '0');
    *value = whole;
    return text[length] == '\0' || ga_parse_real(text, value);
}
