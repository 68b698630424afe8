#include "lib/files/output.h"
#include "lib/problems/sources.h"
#include "lib/report/report.h"
#include "tools/cli.h"

static const char help[] =
    "Usage: ga-report PROBLEM POPULATION... [-o DIR]\n"
    "Writes up the best individual of any checkpoint, given as one file per shard.\n"
    "\n"
    "  -o, --output DIR   write fit.frcmod, datasets.tsv, scores.tsv and summary.json\n"
    "                     there; with -, print the frcmod in place of the table\n"
    "  -h, --help, --version\n"
    "\n"
    "Prints a table of each dataset's scores. - is standard input.\n"
    "\n"
    "Example: ga-report problem.bin pop/g000001000-*.pop.gz -o results\n";

static bool deliver(const struct ga_findings *findings, const char *output,
                    struct ga_error *error) {
    if (output && strcmp(output, "-") == 0)
        return ga_write_file("-", &findings->files[0].contents, error);
    return (!output || ga_report_write(findings, output, error)) &&
           ga_write_file("-", &findings->table, error);
}

int main(int argc, char **argv) {
    const char *output = NULL;
    const struct cli_option options[] = {{"output", 'o', .text = &output}, {0}};
    struct cli_operands files =
        cli_parse(&(struct cli_tool){"ga-report", help, options, 2, INT_MAX}, argc, argv);

    struct ga_error error;
    struct ga_problem problem;
    struct ga_findings findings = {0};
    struct ga_buffer notes = {0};
    bool ok =
        ga_problem_read(&problem, files.values[0], &error) &&
        ga_sources_read(&problem, files.values[0], &error) &&
        ga_report_make(&problem, files.values + 1, files.count - 1, &findings, &notes, &error);
    cli_say_lines("", &notes);
    ok = ok && deliver(&findings, output, &error);
    cli_say_lines("warning: ", &findings.warnings);
    ga_buffer_free(&notes);
    ga_findings_free(&findings);
    ga_problem_free(&problem);
    return cli_finish(ok, &error);
}
