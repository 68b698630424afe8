#include "lib/engine/problem/problem.h"

#include <assert.h>
#include <string.h>

struct ga_buffer *ga_add_section(struct ga_compiled *compiled, const char *tag,
                                 enum ga_section_role role) {
    assert(compiled->count < GA_MOST_SECTIONS / 2);
    struct ga_new_section *section = &compiled->sections[compiled->count++];
    *section = (struct ga_new_section){.tag = tag, .role = role};
    return &section->bytes;
}

void ga_compiled_free(struct ga_compiled *compiled) {
    ga_buffer_free(&compiled->data);
    for (int i = 0; i < compiled->count; i++)
        ga_buffer_free(&compiled->sections[i].bytes);
    ga_buffer_free(&compiled->sources);
    compiled->count = 0;
}

bool ga_enter_section(struct ga_sections *sections, const char *tag) {
    for (int i = 0; i < sections->count; i++) {
        struct ga_stored_section *section = &sections->items[i];
        if (strcmp(section->tag, tag) != 0)
            continue;
        section->entered = true;
        if (!sections->untagged) {
            bool failed = sections->in.failed || sections->in.left > 0 || section->body.failed;
            sections->in = section->body;
            sections->in.failed = failed;
        }
        return true;
    }
    return false;
}
