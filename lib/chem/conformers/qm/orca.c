/* ORCA's outputs. Its FINAL SINGLE POINT ENERGY has correlation and dispersion in it already. */
#include <stdio.h>
#include <string.h>

#include "lib/chem/conformers/qm/internal.h"

#define NORMAL_END "ORCA TERMINATED NORMALLY"

static const struct ga_qm_refusal refusals[] = {
    {"The optimization did not converge", GA_QM_UNOPTIMISED},
    {"iterations have NOT converged", "the iterations for the correlation energy did not converge"},
    {"ORCA finished by error termination", "ORCA stopped with an error"},
    {"DE(CIS) =", GA_QM_EXCITED},
    {"EXCITED STATES", GA_QM_EXCITED},
    {"EOM-CCSD RESULTS", GA_QM_EXCITED},
    {"ADC(2) RESULTS", GA_QM_EXCITED},
    {"ROCIS-EXCITATION SPECTRA", GA_QM_EXCITED},
    {"Intrinsic Reaction Coordinate Calculation", GA_QM_PATH},
    {"Nudged Elastic Band Calculation", GA_QM_PATH},
    {"ORCA MD: ", GA_QM_PATH},
    {"FINAL SINGLE POINT ENERGY (", "this is a multiscale job; " GA_QM_USE_LIST},
    {NULL, NULL},
};

struct orca {
    struct ga_source *source;
    struct ga_qm_job *job;
    int job_number;
    bool running;    /* a banner has come, and its normal end has not */
    bool optimising; /* and the optimisation's final energy has not come */
    bool converged;
    bool has_result; /* this job, or this step of a scan, has given its point */
};

static bool start_step(struct orca *orca, struct ga_error *error) {
    orca->has_result = false;
    return !orca->optimising || GA_FAIL_AT(error, orca->source->input.place, GA_QM_UNOPTIMISED);
}

/* The level may be set in any number of ways, so every job is taken to have its own. */
static bool start_job(struct orca *orca, struct ga_error *error) {
    if (orca->job_number == 0 || orca->has_result)
        orca->job_number++;
    snprintf(orca->job->latest.level, sizeof orca->job->latest.level, "job %d", orca->job_number);
    return start_step(orca, error);
}

static bool read_final_energy(struct orca *orca, const char *text, struct ga_error *error) {
    struct ga_source *source = orca->source;
    if (strstr(text, "not fully converged"))
        orca->job->unconverged_line = source->input.place.line;
    if (!ga_qm_read_energy(source, text, error))
        return false;
    orca->job->unconverged_line = 0;
    if (orca->optimising && !orca->converged)
        return true;
    int known = orca->job->point_count;
    orca->job->latest.optimised = orca->optimising;
    orca->optimising = orca->converged = false;
    if (!ga_qm_keep_latest(source, error))
        return false;
    if (orca->has_result && orca->job->point_count > known)
        return GA_FAIL_AT(error, source->input.place,
                          "found a second final energy in a job that is no scan; " GA_QM_USE_LIST);
    orca->has_result = true;
    return true;
}

static bool read_line(void *reader, const char *line, struct ga_error *error) {
    struct orca *orca = reader;
    struct ga_source *source = orca->source;
    if (*line == '|') /* the input, echoed */
        return true;
    if (!ga_qm_check_refusals(source, refusals, error))
        return false;
    const char *energy = ga_text_after(line, "FINAL SINGLE POINT ENERGY");
    if (energy)
        return read_final_energy(orca, energy, error);
    if (ga_starts_with(line, "CARTESIAN COORDINATES (ANGSTROEM)"))
        return ga_qm_read_geometry(source, 1, (struct ga_qm_columns){0, 1, 1}, error);
    if (strstr(line, "* O   R   C   A *")) {
        if (orca->running)
            return ga_qm_fail_unfinished(source, "ORCA", NORMAL_END, error);
        orca->running = true;
        return start_job(orca, error);
    }
    if (strstr(line, "$  JOB NUMBER") || ga_starts_with(line, "COMPOUND JOB"))
        return start_job(orca, error);
    if (strstr(line, "RELAXED SURFACE SCAN STEP") || ga_starts_with(line, "TRAJECTORY STEP") ||
        strstr(line, "MULTIPLE XYZ STEP"))
        return start_step(orca, error);

    if (strstr(line, "SCF NOT CONVERGED"))
        orca->job->unconverged_line = source->input.place.line;
    else if (strstr(line, "SCF CONVERGED AFTER"))
        orca->job->unconverged_line = 0;
    else if (strstr(line, "GEOMETRY OPTIMIZATION CYCLE") ||
             strstr(line, "* Geometry Optimization Run *"))
        orca->optimising = true;
    else if (strstr(line, "FINAL ENERGY EVALUATION AT THE STATIONARY POINT"))
        orca->converged = true;
    else if (strstr(line, NORMAL_END))
        orca->running = false;
    return true;
}

static bool start_orca(struct ga_source *source, struct ga_error *error) {
    struct orca orca = {.source = source, .job = source->state};
    if (!ga_qm_read_lines(source, read_line, &orca, error))
        return false;
    if (orca.running || orca.job->unconverged_line)
        return ga_qm_fail_unfinished(source, "ORCA", NORMAL_END, error);
    return start_step(&orca, error);
}

const struct ga_format ga_orca_format = {
    .name = "an ORCA output",
    .contents = GA_COORDINATES | GA_ENERGIES,
    .state_size = sizeof(struct ga_qm_job),
    .start = start_orca,
    .next = ga_qm_next,
    .finish = ga_qm_finish,
};
