#include "lib/torsion/check/check.h"

#include "lib/chem/mm/mm.h"
#include "lib/engine/job/job.h"
#include "lib/io/paths.h"
#include "lib/torsion/check/listing.h"
#include "lib/torsion/check/prediction.h"
#include "lib/torsion/check/scoring.h"

struct work {
    struct ga_check *check;
    struct ga_dataset_list datasets;
    struct ga_mm_topology system;
    struct ga_uptake uptake;

    /* Only if the topology is one of the job's molecules. */
    struct ga_mm_topology rebuilt;
    struct ga_review review;
};

static bool is_like(const struct work *work, const struct ga_molecule *molecule) {
    struct ga_error ignored;
    return ga_check_same_molecule(&molecule->topology, &work->system, &ignored);
}

/* A job may hold one molecule with several sets of charges, and any of them will do. */
static bool compare_with_molecules(struct work *work, struct ga_error *error) {
    struct ga_buffer *out = &work->check->report;
    bool found = false;
    for (int i = 0; i < work->datasets.molecule_count; i++) {
        const struct ga_molecule *molecule = &work->datasets.molecules[i];
        int changed = 0;
        if (!is_like(work, molecule) ||
            !ga_check_only_torsions_changed(&molecule->topology, &work->rebuilt, &work->uptake,
                                            &changed, error))
            continue;
        found = true;
        ga_buffer_print(out, "\nAgainst %s, %d of these torsions changed, and no other term.\n",
                        molecule->name, changed);
        if (!ga_check_prediction(&work->review, &work->datasets, molecule, &work->rebuilt, out,
                                 error))
            return false;
    }
    return found;
}

static bool check_energies(struct work *work, struct ga_error *error) {
    struct ga_check *check = work->check;
    bool known = false;
    for (int i = 0; i < work->datasets.molecule_count; i++)
        known = known || is_like(work, &work->datasets.molecules[i]);
    if (!known) {
        ga_buffer_print(&check->report, "\nNo energies were compared: %s.\n",
                        work->datasets.count > 0
                            ? "this is none of the job's molecules, with its atoms in their order"
                            : "that takes a job with 'datasets'");
        return true;
    }
    if (!ga_is_regular_file(check->prmtop))
        return GA_FAIL_IN(error, work->system.file,
                          "its energies cannot be compared through a pipe; give a file");
    return ga_prmtop_read(check->prmtop, &work->rebuilt, error) &&
           ga_review_frcmod(&work->review, check->problem, check->frcmod, &check->warnings,
                            error) &&
           compare_with_molecules(work, error);
}

bool ga_check_topology(struct ga_check *check, struct ga_error *error) {
    struct work work = {.check = check};
    const struct ga_yaml *job = &check->job->root;
    struct ga_buffer *out = &check->report;
    bool ok =
        (!ga_yaml_find(job, "datasets") || ga_dataset_list_read(&work.datasets, job, error)) &&
        ga_prmtop_read_torsions(check->prmtop, &work.system, error) &&
        ga_uptake_find(&work.uptake, &work.system, check->frcmod, error);
    if (ok && work.uptake.count > 0) {
        ga_list_torsions(&work.uptake, out);
        ga_buffer_print(out, "\n");
        ga_list_residues(&work.uptake, &work.datasets, out, &check->warnings);
    }
    ok = ok && ga_uptake_judge(&work.uptake, check->frcmod, error) && check_energies(&work, error);
    if (ok)
        ga_buffer_print(out, "\nPassed: %s has the terms and 1-4 scaling of %s in %d torsion%s.\n",
                        work.system.file, check->frcmod->file, work.uptake.totals[GA_TAKEN],
                        work.uptake.totals[GA_TAKEN] == 1 ? "" : "s");
    ga_review_free(&work.review);
    ga_topology_free(&work.rebuilt);
    ga_uptake_free(&work.uptake);
    ga_topology_free(&work.system);
    ga_dataset_list_free(&work.datasets);
    return ok;
}
