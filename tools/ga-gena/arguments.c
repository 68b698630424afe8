#include <unistd.h>

#include "tools/cli.h"
#include "tools/ga-gena/request.h"

static const char help[] =
    "Usage: ga-gena -p PARMFILE [FLAG FILE]... < TRAINING       as genA\n"
    "       ga-gena -i TRAINING [-p PARMFILE] [FLAG FILE]...    as RAGTAG\n"
    "Stands in for genA and RAGTAG: their command lines, operators and files.\n"
    "\n"
    "  -i FILE        the training file; selects RAGTAG's defaults, keys and formats\n"
    "  -p FILE        the parmfile; nIslands=N in it runs several islands\n"
    "  -c FILE        a restart file to start from\n"
    "  -r FILE        the restart file to write; it may be the -c file\n"
    "  -s FILE        the best scores, every peng generations\n"
    "  -f FILE        the frcmod\n"
    "  -y FILE        the fit: each conformer's energies and each pair's error\n"
    "  -o FILE        the log (default: standard output as genA, none as RAGTAG)\n"
    "  --device D     auto (the default), cpu or gpu\n"
    "  --threads N    CPU threads (default: every available core)\n"
    "  -h, --help, --version\n"
    "\n"
    "After one dash, only a flag's first letter counts. On SIGTERM, SIGINT or SIGUSR1, the files\n"
    "are written for the generation reached, and the exit status is 75.\n"
    "\n"
    "Example: ga-gena -i train.in -p parmfile -f fit.frcmod -s scores -r restart\n";

struct sorter {
    struct request *request;
    const struct cli_option *options;
    int kept;                  /* arguments left at the front of argv, for cli_parse */
    const char *lacking_value; /* a flag that ends the line */
    struct ga_buffer warnings;
};

static const char **file_of(struct request *request, char letter) {
    for (int i = 0; i < OUTPUT_COUNT; i++)
        if (letter == OUTPUT_LETTERS[i])
            return &request->outputs[i];
    if (letter == 'i')
        return &request->inputs.training;
    if (letter == 'p')
        return &request->inputs.parmfile;
    return letter == 'c' ? &request->inputs.restart : NULL;
}

/* How many words, from this one on, make an option that every tool has. */
static int shared_option_length(const char *word) {
    if (strcmp(word, "--device") == 0 || strcmp(word, "--threads") == 0)
        return 2;
    return strncmp(word, "--device=", 9) == 0 || strncmp(word, "--threads=", 10) == 0 ||
           strcmp(word, "--help") == 0 || strcmp(word, "--version") == 0 ||
           strcmp(word, "-h") == 0 || strcmp(word, "-help") == 0;
}

/* Deals with the words at argv[at], and says how many those were. */
static int sort_argument(struct sorter *sorter, char **argv, int at) {
    const char *word = argv[at];
    const char *next = argv[at + 1];
    int length = ga_min(shared_option_length(word), next ? 2 : 1);
    for (int i = 0; i < length; i++)
        argv[sorter->kept++] = argv[at + i];
    if (length > 0)
        return length;

    bool is_flag = word[0] == '-';
    const char **file = is_flag ? file_of(sorter->request, word[1]) : NULL;
    if (file && !next) {
        sorter->lacking_value = word;
        return 1;
    }
    if (file) {
        /* An empty name, as from an unset shell variable, turns an optional file off. */
        *file = *next || word[1] == 'i' || word[1] == 'p' ? next : NULL;
        return 2;
    }
    bool has_value = is_flag && next && next[0] != '-';
    ga_buffer_print(&sorter->warnings, "%s '%s%s%s' is ignored",
                    is_flag ? "unknown flag" : "stray argument", word, has_value ? " " : "",
                    has_value ? next : "");
    const char *meant = cli_meant_option(sorter->options, word);
    if (meant)
        ga_buffer_print(&sorter->warnings, "; did you mean '--%s'?", meant);
    ga_buffer_print(&sorter->warnings, "\n");
    return 1 + has_value;
}

static int is_dash(const char *path) {
    return path && strcmp(path, "-") == 0;
}

static void choose_convention(struct request *request) {
    struct ga_legacy_inputs *inputs = &request->inputs;
    inputs->convention = inputs->training ? GA_RAGTAG : GA_GENA;
    if (inputs->convention == GA_RAGTAG)
        return;
    if (!inputs->parmfile)
        cli_bad_usage("give a parmfile with -p, or a training file with -i");
    if (isatty(STDIN_FILENO))
        cli_bad_usage("without -i, the training file is standard input; add < FILE");
    inputs->training = "-";
    bool output_taken = false;
    for (int i = 0; i < OUTPUT_COUNT; i++)
        output_taken = output_taken || is_dash(request->outputs[i]);
    if (!request->outputs[OUTPUT_LOG] && !output_taken)
        request->outputs[OUTPUT_LOG] = "-";
}

struct request request_parse(int argc, char **argv) {
    struct request request = {0};
    const struct cli_option options[] = {
        {"device", .number = &request.device, .choices = cli_devices},
        {"threads", .number = &request.threads, .least = 1, .most = CLI_MOST_THREADS},
        {0},
    };
    struct sorter sorter = {.request = &request, .options = options, .kept = 1};
    for (int at = 1; at < argc;)
        at += sort_argument(&sorter, argv, at);
    argv[sorter.kept] = NULL;
    cli_parse(&(struct cli_tool){"ga-gena", help, options, 0, 0}, sorter.kept, argv);
    cli_say_lines("warning: ", &sorter.warnings);
    ga_buffer_free(&sorter.warnings);
    if (sorter.lacking_value)
        cli_bad_usage("%s needs a file's name after it", sorter.lacking_value);

    choose_convention(&request);
    const struct ga_legacy_inputs *inputs = &request.inputs;
    if (is_dash(inputs->training) + is_dash(inputs->parmfile) + is_dash(inputs->restart) > 1)
        cli_bad_usage("only one file can come from standard input");
    if (!request.outputs[OUTPUT_FRCMOD] && !request.outputs[OUTPUT_RESTART] &&
        !request.outputs[OUTPUT_LOG])
        cli_say("warning: without -f, -r or -o, the fitted amplitudes are written nowhere");
    return request;
}
