#include "bridge.h"

char bridge_version[256];

static _Thread_local thread_state thread;

thread_state *bridge_thread(void) { return &thread; }

/* Runs a statement that calls the engine, with the thread marked as being in a callback. */
#define CALL_BACK(...)              \
    do {                            \
        thread.in_callback = true;  \
        __VA_ARGS__;                \
        thread.in_callback = false; \
    } while (0)

bool bridge_read(const quarry_reader *r, uint64_t offset, void *data, size_t size) {
    bool ok;
    CALL_BACK(ok = r->read(r->user, offset, data, size));
    return ok;
}

void bridge_close(const quarry_reader *r) {
    if (r->close) CALL_BACK(r->close(r->user));
}

bool bridge_supports(const quarry_device *d, quarry_texture_spec spec) {
    bool supported = true;
    if (d->supports) CALL_BACK(supported = d->supports(d->user, &spec));
    return supported;
}

quarry_outcome bridge_begin(const quarry_device *d) {
    quarry_outcome outcome = QUARRY_DEVICE_OK;
    if (d->begin) CALL_BACK(outcome = d->begin(d->user));
    return outcome;
}

quarry_outcome bridge_end(const quarry_device *d) {
    quarry_outcome outcome = QUARRY_DEVICE_OK;
    if (d->end) CALL_BACK(outcome = d->end(d->user));
    return outcome;
}

created bridge_create_buffer(const quarry_device *d, quarry_buffer_spec spec) {
    created c = {0};
    CALL_BACK(c.outcome = d->create_buffer(d->user, &spec, &c.object));
    return c;
}

quarry_outcome bridge_write_buffer(const quarry_device *d, quarry_object o, uint64_t offset, quarry_bytes data) {
    quarry_outcome outcome;
    CALL_BACK(outcome = d->write_buffer(d->user, o, offset, data));
    return outcome;
}

created bridge_create_texture(const quarry_device *d, quarry_texture_spec spec) {
    created c = {0};
    CALL_BACK(c.outcome = d->create_texture(d->user, &spec, &c.object));
    return c;
}

quarry_outcome bridge_write_texture(const quarry_device *d, quarry_object o, quarry_region r, quarry_bytes data) {
    quarry_outcome outcome;
    CALL_BACK(outcome = d->write_texture(d->user, o, &r, data));
    return outcome;
}

quarry_outcome bridge_reveal(const quarry_device *d, quarry_object o, uint32_t mip) {
    quarry_outcome outcome = QUARRY_DEVICE_OK;
    if (d->reveal) CALL_BACK(outcome = d->reveal(d->user, o, mip));
    return outcome;
}

void bridge_destroy(const quarry_device *d, quarry_object o) { CALL_BACK(d->destroy(d->user, o)); }
