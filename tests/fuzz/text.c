/* The target for lines, gzip, numbers, YAML and the escaping of text. */
#include <stdlib.h>

#include "lib/base/text.h"
#include "lib/io/input.h"
#include "lib/io/json.h"
#include "lib/io/output.h"
#include "tests/fuzz/fuzz.h"

/* The C library is the judge, of all that it can read too. */
static void check_number(const char *word) {
    char *end = NULL;
    double real = 0;
    int64_t whole = 0;
    if (!ga_parse_real(word, &real)) {
        REQUIRE(ga_number_advice(word));
        return;
    }
    double judged = strtod(word, &end);
    REQUIRE(isfinite(real) && (*end != '\0' || real == judged));
    if (ga_parse_integer(word, &whole))
        REQUIRE((double)whole == real);
    if (ga_parse_whole(word, &whole))
        REQUIRE((double)whole == real);
    struct ga_buffer text = {0};
    ga_print_real(&text, real);
    REQUIRE(strtod(text.data, NULL) == real);
    if (fabs(real) < 3e38) {
        text.size = 0;
        ga_print_float(&text, (float)real);
        REQUIRE(strtof(text.data, NULL) == (float)real);
    }
    ga_buffer_free(&text);
}

static void check_escapes(const char *line) {
    struct ga_buffer text = {0};
    ga_json_print(&text, ga_json_text(line));
    for (const char *at = text.data; *at;) {
        size_t length = (unsigned char)*at < 128 ? 1 : ga_utf8_length(at);
        REQUIRE(length > 0 && (unsigned char)*at >= ' ');
        at += length;
    }
    ga_tsv_text(&text, line);
    REQUIRE(!strpbrk(text.data, "\t\r\n"));
    ga_buffer_free(&text);
}

static void read_rows(void) {
    struct ga_input input;
    struct ga_buffer notes = {0};
    bool ok = accepted(ga_input_open(&input, "text", &why) && ga_input_next_row(&input, &why) &&
                       ga_input_skip_titles(&input, NULL, &notes, &why));
    for (; ok && input.line; ok = accepted(ga_input_next_row(&input, &why))) {
        REQUIRE(!ga_is_row_of_names(input.line) || ga_is_title(input.line));
        REQUIRE(ga_row_advice(&input));
        check_escapes(input.line);
        char *cursor = input.line;
        for (const char *word; (word = ga_next_word(&cursor)) != NULL;)
            check_number(word);
    }
    if (!ok)
        ga_input_proves_damaged(&input, &why);
    ga_input_close(&input);
    ga_buffer_free(&notes);
}

/* Text that comes block by block has the same lines as text that is given whole. */
static void compare_lines(const char *path, struct ga_buffer *bytes) {
    struct ga_input streamed;
    struct ga_input whole;
    REQUIRE(ga_input_open(&streamed, path, &why));
    bool ok = accepted(ga_input_adopt(&whole, path, bytes, &why));
    while (ok) {
        ok = accepted(ga_input_next(&whole, &why));
        REQUIRE(accepted(ga_input_next(&streamed, &why)) == ok);
        REQUIRE(!ok || !whole.line == !streamed.line);
        ok = ok && whole.line;
        REQUIRE(!ok || (strcmp(whole.line, streamed.line) == 0 && !strpbrk(whole.line, "\r\n")));
    }
    ga_input_close(&streamed);
    ga_input_close(&whole);
}

/* Pads the text after any byte-order mark, so that a block ends in the middle of it. */
static void compare_across_blocks(const struct ga_buffer *text) {
    enum { BLOCK = 1 << 16, MARK = 2 };
    static char blanks[BLOCK];
    if (text->size < MARK || text->size > BLOCK || text->data[0] == 0x1F)
        return;
    struct ga_buffer padded = {0};
    ga_buffer_add(&padded, text->data, MARK);
    ga_buffer_add(&padded, memset(blanks, ' ', BLOCK), BLOCK - text->size / 4 * 2);
    ga_buffer_add(&padded, text->data + MARK, text->size - MARK);
    REQUIRE(ga_write_file("padded", &padded, &why));
    compare_lines("padded", &padded);
}

void fuzz_text(void) {
    read_rows();
    struct ga_buffer text = {0};
    if (!accepted(ga_read_file("text", 1 << 20, &text, &why)))
        return;
    struct ga_yaml root;
    accepted(ga_yaml_parse(&text, "text", &root, &why));
    ga_yaml_free(&root);
    if (thorough)
        compare_across_blocks(&text);
    compare_lines("text", &text);
}
