#include "lib/io/input.h"

#include <string.h>

#include "lib/base/text.h"

bool ga_has_separator(const char *line, char separator) {
    for (bool quoted = false; *line; line++) {
        quoted ^= *line == '"';
        if (*line == separator && !quoted)
            return true;
    }
    return false;
}

char ga_find_separator(const char *line) {
    const char *tab = strchr(line, '\t');
    bool only_trailing_tabs = tab && tab[strspn(tab, GA_BLANKS)] == '\0';
    for (const char *candidate = only_trailing_tabs ? ";,|" : "\t;,|"; *candidate; candidate++)
        if (ga_has_separator(line, *candidate))
            return *candidate;
    return ' ';
}

/* Moves the text between quotes to `*out`; a doubled quote is one. Returns what follows. */
static char *unquote(char *at, char **out) {
    for (at++; *at; at++) {
        if (*at == '"' && at[1] != '"')
            return at + 1;
        at += *at == '"';
        *(*out)++ = *at;
    }
    return at;
}

char *ga_cut_cell(char **cursor, char separator) {
    const char *ends = separator == ' ' ? GA_BLANKS : (const char[]){separator, '\0'};
    char *cell = *cursor + strspn(*cursor, separator == '\t' ? " " : GA_BLANKS);
    char *out = cell;
    char *rest = *cell == '"' ? unquote(cell, &out) : cell;
    size_t length = strcspn(rest, ends);
    *cursor = rest[length] ? rest + length + 1 : NULL;
    memmove(out, rest, length);
    out += length;
    while (out > cell && strchr(GA_BLANKS, out[-1]))
        out--;
    *out = '\0';
    return cell + strspn(cell, GA_BLANKS);
}

bool ga_split_cells(struct ga_cells *cells, char *line, char separator) {
    cells->count = 0;
    while (line && (separator != ' ' || line[strspn(line, GA_BLANKS)])) {
        if (cells->count == cells->capacity &&
            !ga_array_push(&cells->items, &cells->capacity, sizeof *cells->items))
            return false;
        cells->items[cells->count++] = ga_cut_cell(&line, separator);
    }
    return true;
}

void ga_trim_cells(struct ga_cells *cells, int width) {
    for (int i = width; width > 0 && i < cells->count; i++)
        if (*cells->items[i] == '#')
            cells->count = i;
    while (cells->count > width && *cells->items[cells->count - 1] == '\0')
        cells->count--;
}
