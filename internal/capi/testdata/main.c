#define _POSIX_C_SOURCE 200809L
#include <time.h>

#include "check.h"

void stop(const char *file, int line, const char *what) {
    fprintf(stderr, "%s:%d: not true: %s\nthe last error: %u, %s\n", file, line, what, quarry_last_error(), quarry_error_text());
    exit(1);
}

quarry_db open_with_paks(void) {
    quarry_options options = {.workers = 2, .no_pinning = true};
    quarry_db db = quarry_open(&options);
    CHECK(db.id && quarry_mount(db, "level.pak") && quarry_mount(db, "extras.pak"));
    return db;
}

quarry_bytes read_file(const char *path) {
    FILE *f = fopen(path, "rb");
    CHECK(f && fseek(f, 0, SEEK_END) == 0);
    size_t size = (size_t)ftell(f);
    void *data = malloc(size);
    rewind(f);
    CHECK(fread(data, 1, size, f) == size && fclose(f) == 0);
    return (quarry_bytes){data, size};
}

void pause_briefly(void) { nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL); }

void settle(quarry_db db, bool with_device) {
    for (quarry_stats before, after;; pause_briefly()) {
        CHECK(quarry_get_stats(db, &before) && quarry_update(db, 0) && quarry_get_stats(db, &after));
        if (before.pending_loads == 0 && after.pending_loads == 0 && after.uploaded == with_device) return;
    }
}

int main(int argc, char **argv) {
    static const struct { const char *name; void (*run)(void); } parts[] = {
        {"transcript", transcribe},     {"mounts", check_mounts},       {"requests", check_requests},
        {"scene", check_scene},         {"animation", check_animation}, {"device", check_device},
        {"arguments", check_arguments}, {"handles", check_handles},     {"closed", check_closed},
        {"fault", check_fault},         {"callbacks", check_callbacks}, {"threads", check_threads},
        {"loans", check_loans},
    };
    for (size_t i = 0; i < COUNT(parts); i++) {
        if (argc == 1) {
            puts(parts[i].name);
        } else if (strcmp(argv[1], parts[i].name) == 0) {
            parts[i].run();
            return 0;
        }
    }
    return argc != 1;
}
