/* Device auto: its decisions, and whole searches on a simulated clock, with a second CPU back end
 * standing in for the GPU. */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/io/output.h"
#include "lib/engine/job/job.h"
#include "lib/engine/population/fresh.h"
#include "lib/engine/run/compile.h"
#include "lib/engine/search/epoch.h"
#include "lib/engine/search/pilot.h"
#include "tests/support/unit.h"

static const double gpu_start = 0.4;
static struct ga_error error;
static struct ga_problem problem;
static struct ga_job job;

/* Seconds for a generation. */
struct host {
    double cpu, gpu;
    bool lacks_gpu, gpu_is_full;
};

static struct world {
    struct host host;
    struct ga_engine engine;
    struct ga_backend gpu;
    double now;
    int generation; /* up to which `now` is reckoned */
    int searches_for_gpu, messages;
    bool ended_on_gpu;
} world;

static double simulated_clock(void) {
    int generation = world.engine.population->header.generation;
    bool on_gpu = world.engine.device.backend == &world.gpu;
    world.now += (generation - world.generation) * (on_gpu ? world.host.gpu : world.host.cpu);
    world.generation = generation;
    return world.now;
}

static void *refuse(const struct ga_backend_config *config, char fault[GA_FAULT_SIZE]) {
    (void)config;
    snprintf(fault, GA_FAULT_SIZE, "too big");
    return NULL;
}

static const struct ga_backend *find_gpu(int shard, char fault[GA_FAULT_SIZE]) {
    (void)shard;
    if (world.searches_for_gpu++ == 0 && !world.host.lacks_gpu)
        world.now += gpu_start;
    snprintf(fault, GA_FAULT_SIZE, "none here");
    world.gpu = ga_cpu_backend;
    if (world.host.gpu_is_full)
        world.gpu.open = refuse;
    return world.host.lacks_gpu ? NULL : &world.gpu;
}

static void count_message(const char *format, ...) {
    (void)format;
    world.messages++;
}

static void hear_nothing(void *context, const struct ga_progress *progress) {
    (void)context;
    (void)progress;
}

static bool never(void) {
    return false;
}

/* Gives a digest of the rows, the history and the count of evaluations. */
static uint32_t search(enum ga_device_wish wish, struct host host, int generations) {
    world = (struct world){.host = host};
    job.settings.generations = generations;
    struct ga_population population;
    struct ga_pilot pilot = {
        wish, {.threads = 1}, count_message, simulated_clock, .find_gpu = find_gpu};
    assert_true(ga_population_begin(&population, &problem, &job.settings, 0, &error) &&
                ga_pilot_open(&pilot, &world.engine, &problem, &population, &error) &&
                ga_run_epoch(&world.engine, &(struct ga_observer){hear_nothing, NULL, 1},
                             &(struct ga_pause){never, INFINITY, false}, &error));
    simulated_clock();
    world.ended_on_gpu = world.engine.device.backend == &world.gpu;
    ga_engine_close(&world.engine);
    struct ga_buffer header = {0};
    ga_header_print(&population.header, &header);
    uint32_t digest = ga_crc32(ga_crc32(0, header.data, header.size), population.rows,
                               (size_t)ga_population_rows(&population) * ga_row_bytes(&population));
    ga_buffer_free(&header);
    ga_population_free(&population);
    return digest;
}

/* The cost model thinks this job tiny, so only the timing can get these right. */
TEST(it_is_within_half_of_the_better_device_on_any_host) {
    const double paces[] = {1e-5, 1e-4, 4e-4, 5e-4, 1e-3, 1e-2};
    const int lengths[] = {60, 900};
    for (int l = 0; l < 2; l++) {
        uint32_t expected = search(GA_DEVICE_CPU, (struct host){0}, lengths[l]);
        for (int c = 0; c < 6; c++) {
            for (int g = 0; g < 2; g++) {
                struct host host = {.cpu = paces[c], .gpu = paces[g]};
                assert_int_equal(search(GA_DEVICE_AUTO, host, lengths[l]), expected);
                double best = fmin(lengths[l] * host.cpu, gpu_start + lengths[l] * host.gpu);
                assert_true(world.now <= 1.5 * best);
            }
        }
    }
}

TEST(it_leaves_a_gpu_that_proves_slow_and_stays_away) {
    uint32_t expected = search(GA_DEVICE_CPU, (struct host){0}, 900);
    assert_int_equal(search(GA_DEVICE_AUTO, (struct host){.cpu = 2e-3, .gpu = 1e-2}, 900),
                     expected);
    assert_false(world.ended_on_gpu);
    assert_int_equal(world.messages, 2);
    assert_true(world.now <= 1.5 * 900 * 2e-3);
}

