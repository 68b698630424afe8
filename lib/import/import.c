#include "lib/import/import.h"

#include <stdlib.h>

#include "lib/base/name_list.h"
#include "lib/base/words.h"
#include "lib/import/readers.h"

static const size_t largest_file = (size_t)16 << 30;

static bool is_utf16(const struct ga_buffer *contents) {
    const char *bytes = contents->data;
    return contents->size >= 4 && ((memcmp(bytes, "\xFF\xFE", 2) == 0 && bytes[3] == '\0') ||
                                   (memcmp(bytes, "\xFE\xFF", 2) == 0 && bytes[2] == '\0'));
}

/* A few floats may lack control characters, but then they lack line endings too. Text with a stray
 * control character is still text. */
static bool is_binary(const struct ga_buffer *contents) {
    size_t sample = contents->size < 512 ? contents->size : 512;
    size_t controls = 0;
    size_t beyond_ascii = 0;
    for (size_t i = 0; i < sample; i++) {
        unsigned char byte = (unsigned char)contents->data[i];
        controls += byte < ' ' && byte != '\t' && byte != '\r' && byte != '\n';
        beyond_ascii += byte > 127;
    }
    return 16 * (controls + beyond_ascii) > sample &&
           (controls > 0 || !strpbrk(contents->data, "\r\n"));
}

static bool opens_with_numbers(const char *text) {
    while (*(text += strspn(text, GA_BLANKS "\r\n")) == '#')
        text += strcspn(text, "\r\n");
    size_t length = strcspn(text, "\r\n");
    return length > 0 && strspn(text, GA_BLANKS "0123456789+-.,eE") >= length;
}

static enum ga_import_format guess_format(const struct ga_problem *problem,
                                          const struct ga_buffer *contents) {
    if (is_utf16(contents)) /* which the reader of lines explains */
        return GA_IMPORT_TABLE;
    const char *text = contents->data;
    if (strncmp(text, "\xEF\xBB\xBF", 3) == 0)
        text += 3;
    if (problem->kind->is_result && problem->kind->is_result(text))
        return GA_IMPORT_RESULT;
    if (problem->kind->genome != GA_REALS)
        return GA_IMPORT_TABLE;
    if (is_binary(contents))
        return GA_IMPORT_GENA;
    return opens_with_numbers(text) ? GA_IMPORT_RAGTAG : GA_IMPORT_TABLE;
}

static bool import_result(struct ga_importer *importer, struct ga_error *error) {
    const struct ga_problem *problem = importer->problem;
    double *row = ga_importer_add_row(importer);
    if (!row)
        return GA_NO_MEMORY(error);
    return problem->kind->read_result(problem, &importer->input, row, importer->notes, error) &&
           ga_check_genes(problem, row, (struct ga_place){importer->input.place.file, 0}, error);
}

static bool check_format(const struct ga_importer *importer, enum ga_import_format format,
                         struct ga_error *error) {
    const struct ga_problem *problem = importer->problem;
    bool suits = format == GA_IMPORT_RESULT
                     ? problem->kind->read_result != NULL
                     : format == GA_IMPORT_TABLE || problem->kind->genome == GA_REALS;
    return suits || GA_FAIL_IN(error, importer->input.place.file,
                               "problem %s reads no such format; leave it to be told by content",
                               ga_problem_names[ga_problem_number(problem)]);
}

static const struct {
    const char *name; /* NULL for the name that the problem gives its result */
    bool (*read)(struct ga_importer *importer, struct ga_error *error);
} readers[] = {
    [GA_IMPORT_RESULT] = {NULL, import_result},
    [GA_IMPORT_TABLE] = {"table", ga_import_table},
    [GA_IMPORT_GENA] = {"genA restart file", ga_import_gena},
    [GA_IMPORT_RAGTAG] = {"RAGTAG restart file", ga_import_ragtag},
};

/* Every row has values for the same genes. */
static bool note_matches(const struct ga_importer *importer, enum ga_import_format format,
                         struct ga_error *error) {
    const struct ga_problem *problem = importer->problem;
    const struct ga_imported *imported = importer->imported;
    const char *file = importer->input.place.file;
    if (imported->rows == 0)
        return GA_FAIL_IN(error, file, "there are no rows of genes; give at least one");
    struct ga_name_list missing = {0};
    struct ga_name_list fixed = {0};
    for (int g = 0; g < problem->declared_genes; g++) {
        const struct ga_declared_gene *gene = &problem->declared[g];
        bool given = !isnan(imported->genomes[g]);
        if (given == (gene->slot == GA_FIXED))
            ga_name_list_add(given ? &fixed : &missing, gene->name.text);
    }
    if (missing.count == problem->genes)
        return GA_FAIL_IN(error, file,
                          "nothing in it matches a gene that this problem searches, such as '%s'",
                          problem->gene_names[0].text);
    ga_buffer_print(importer->notes, "%s: read as a %s: %d row%s, with %d of %d genes\n", file,
                    readers[format].name ? readers[format].name : problem->kind->result_name,
                    imported->rows, imported->rows == 1 ? "" : "s", problem->genes - missing.count,
                    problem->genes);
    ga_name_list_note(&missing, file, "no value for", importer->notes);
    ga_name_list_note(&fixed, file, "ignored values of fixed genes", importer->notes);
    return !importer->notes->failed || GA_NO_MEMORY(error);
}

static void drop_fixed_genes(struct ga_imported *imported, const struct ga_problem *problem) {
    const double *from = imported->genomes;
    double *to = imported->genomes;
    for (int row = 0; row < imported->rows; row++)
        for (int g = 0; g < problem->declared_genes; g++, from++)
            if (problem->declared[g].slot != GA_FIXED)
                *to++ = *from;
}

bool ga_import(struct ga_imported *imported, const char *path, enum ga_import_format format,
               const struct ga_problem *problem, struct ga_buffer *notes, struct ga_error *error) {
    return ga_import_with_state(imported, path, format, problem, NULL, notes, error);
}

bool ga_import_with_state(struct ga_imported *imported, const char *path,
                          enum ga_import_format format, const struct ga_problem *problem,
                          const struct ga_state_part *state, struct ga_buffer *notes,
                          struct ga_error *error) {
    *imported = (struct ga_imported){0};
    /* Read whole, since a pipe cannot be read again once its format is known. */
    struct ga_importer importer = {problem,
                                   ga_layout_of(problem, state),
                                   {.place = {ga_input_name(path), 0}, .drained = true},
                                   imported,
                                   notes};
    struct ga_buffer *contents = &importer.input.pending;
    bool ok = ga_read_file(path, largest_file, contents, error) &&
              (contents->size > 0 || GA_FAIL_IN(error, ga_input_name(path), "the file is empty"));
    if (ok && format == GA_IMPORT_AUTO)
        format = guess_format(problem, contents);
    ok = ok && check_format(&importer, format, error) && readers[format].read(&importer, error) &&
         note_matches(&importer, format, error);
    if (ok)
        drop_fixed_genes(imported, problem);
    ga_input_close(&importer.input);
    return ok;
}

void ga_imported_free(struct ga_imported *imported) {
    free(imported->genomes);
    free(imported->state);
    free(imported->islands);
    *imported = (struct ga_imported){0};
}
