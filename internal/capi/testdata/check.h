/* What the parts of the test program share. It runs in a folder that holds level.pak,
 * extras.pak and patch.pak: see fixture_test.go. */
#ifndef CHECK_H
#define CHECK_H

#include <quarry.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void stop(const char *file, int line, const char *what);

#define CHECK(condition) ((condition) ? (void)0 : stop(__FILE__, __LINE__, #condition))

/* The call must give zero, and leave an error with the given code, whose text has the words. */
#define FAILS(call, code, words) \
    (quarry_clear_error(), CHECK(!(call) && quarry_last_error() == (code) && strstr(quarry_error_text(), words)))

#define COUNT(array) (sizeof(array) / sizeof *(array))

quarry_db open_with_paks(void);
quarry_bytes read_file(const char *path);
void pause_briefly(void);

/* Updates until nothing is left to load, or to upload. */
void settle(quarry_db db, bool with_device);

/* A device in memory, whose objects are pointers to these. */
typedef struct object {
    quarry_texture_spec spec; /* zero for a buffer */
    uint32_t revealed;
    size_t size;
    unsigned char *data;      /* each mip in turn, and in that each layer */
    struct object *next;
} object;

typedef struct memory_device {
    bool lacks_blocks;
    quarry_outcome creating;          /* what the creation of an object returns */
    void (*meddle)(void);             /* if set, every callback calls it */
    bool in_batch;
    size_t batch_bytes, most_in_batch;
    object *objects;
} memory_device;

quarry_device callbacks_of(memory_device *device);
void drop_objects(memory_device *device);

void transcribe(void), check_mounts(void), check_requests(void), check_scene(void), check_animation(void);
void check_device(void), check_arguments(void), check_handles(void), check_closed(void), check_fault(void);
void check_callbacks(void), check_threads(void), check_loans(void);

#endif
