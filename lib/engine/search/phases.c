#include "lib/engine/search/search.h"

void ga_replace_parents(struct ga_device device, const struct ga_settings *settings) {
    int size = settings->population;
    device.backend->select(device.state, (struct ga_survival){0, size, size});
}

int64_t ga_start_plainly(struct ga_device device, const struct ga_settings *settings) {
    device.backend->spawn(device.state, 0);
    device.backend->score(device.state);
    ga_replace_parents(device, settings);
    return (int64_t)settings->population * settings->islands;
}
