#include "check.h"

static size_t image_size(quarry_format format, size_t width, size_t height) {
    size_t blocks = ((width + 3) / 4) * ((height + 3) / 4);
    switch (format) {
    case QUARRY_FORMAT_RGBA8: return 4 * width * height;
    case QUARRY_FORMAT_BC1: case QUARRY_FORMAT_BC4: return 8 * blocks;
    default: return CHECK(format > QUARRY_FORMAT_BC1), 16 * blocks;
    }
}

static uint32_t halved(uint32_t side, uint32_t mip) { return side >> mip ? side >> mip : 1; }

static size_t layer_size(const quarry_texture_spec *s, uint32_t mip) {
    return image_size(s->format, halved(s->width, mip), halved(s->height, mip));
}

static size_t mip_offset(const quarry_texture_spec *s, uint32_t mip) {
    return mip ? mip_offset(s, mip - 1) + s->layers * layer_size(s, mip - 1) : 0;
}

static memory_device *enter(void *user, bool in_batch) {
    memory_device *d = user;
    CHECK(d->in_batch == in_batch);
    if (d->meddle) d->meddle();
    return d;
}

static object *object_of(quarry_object o) { return (object *)(uintptr_t)o; }

static bool supports(void *user, const quarry_texture_spec *spec) {
    memory_device *d = user;
    if (d->meddle) d->meddle();
    return !d->lacks_blocks || spec->format < QUARRY_FORMAT_BC1;
}

static quarry_outcome begin(void *user) {
    memory_device *d = enter(user, false);
    d->in_batch = true, d->batch_bytes = 0;
    return QUARRY_DEVICE_OK;
}

static quarry_outcome end(void *user) {
    memory_device *d = enter(user, true);
    d->in_batch = false;
    if (d->batch_bytes > d->most_in_batch) d->most_in_batch = d->batch_bytes;
    return QUARRY_DEVICE_OK;
}

static quarry_outcome create(memory_device *d, object made, quarry_object *result) {
    if (d->creating != QUARRY_DEVICE_OK) return d->creating;
    made.data = calloc(made.size, 1), made.next = d->objects;
    *(d->objects = malloc(sizeof made)) = made;
    *result = (uintptr_t)d->objects;
    return QUARRY_DEVICE_OK;
}

static quarry_outcome fill(memory_device *d, object *o, size_t offset, quarry_bytes data) {
    CHECK(offset + data.size <= o->size);
    memcpy(o->data + offset, data.data, data.size);
    d->batch_bytes += data.size;
    return QUARRY_DEVICE_OK;
}

static quarry_outcome create_buffer(void *user, const quarry_buffer_spec *spec, quarry_object *buffer) {
    CHECK(spec->usage <= QUARRY_USAGE_STORAGE);
    return create(enter(user, true), (object){.size = spec->size}, buffer);
}

static quarry_outcome write_buffer(void *user, quarry_object buffer, uint64_t offset, quarry_bytes data) {
    return fill(enter(user, true), object_of(buffer), offset, data);
}

static quarry_outcome create_texture(void *user, const quarry_texture_spec *spec, quarry_object *texture) {
    return create(enter(user, true), (object){.spec = *spec, .revealed = spec->mips, .size = mip_offset(spec, spec->mips)}, texture);
}

static quarry_outcome write_texture(void *user, quarry_object texture, const quarry_region *r, quarry_bytes data) {
    const quarry_texture_spec *s = &object_of(texture)->spec;
    CHECK(r->width == halved(s->width, r->mip) && data.size == image_size(s->format, r->width, r->height));
    size_t offset = mip_offset(s, r->mip) + r->layer * layer_size(s, r->mip) + image_size(s->format, r->width, r->y);
    return fill(enter(user, true), object_of(texture), offset, data);
}

static quarry_outcome reveal(void *user, quarry_object texture, uint32_t mip) {
    enter(user, true);
    object_of(texture)->revealed = mip;
    return QUARRY_DEVICE_OK;
}

static void unlink_object(object **link) {
    object *o = *link;
    *link = o->next;
    free(o->data), free(o);
}

static void destroy(void *user, quarry_object o) {
    object **link = &enter(user, true)->objects;
    for (; *link != object_of(o); link = &(*link)->next) CHECK(*link);
    unlink_object(link);
}

void drop_objects(memory_device *device) {
    while (device->objects) unlink_object(&device->objects);
}

quarry_device callbacks_of(memory_device *device) {
    return (quarry_device){
        .user = device, .supports = supports, .begin = begin, .end = end, .reveal = reveal, .destroy = destroy,
        .create_buffer = create_buffer, .write_buffer = write_buffer, .create_texture = create_texture, .write_texture = write_texture,
    };
}
