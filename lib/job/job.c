#include "lib/job/job.h"

#include "lib/base/words.h"
#include "lib/files/input.h"
#include "lib/files/paths.h"

enum { LARGEST_JOB = 1 << 20 };

static bool read_input_key(struct ga_job *job, const char *path, const struct ga_yaml *input,
                           struct ga_error *error) {
    if (!input)
        return true;
    if (input->kind != GA_YAML_SCALAR || *input->text == '\0')
        return GA_FAIL_AT(error, input->place, "input must be the name of one file");
    if (strcmp(input->text, "-") == 0)
        return ga_path_copy(job->input, "-", error);
    return ga_path_beside(job->input, path, input->text, error);
}

bool ga_job_read(struct ga_job *job, const char *path, struct ga_error *error) {
    job->input[0] = '\0';
    if (ga_is_training_file(path))
        return GA_FAIL_IN(error, path, "this is a training file, not a job; give it as the input");
    struct ga_buffer text = {0};
    struct ga_yaml root = {0};
    bool ok = ga_read_file(path, LARGEST_JOB, &text, error) &&
              ga_yaml_parse(&text, ga_input_name(path), &root, error) &&
              ga_settings_read(&job->settings, &root, "input", error) &&
              read_input_key(job, path, ga_yaml_find(&root, "input"), error);
    ga_yaml_free(&root);
    ga_buffer_free(&text);
    return ok;
}

bool ga_job_for_input(struct ga_job *job, const char *input, struct ga_error *error) {
    job->settings = ga_default_settings();
    return ga_path_copy(job->input, input, error);
}

bool ga_is_training_file(const char *path) {
    static const char *const job_suffixes[] = {".yaml", ".yml", ".json", NULL};
    const char *suffix = strrchr(path, '.');
    if (!ga_is_regular_file(path) || (suffix && ga_find_word(job_suffixes, suffix) >= 0))
        return false;
    struct ga_input input;
    struct ga_error ignored; /* whoever reads the file next reports it */
    bool declares = ga_input_open(&input, path, &ignored) &&
                    ga_input_next_content(&input, &ignored) && input.line &&
                    strchr("-+", input.line[0]) && !strchr("-" GA_BLANKS, input.line[1]);
    ga_input_close(&input);
    return declares;
}
