#include "lib/engine/problem/problem.h"

#include <assert.h>

struct ga_buffer *ga_findings_add_file(struct ga_findings *findings, const char *name) {
    assert(findings->file_count < GA_MOST_RESULT_FILES);
    struct ga_result_file *file = &findings->files[findings->file_count++];
    file->name = name;
    return &file->contents;
}

bool ga_findings_complete(const struct ga_findings *findings) {
    for (int i = 0; i < findings->file_count; i++)
        if (findings->files[i].contents.failed)
            return false;
    return !findings->table.failed && !findings->summary.failed && !findings->warnings.failed &&
           !ga_page_failed(&findings->page);
}

void ga_findings_free(struct ga_findings *findings) {
    for (int i = 0; i < findings->file_count; i++)
        ga_buffer_free(&findings->files[i].contents);
    ga_buffer_free(&findings->table);
    json_decref(findings->summary.members);
    ga_buffer_free(&findings->warnings);
    ga_page_free(&findings->page);
    *findings = (struct ga_findings){0};
}
