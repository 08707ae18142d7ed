#include "bridge.h"

char libquarry_version[256];

#ifdef _WIN32
thread_state *libquarry_thread(void) {
    static _Thread_local thread_state thread;
    return &thread;
}
#else
#include <pthread.h>

/* Go's runtime puts all of a library's _Thread_local variables in the few hundred bytes that
 * the loader keeps spare, so one of this size would make dlopen fail. */
static pthread_key_t thread_key;

static void make_thread_key(void) {
    if (pthread_key_create(&thread_key, free) != 0) abort();
}

thread_state *libquarry_thread(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_thread_key);
    thread_state *thread = pthread_getspecific(thread_key);
    if (!thread && (!(thread = calloc(1, sizeof *thread)) || pthread_setspecific(thread_key, thread) != 0)) abort();
    return thread;
}
#endif

/* Runs a statement that calls the engine, with the thread marked as being in a callback. */
#define CALL_BACK(...)                             \
    do {                                           \
        thread_state *thread = libquarry_thread(); \
        thread->in_callback = true;                \
        __VA_ARGS__;                               \
        thread->in_callback = false;               \
    } while (0)

bool libquarry_read(const quarry_reader *r, uint64_t offset, void *data, size_t size) {
    bool ok;
    CALL_BACK(ok = r->read(r->user, offset, data, size));
    return ok;
}

void libquarry_close(const quarry_reader *r) {
    if (r->close) CALL_BACK(r->close(r->user));
}

bool libquarry_supports(const quarry_device *d, quarry_texture_spec spec) {
    bool supported = true;
    if (d->supports) CALL_BACK(supported = d->supports(d->user, &spec));
    return supported;
}

quarry_outcome libquarry_begin(const quarry_device *d) {
    quarry_outcome outcome = QUARRY_DEVICE_OK;
    if (d->begin) CALL_BACK(outcome = d->begin(d->user));
    return outcome;
}

quarry_outcome libquarry_end(const quarry_device *d) {
    quarry_outcome outcome = QUARRY_DEVICE_OK;
    if (d->end) CALL_BACK(outcome = d->end(d->user));
    return outcome;
}

created libquarry_create_buffer(const quarry_device *d, quarry_buffer_spec spec) {
    created c = {0};
    CALL_BACK(c.outcome = d->create_buffer(d->user, &spec, &c.object));
    return c;
}

quarry_outcome libquarry_write_buffer(const quarry_device *d, quarry_object o, uint64_t offset, quarry_bytes data) {
    quarry_outcome outcome;
    CALL_BACK(outcome = d->write_buffer(d->user, o, offset, data));
    return outcome;
}

created libquarry_create_texture(const quarry_device *d, quarry_texture_spec spec) {
    created c = {0};
    CALL_BACK(c.outcome = d->create_texture(d->user, &spec, &c.object));
    return c;
}

quarry_outcome libquarry_write_texture(const quarry_device *d, quarry_object o, quarry_region r, quarry_bytes data) {
    quarry_outcome outcome;
    CALL_BACK(outcome = d->write_texture(d->user, o, &r, data));
    return outcome;
}

quarry_outcome libquarry_reveal(const quarry_device *d, quarry_object o, uint32_t mip) {
    quarry_outcome outcome = QUARRY_DEVICE_OK;
    if (d->reveal) CALL_BACK(outcome = d->reveal(d->user, o, mip));
    return outcome;
}

void libquarry_destroy(const quarry_device *d, quarry_object o) { CALL_BACK(d->destroy(d->user, o)); }