TEST(a_gpu_that_is_absent_or_full_is_tried_once) {
    uint32_t expected = search(GA_DEVICE_CPU, (struct host){0}, 200);
    for (int full = 0; full < 2; full++) {
        assert_int_equal(search(GA_DEVICE_AUTO, (struct host){0.1, 0, !full, full}, 200), expected);
        assert_false(world.ended_on_gpu);
        assert_int_equal(world.searches_for_gpu, 1);
        assert_int_equal(world.messages, 1);
    }
}

TEST(the_cpu_is_timed_only_in_doubt_and_if_that_is_cheap) {
    const struct {
        double cpu_seconds;
        int generations;
        enum ga_opening expected;
    } cases[] = {{1e-4, 1000, GA_OPEN_ON_CPU},
                 {1e-3, 1000, GA_TIME_THE_CPU},
                 {1e-2, 1000, GA_OPEN_ON_GPU},
                 {1e-1, 9, GA_OPEN_ON_GPU},
                 {1e-1, 0, GA_OPEN_ON_CPU}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_int_equal(ga_choose_opening((struct ga_outlook){cases[i].cpu_seconds, 3e-5,
                                                               cases[i].generations, false}),
                         cases[i].expected);
    assert_int_equal(ga_choose_opening((struct ga_outlook){1, INFINITY, 1000, false}),
                     GA_OPEN_ON_CPU);
}

TEST(a_move_must_repay_the_start_and_never_pays_both_ways) {
    assert_false(ga_move_pays((struct ga_outlook){1e-3, 1e-5, 300, false}, false));
    assert_true(ga_move_pays((struct ga_outlook){1e-3, 1e-5, 300, true}, false));
    assert_true(ga_move_pays((struct ga_outlook){1e-3, 1e-5, 600, false}, false));
    for (int on_gpu = 0; on_gpu < 2; on_gpu++)
        assert_false(ga_move_pays((struct ga_outlook){1e-3, 1.1e-3, 1000000, true}, on_gpu));
}

TEST(a_run_that_may_stop_by_itself_is_expected_to) {
    struct ga_settings settings = ga_default_settings();
    assert_int_equal(ga_expected_generations(&settings, 50, 300), 250);
    assert_int_equal(ga_expected_generations(&settings, 300, 300), 60);
    assert_int_equal(ga_expected_generations(&settings, 500, 300), 200);
    assert_int_equal(ga_expected_generations(&settings, 900, 300), 100); /* the epoch ends */
    assert_int_equal(ga_expected_generations(&settings, 50, 0), 950);
    settings.generations = 800;
    assert_int_equal(ga_expected_generations(&settings, 50, 300), 750);
    settings.target = 1;
    assert_int_equal(ga_expected_generations(&settings, 50, 300), 250);
    settings.shards = 2;
    assert_int_equal(ga_expected_generations(&settings, 50, 300), 750);
}

static bool open_problem(const char *path) {
    struct ga_buffer text = {0};
    struct ga_buffer image = {0};
    struct ga_buffer sources = {0};
    ga_buffer_print(&text, "-a CT-CT-CT-OH -0 1 2 3\nscan <1 a\n");
    for (int i = 0; i < 12; i++)
        ga_buffer_print(&text, "%d %d 0\n", 29 * i - 170, i * i % 7);
    ga_buffer_print(&text, "/\n");
    bool ok = ga_write_file(path, &text, &error) && ga_job_for_input(&job, path, &error) &&
              ga_problem_compile(&job, NULL, &image, &sources, &text, &error) &&
              ga_problem_open(&problem, &image, NULL, &error);
    job.settings.population = 20;
    job.settings.islands = 2;
    ga_buffer_free(&text);
    ga_buffer_free(&image);
    ga_buffer_free(&sources);
    return ok;
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_is_within_half_of_the_better_device_on_any_host),
        cmocka_unit_test(it_leaves_a_gpu_that_proves_slow_and_stays_away),
        cmocka_unit_test(a_gpu_that_is_absent_or_full_is_tried_once),
        cmocka_unit_test(the_cpu_is_timed_only_in_doubt_and_if_that_is_cheap),
        cmocka_unit_test(a_move_must_repay_the_start_and_never_pays_both_ways),
        cmocka_unit_test(a_run_that_may_stop_by_itself_is_expected_to),
    };
    char scratch[] = "/tmp/gapipe-pilot-XXXXXX";
    int descriptor = mkstemp(scratch);
    if (descriptor < 0)
        return 1;
    close(descriptor);
    int failures = open_problem(scratch) ? cmocka_run_group_tests(tests, NULL, NULL) : 1;
    unlink(scratch);
    ga_problem_free(&problem);
    ga_job_free(&job);
    return failures;
}
