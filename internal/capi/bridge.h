/* What the Go side needs of C, besides the public header. The static library cannot hide these
 * names from an engine's linker, which is why they have a prefix. */
#ifndef QUARRY_BRIDGE_H
#define QUARRY_BRIDGE_H

#include <stdlib.h>

#include "quarry.h"

/* Go has no const. With these, the prototypes that cgo derives from the exported functions are
 * those of quarry.h, and the C compiler holds the two to each other. */
typedef const char const_char;
typedef const char *const const_string;
typedef const void *const_pointer;
typedef const float const_float;
typedef const quarry_budget const_budget;
typedef const quarry_device const_device;
typedef const quarry_geometry const_geometry;
typedef const quarry_handle const_handle;
typedef const quarry_options const_options;
typedef const quarry_playback const_playback;
typedef const quarry_reader const_reader;
typedef const quarry_transform const_transform;
typedef const quarry_viewpoint const_viewpoint;

/* What the library keeps for each thread. */
typedef struct thread_state {
    quarry_error error;
    bool in_callback;
    char text[2048];
} thread_state;

/* The text of quarry_version. A leak checker would not see Go's pointer to one from malloc. */
extern char libquarry_version[256];

/* Does nothing. Before it does, cgo panics if the struct holds a pointer to Go's memory. */
static inline void libquarry_vet(const void *value) { (void)value; }

/* Go cannot call a function pointer, so these do. They take their arguments by value, or
 * else in C's memory, so that no callback sees an address of Go's. */
typedef struct created {
    quarry_object object;
    quarry_outcome outcome;
} created;

thread_state *libquarry_thread(void);
bool libquarry_read(const quarry_reader *r, uint64_t offset, void *data, size_t size);
void libquarry_close(const quarry_reader *r);
bool libquarry_supports(const quarry_device *d, quarry_texture_spec spec);
quarry_outcome libquarry_begin(const quarry_device *d);
quarry_outcome libquarry_end(const quarry_device *d);
created libquarry_create_buffer(const quarry_device *d, quarry_buffer_spec spec);
quarry_outcome libquarry_write_buffer(const quarry_device *d, quarry_object o, uint64_t offset, quarry_bytes data);
created libquarry_create_texture(const quarry_device *d, quarry_texture_spec spec);
quarry_outcome libquarry_write_texture(const quarry_device *d, quarry_object o, quarry_region r, quarry_bytes data);
quarry_outcome libquarry_reveal(const quarry_device *d, quarry_object o, uint32_t mip);
void libquarry_destroy(const quarry_device *d, quarry_object o);

#endif
