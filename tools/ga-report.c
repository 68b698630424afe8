#include "kernels/cpu/pool.h"
#include "lib/chem/export/export.h"
#include "lib/engine/report/report.h"
#include "lib/io/output.h"
#include "lib/io/paths.h"
#include "lib/torsion/check/check.h"
#include "lib/torsion/check/scoring.h"
#include "tools/ga-report/request.h"

static const char help[] =
    "Usage: ga-report PROBLEM POPULATION... [-o DIR]\n"
    "       ga-report DATA --frcmod FILE [-o DIR]\n"
    "       ga-report --frcmod FILE --export FORMAT [-o FILE]\n"
    "       ga-report [DATA] --frcmod FILE --check PRMTOP [-o FILE]\n"
    "       ga-report DATA --tour FILE [-o DIR]\n"
    "Writes up the best individual of any checkpoint, given as one file per shard, or\n"
    "scores any frcmod on DATA: a problem file, a job or a training file.\n"
    "\n"
    "  -o, --output DIR     write the result (fit.frcmod, best.tour or solution.txt) and\n"
    "                       its reports there; with -, print it in place of the table\n"
    "      --frcmod FILE    take the parameters from FILE, not from populations\n"
    "      --export FORMAT  print the torsions for gromacs, openmm or charmm, or write\n"
    "                       them to the file or existing directory that -o names\n"
    "      --check PRMTOP   list the torsions that the frcmod sets in a topology from\n"
    "                       tleap, and fail unless they have its parameters; with a job,\n"
    "                       also compare a fitted molecule's energies with the prediction\n"
    "      --tour FILE      print the length of a TSPLIB tour of DATA, which may also be\n"
    "                       a .tsp file; with -o, draw it in tour.html\n"
    "      --memo FILE      record in FILE what the reports in DIR came from, and do not\n"
    "                       make them again while no byte of either has changed\n"
    "      --threads N      CPU threads (default: every available core)\n"
    "  -h, --help, --version\n"
    "\n"
    "Prints a table of the scores. - is standard input.\n"
    "\n"
    "Example: ga-report problem.bin pop/g000001000-*.pop.gz -o results\n"
    "         ga-report job.yaml --frcmod published.frcmod\n"
    "         ga-report --frcmod results/fit.frcmod --export openmm -o fit.xml\n"
    "         ga-report job.yaml --frcmod results/fit.frcmod --check rebuilt.prmtop\n";

static struct request read_request(int argc, char **argv) {
    struct request request = {.format = NO_EXPORT};
    int threads = 0;
    const struct cli_option options[] = {
        {"output", 'o', .text = &request.output},
        {"frcmod", .text = &request.frcmod},
        {"export", .number = &request.format, .choices = ga_export_formats},
        {"check", .text = &request.prmtop},
        {"tour", .text = &request.tour},
        {"memo", .text = &request.memo},
        {"threads", .number = &threads, .least = 1, .most = CLI_MOST_THREADS},
        {0},
    };
    request.files =
        cli_parse(&(struct cli_tool){"ga-report", help, options, 0, INT_MAX}, argc, argv);
    ga_set_default_threads(threads);
    int files = request.files.count;
    if (request.tour && (files != 1 || request.frcmod))
        cli_bad_usage("--tour takes one problem file, job or .tsp file, and no frcmod");
    if (!request.frcmod && !request.tour && files < 2)
        cli_bad_usage("too few files; give a problem and its populations, or --frcmod FILE");
    if (request.frcmod && files > 1)
        cli_bad_usage("give populations or --frcmod, not both");
    if (request.prmtop && request.format != NO_EXPORT)
        cli_bad_usage("give --export or --check, not both");
    if (files == 0 && !request.prmtop && request.format == NO_EXPORT)
        cli_bad_usage("give the problem file, job or training file to score the frcmod on");
    if (request.memo && (!request.output || strcmp(request.output, "-") == 0 || request.frcmod ||
                         request.tour || request.prmtop || request.format != NO_EXPORT))
        cli_bad_usage("--memo is for a report of populations into a directory");
    return request;
}

