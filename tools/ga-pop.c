#include "lib/base/text.h"
#include "tools/ga-pop/common.h"

static const char help[] =
    "Usage: ga-pop COMMAND [OPTION...] FILE...\n"
    "Inspects and changes population files.\n"
    "\n"
    "  info    where a population comes from; each island's best, median and diversity\n"
    "  view    individuals as a table or CSV\n"
    "  check   whether files are usable, and whether they were edited\n"
    "  diff    how two populations differ\n"
    "  edit    open in $VISUAL or $EDITOR, then check and score again\n"
    "  set     set genes by name\n"
    "  merge   keep the best of several populations\n"
    "  import  take genomes from a frcmod, a table, a restart file or another problem\n"
    "\n"
    "Every command takes --problem FILE, -o, --output FILE and --help.\n"
    "\n"
    "Example: ga-pop view out/pop/g000001000-s0000.pop.gz --top 5\n";

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"info", pop_info}, {"view", pop_view}, {"check", pop_check}, {"diff", pop_diff},
    {"edit", pop_edit}, {"set", pop_set},   {"merge", pop_merge}, {"import", pop_import},
};

int main(int argc, char **argv) {
    enum { COUNT = sizeof commands / sizeof *commands };
    for (int i = 0; argc > 1 && i < COUNT; i++)
        if (strcmp(argv[1], commands[i].name) == 0)
            return commands[i].run(argc - 1, argv + 1);

    const struct cli_option none[] = {{0}};
    struct cli_operands words =
        cli_parse(&(struct cli_tool){"ga-pop", help, none, 0, 1}, ga_min(argc, 2), argv);
    if (words.count == 0)
        cli_bad_usage("give a command, such as info or view");
    struct ga_guess guess = {.typed = words.values[0]};
    for (int i = 0; i < COUNT; i++)
        ga_guess_try(&guess, commands[i].name);
    if (guess.word)
        cli_bad_usage("unknown command '%s'; did you mean '%s'?", guess.typed, guess.word);
    cli_bad_usage("unknown command '%s'", words.values[0]);
}
