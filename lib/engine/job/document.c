#include "lib/engine/job/document.h"

#include <string.h>

#include "lib/base/text.h"
#include "lib/io/input.h"

#define NO_BREAK_SPACE "\u00A0"

/* Only at the start of a line or after YAML's punctuation: elsewhere they may be part of a path. */
static void make_blanks_plain(const struct ga_buffer *typed, struct ga_buffer *plain) {
    char *out = ga_buffer_reserve(plain, 2 * typed->size);
    bool between = true;
    for (size_t i = 0; out && i < typed->size; i++) {
        const char *at = typed->data + i;
        if (between && *at == '\t') {
            *out++ = ' ';
            *out++ = ' ';
        } else if (between && at[0] == NO_BREAK_SPACE[0] && at[1] == NO_BREAK_SPACE[1]) {
            *out++ = ' ';
            i++;
        } else {
            *out++ = *at;
            between = *at == '\n' || *at == '\r' || *at == ':' || *at == ',' ||
                      (between && (*at == ' ' || *at == '-'));
        }
    }
    if (out) {
        *out = '\0';
        plain->size = (size_t)(out - plain->data);
    }
}

static bool lower_key(const struct ga_yaml *map, struct ga_yaml *item, struct ga_error *error) {
    bool changed = false;
    for (char *letter = item->key; *letter; letter++) {
        changed = changed || *letter != ga_to_lower(*letter);
        *letter = ga_to_lower(*letter);
    }
    for (const struct ga_yaml *other = map->items; changed && other < map->items + map->count;
         other++)
        if (other != item && other->key && strcmp(other->key, item->key) == 0)
            return GA_FAIL_AT(error, (other > item ? other : item)->place,
                              "'%.60s' is already set on line %ld; keep one of the two", item->key,
                              (other > item ? item : other)->place.line);
    return true;
}

// NOLINTNEXTLINE(misc-no-recursion): the parser bounds the depth
static bool lower_keys(struct ga_yaml *node, struct ga_error *error) {
    static const char *const maps_of_names[] = {"weights", "exclude", "fixed", NULL};
    if (node->key && ga_find_word(maps_of_names, node->key) >= 0)
        return true;
    for (int i = 0; i < node->count; i++) {
        struct ga_yaml *item = &node->items[i];
        if ((item->key && !lower_key(node, item, error)) || !lower_keys(item, error))
            return false;
    }
    return true;
}

static void advise(struct ga_input *input, struct ga_error *error) {
    struct ga_error ignored;
    if (strstr(input->pending.data, "\n\t") && strstr(input->pending.data, "\n "))
        ga_error_add(error, "; some lines are indented with tabs and some with blanks");
    else if (ga_input_next_content(input, &ignored) && input->line && ga_is_letter(*input->line) &&
             !strchr(input->line, ':'))
        ga_error_add(error, "; line %ld has no colon, so put # before it if it is a title",
                     input->place.line);
}

bool ga_read_job_document(const char *path, size_t most_bytes, struct ga_yaml *root,
                          struct ga_error *error) {
    *root = (struct ga_yaml){0};
    const char *name = ga_input_name(path);
    struct ga_buffer text = {0};
    struct ga_input input = {0};
    bool ok =
        ga_read_file(path, most_bytes, &text, error) && ga_input_adopt(&input, name, &text, error);
    if (ok)
        make_blanks_plain(&input.pending, &text);
    if (ok && !ga_yaml_parse(&text, name, root, error)) {
        advise(&input, error);
        ok = false;
    }
    ok = ok && lower_keys(root, error);
    ga_input_close(&input);
    ga_buffer_free(&text);
    return ok;
}
