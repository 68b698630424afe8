/* ga-prep's modes that write text: --list, --init and --training. Each gives the exit status. */
#ifndef GA_TOOLS_GA_PREP_AIDS_H
#define GA_TOOLS_GA_PREP_AIDS_H

#include "tools/cli.h"

/* The options that --init turns into keys. Each may be NULL. */
struct energy_options {
    const char *file, *unit, *column;
};

int list_torsions(struct cli_operands operands, const char *output);
int write_starter_job(struct cli_operands operands, struct energy_options energies,
                      const char *output);
int write_training_file(const char *job_path, const char *output);

#endif
