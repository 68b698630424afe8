#include "lib/base/text.h"

#include <string.h>

#include "kernels/ops/op.h"

char *ga_next_word(char **cursor) {
    char *word = *cursor;
    while (ga_is_blank(*word))
        word++;
    char *end = word + strcspn(word, GA_BLANKS);
    *cursor = *end ? end + 1 : end;
    *end = '\0';
    return *word ? word : NULL;
}

int ga_count_words(const char *text) {
    int count = 0;
    while (*(text += strspn(text, GA_BLANKS))) {
        text += strcspn(text, GA_BLANKS);
        count++;
    }
    return count;
}

char *ga_trim(char *text) {
    size_t length = strlen(text);
    while (length > 0 && ga_is_blank(text[length - 1]))
        text[--length] = '\0';
    return text + strspn(text, GA_BLANKS);
}

int ga_find_word(const char *const *list, const char *word) {
    for (int i = 0; list[i]; i++)
        if (ga_same_word(list[i], word))
            return i;
    return -1;
}

void ga_error_add_choices(struct ga_error *error, const char *const *list) {
    ga_error_add(error, "%s", list[0]);
    for (int i = 1; list[i]; i++)
        ga_error_add(error, list[i + 1] ? ", %s" : " or %s", list[i]);
}