static bool deliver(const struct ga_findings *findings, const char *output,
                    struct ga_error *error) {
    bool ok = ga_report_deliver(findings, output, error);
    cli_say_lines("warning: ", &findings->warnings);
    return ok;
}

static bool score(struct inputs *inputs, const struct request *request, struct ga_error *error) {
    struct ga_findings findings = {0};
    bool to_files = request->output && strcmp(request->output, "-") != 0;
    bool ok = (!to_files || ga_check_holds_no_run(request->output, error)) &&
              ga_score_frcmod(&findings, &inputs->problem, &inputs->frcmod, error);
    for (int i = 0; ok && to_files && i < findings.file_count; i++) {
        char path[PATH_MAX];
        ok = ga_path_join(path, request->output, findings.files[i].name, error) &&
             inputs_spare(inputs, request, path, error);
    }
    ok = ok && deliver(&findings, request->output, error);
    ga_findings_free(&findings);
    return ok;
}

static bool convert(struct inputs *inputs, const struct request *request, struct ga_error *error) {
    const char *output = request->output ? request->output : "-";
    char path[PATH_MAX];
    struct ga_buffer text = {0};
    struct ga_buffer notes = {0};
    bool ok = (ga_is_directory(output)
                   ? ga_path_join(path, output, ga_export_file_name(request->format), error)
                   : ga_path_copy(path, output, error)) &&
              inputs_spare(inputs, request, path, error) &&
              ga_export(&inputs->frcmod, request->format, &text, &notes, error) &&
              ga_write_file(path, &text, error);
    cli_say_lines("warning: ", &inputs->result.warnings);
    cli_say_lines("warning: ", &notes);
    ga_buffer_free(&text);
    ga_buffer_free(&notes);
    return ok;
}

/* The list is written even if the topology fails, since it shows where. */
static bool verify(struct inputs *inputs, const struct request *request, struct ga_error *error) {
    const char *output = request->output ? request->output : "-";
    if (!inputs_spare(inputs, request, output, error))
        return false;
    struct ga_check check = {.prmtop = request->prmtop,
                             .frcmod = &inputs->frcmod,
                             .job = &inputs->job,
                             .problem = &inputs->problem};
    bool passed = ga_check_topology(&check, error);
    bool written =
        (!passed && check.report.size == 0) || ga_write_file(output, &check.report, error);
    cli_say_lines("warning: ", &check.warnings);
    ga_buffer_free(&check.report);
    ga_buffer_free(&check.warnings);
    return passed && written;
}

static bool serve(struct inputs *inputs, const struct request *request, struct ga_error *error) {
    if (request->prmtop)
        return verify(inputs, request, error);
    if (request->format != NO_EXPORT)
        return convert(inputs, request, error);
    return request->frcmod ? score(inputs, request, error)
                           : deliver(&inputs->result, request->output, error);
}

static bool report(const struct request *request, struct inputs *inputs, struct ga_buffer *notes,
                   struct ga_error *error) {
    struct ga_memo memo = {0};
    if (request->memo)
        memo = ga_memo_for(request->memo, request->output, request->files.values,
                           request->files.count);
    bool recalled = ga_memo_recall(&memo, &inputs->result, notes);
    bool ok =
        recalled || ((!request->memo || inputs_spare(inputs, request, request->memo, error)) &&
                     inputs_read(inputs, request, notes, error));
    cli_say_lines("", notes);
    if (recalled)
        return deliver(&inputs->result, NULL, error);
    ok = ok && serve(inputs, request, error);
    if (ok)
        ga_memo_keep(&memo, &inputs->result, notes);
    return ok;
}

int main(int argc, char **argv) {
    struct request request = read_request(argc, argv);
    struct ga_error error;
    struct inputs inputs = {0};
    struct ga_buffer notes = {0};
    bool ok = report(&request, &inputs, &notes, &error);
    ga_buffer_free(&notes);
    inputs_free(&inputs);
    return cli_finish(ok, &error);
}
