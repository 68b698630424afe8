#include "lib/engine/run/seal.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "lib/engine/population/population.h"
#include "lib/io/output.h"
#include "lib/io/paths.h"

/* u32 version, u32 edited, then u32 glance and u32 digest for each shard, then a CRC-32. */
enum { FORMAT_VERSION = 1, LARGEST_SEAL = 1 << 20 };

static bool seal_path(char path[PATH_MAX], const struct ga_run *run, int generation,
                      struct ga_error *error) {
    char name[32];
    snprintf(name, sizeof name, GA_SEAL_FOLDER "/" GA_GENERATION_STEM, generation);
    return ga_path_join(path, run->directory, name, error);
}

bool ga_seal_read(struct ga_seal *seal, const struct ga_run *run, int generation,
                  struct ga_error *error) {
    int shards = run->settings.shards;
    *seal = (struct ga_seal){generation, .entries = calloc((size_t)shards, sizeof *seal->entries)};
    char path[PATH_MAX];
    if (!seal->entries)
        return GA_NO_MEMORY(error);
    if (!seal_path(path, run, generation, error))
        return false;
    struct ga_buffer bytes = {0};
    struct ga_error ignored;
    if (ga_read_file(path, LARGEST_SEAL, &bytes, &ignored) &&
        bytes.size == ga_row(shards, 8) + 12) {
        struct ga_fields in = {(const unsigned char *)bytes.data, bytes.size, false};
        uint32_t version = ga_get_u32(&in);
        bool edited = ga_get_u32(&in) != 0;
        for (int shard = 0; shard < shards; shard++) {
            seal->entries[shard].glance = ga_get_u32(&in);
            seal->entries[shard].digest = ga_get_u32(&in);
        }
        seal->exists = version == FORMAT_VERSION && ga_checksum_holds(&bytes);
        seal->edited = seal->exists && edited;
    }
    ga_buffer_free(&bytes);
    return true;
}

bool ga_seal_write(const struct ga_seal *seal, const struct ga_run *run, struct ga_error *error) {
    struct ga_buffer bytes = {0};
    ga_put_u32(&bytes, FORMAT_VERSION);
    ga_put_u32(&bytes, seal->edited);
    for (int shard = 0; shard < run->settings.shards; shard++) {
        ga_put_u32(&bytes, seal->entries[shard].glance);
        ga_put_u32(&bytes, seal->entries[shard].digest);
    }
    ga_put_checksum(&bytes);
    char path[PATH_MAX];
    bool ok = ga_path_join(path, run->directory, GA_SEAL_FOLDER, error) &&
              ga_make_directory(path, error) && seal_path(path, run, seal->generation, error) &&
              ga_update_file(path, &bytes, error);
    ga_buffer_free(&bytes);
    return ok;
}

bool ga_seal_remove(const struct ga_run *run, int generation, struct ga_error *error) {
    char path[PATH_MAX];
    return seal_path(path, run, generation, error) && ga_remove_file(path, error);
}

/* A gzip stream ends with the CRC of its last member. In our files that member is the checksum of
 * all the text, and after gzip or an editor it is the text itself. */
static uint32_t glance_at(const char *path) {
    struct {
        off_t size;
        unsigned char trailer[8];
    } end = {0};
    unsigned char magic[2] = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return 0;
    end.size = lseek(file, 0, SEEK_END);
    bool gzipped = pread(file, magic, 2, 0) == 2 && magic[0] == 0x1F && magic[1] == 0x8B &&
                   pread(file, end.trailer, 8, end.size - 8) == 8;
    close(file);
    return gzipped ? ga_crc32(0, &end, sizeof end) : 0;
}

bool ga_seal_update(struct ga_seal *seal, const struct ga_run *run, int shard, bool *edited,
                    struct ga_error *error) {
    struct ga_checkpoint checkpoint = {.generation = seal->generation, .shard = shard};
    struct ga_seal_entry *entry = &seal->entries[shard];
    char path[PATH_MAX];
    *edited = false;
    if (!ga_checkpoint_place(path, run->directory, checkpoint, error))
        return false;
    uint32_t glance = glance_at(path);
    if (seal->exists && glance != 0 && glance == entry->glance)
        return true;

    /* A new file is soon read by the next stage. But it must be sound before the only other is
     * pruned, and a changed one before work moves. */
    bool whole = seal->exists || run->settings.keep == 1;
    struct ga_population_reader reader;
    struct ga_population population;
    bool ok = ga_population_open(&reader, path, &population, error) &&
              (whole ? ga_population_read_rows : ga_population_skim_rows)(&reader, &run->problem,
                                                                          &population, error) &&
              ga_check_checkpoint(&population.header, path, checkpoint, run->problem.hash,
                                  &run->settings, error);
    if (ok) {
        *edited =
            seal->exists ? reader.checksum != entry->digest : ga_population_was_edited(&population);
        *entry = (struct ga_seal_entry){population.altered ? 0 : glance, reader.checksum};
        seal->edited = seal->edited || *edited;
    }
    ga_input_close(&reader.input);
    ga_population_free(&population);
    return ok || ga_is_gone(path); /* pruned meanwhile by the run that ga-status is watching */
}
