#include "lib/torsion/prep/entries.h"

#include <string.h>

#include "lib/base/text.h"
#include "lib/engine/job/job.h"

int ga_item_count(const struct ga_yaml *item) {
    if (!item)
        return 0;
    return item->kind == GA_YAML_LIST ? item->count : 1;
}

const struct ga_yaml *ga_item_at(const struct ga_yaml *item, int index) {
    return item->kind == GA_YAML_LIST ? &item->items[index] : item;
}

static bool check_key(const struct ga_yaml *item, const struct ga_entry_form *form,
                      struct ga_error *error) {
    if (ga_find_word(form->keys, item->key) >= 0)
        return true;
    ga_error_set(error, item->place, "unknown key '%.60s' in %s", item->key, form->list);
    if (!ga_error_add_guess(error, ga_nearest_word(form->keys, item->key))) {
        ga_error_add(error, "; an entry takes ");
        ga_error_add_choices(error, form->keys);
    }
    return false;
}

bool ga_check_entries(const struct ga_yaml *list, const struct ga_entry_form *form,
                      struct ga_error *error) {
    if (ga_item_count(list) == 0)
        return GA_FAIL_AT(error, list->place, "%s is empty; add an entry such as %s", form->list,
                          form->example);
    for (int i = 0; i < ga_item_count(list); i++) {
        const struct ga_yaml *entry = ga_item_at(list, i);
        if (entry->kind != GA_YAML_MAP) {
            ga_error_set(error, entry->place, "each entry of %s must be a map such as %s",
                         form->list, form->example);
            return ga_fail_on_value(entry, error);
        }
        for (int k = 0; k < entry->count; k++)
            if (!check_key(&entry->items[k], form, error))
                return false;
    }
    return true;
}

bool ga_read_flag_value(const struct ga_yaml *item, bool *value, struct ga_error *error) {
    if (!item || ga_parse_flag(item, value))
        return true;
    ga_error_set(error, item->place, "%s must be true or false", item->key);
    return ga_fail_on_choice(item, (const char *[]){"true", "false", NULL}, error);
}

bool ga_read_text_value(const struct ga_yaml *item, const char **text, struct ga_error *error) {
    if (!item)
        return true;
    if (item->kind == GA_YAML_SCALAR && *item->text) {
        *text = item->text;
        return true;
    }
    ga_error_set(error, item->place, "%s must be a name", item->key ? item->key : "each item");
    return ga_fail_on_value(item, error);
}
