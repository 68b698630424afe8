/* Keeps a search on the faster device. It times the generations as they run, and moves the
 * population when the other device would repay that. A move changes no result. */
#ifndef GA_RUN_PILOT_H
#define GA_RUN_PILOT_H

#include "lib/engine/search/device_choice.h"

/* Starts as {0}, but for the first group. */
struct ga_pilot {
    enum ga_device_wish wish;
    struct ga_hardware hardware;           /* its back end is the pilot's to set */
    void (*tell)(const char *format, ...); /* of a move, or one that failed; may be NULL */

    /* NULL for the real ones. */
    double (*clock)(void);
    const struct ga_backend *(*find_gpu)(int shard, char fault[GA_FAULT_SIZE]);

    struct ga_outlook outlook;
    int usual_generations;
    double timed_seconds; /* on the present device */
    int timed_generations;
    double last_look;       /* by the clock; NAN if the time since then is not to count */
    int last_generation;    /* at that look */
    int span;               /* generations between looks */
    struct ga_error reason; /* for the device that it opened; empty unless the wish is auto */
};

/* As ga_engine_open. The engine borrows the pilot. */
GA_CHECKED bool ga_pilot_open(struct ga_pilot *pilot, struct ga_engine *engine,
                              const struct ga_problem *problem, struct ga_population *population,
                              struct ga_error *error);

/* Both do nothing to an engine that has no pilot. Call this between generations. */
GA_CHECKED bool ga_pilot_steer(struct ga_engine *engine, struct ga_error *error);

/* Call after other work, such as a save, so that its time is not put down to the device. */
void ga_pilot_resume(const struct ga_engine *engine);

#endif
