#include "lib/population/refresh.h"

#include "lib/run/engine.h"

bool ga_population_refresh(struct ga_population *population, const char *file,
                           const struct ga_problem *problem, struct ga_buffer *notes,
                           struct ga_error *error) {
    if (!population->stale)
        return true;
    ga_buffer_print(notes, "%s %s, so its rows were scored again\n", file,
                    population->header.numerics == GA_NUMERICS ? "was edited"
                                                               : "has other numerics");
    struct ga_engine engine;
    struct ga_hardware cpu = {&ga_cpu_backend, 0, GA_SIMD_AUTO};
    bool ok = ga_engine_open(&engine, cpu, problem, population, error);
    if (ok) {
        ga_engine_load(&engine);
        ok = ga_engine_store(&engine, error);
    }
    ga_engine_close(&engine);
    return ok;
}
