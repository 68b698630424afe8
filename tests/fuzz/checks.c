/* Faults that no sanitizer sees. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/fuzz/fuzz.h"

void fail(const char *condition, const char *file, int line) {
    fprintf(stderr, "%s:%d: ERROR: expected %s; the last message was: %s\n", file, line, condition,
            why.message);
    abort();
}

bool accepted(bool ok) {
    REQUIRE(ok || why.message[0] != '\0');
    REQUIRE(ok || strcmp(why.message, "out of memory") != 0);
    why.message[0] = '\0';
    return ok;
}

/* A word that the input holds may be a name. */
static void check_lacks(const struct ga_buffer *text, const char *word) {
    if (!text->data || input_mentions(word))
        return;
    for (const char *at = text->data; (at = strstr(at, word)) != NULL; at++) {
        if ((at > text->data && isalnum((unsigned char)at[-1])) ||
            isalnum((unsigned char)at[strlen(word)]))
            continue;
        snprintf(why.message, sizeof why.message, "%.160s",
                 at - text->data > 80 ? at - 80 : text->data);
        fail("only finite numbers", __FILE__, __LINE__);
    }
}

static void check_numbers(const struct ga_buffer *text) {
    REQUIRE(!text->failed);
    check_lacks(text, "nan");
    check_lacks(text, "inf");
}

void check_text(struct ga_buffer *text) {
    check_numbers(text);
    ga_buffer_free(text);
}

void check_findings(struct ga_findings *findings) {
    for (int i = 0; i < findings->file_count; i++)
        check_numbers(&findings->files[i].contents);
    check_numbers(&findings->table);
    ga_findings_free(findings);
}
