// Streams the demo level to a device of its own, and raises the fence with a binding.
#include <quarry.h>

#include <cstring>
#include <iostream>
#include <map>
#include <stdexcept>
#include <string_view>
#include <vector>

template <class T> T must(T result) {
    if (!result) throw std::runtime_error(quarry_error_text());
    return result;
}

// Stands in for a renderer. It keeps buffers in memory, and only numbers its textures.
struct Renderer {
    std::map<quarry_object, std::vector<char>> objects;
    quarry_object last = 0;

    static quarry_outcome create(void *self, size_t size, quarry_object *object) noexcept {
        auto &r = *static_cast<Renderer *>(self);
        r.objects[*object = ++r.last].resize(size);
        return QUARRY_DEVICE_OK;
    }

    quarry_device device() {
        quarry_device d{};
        d.user = this;
        d.create_buffer = [](void *self, auto *spec, auto *buffer) { return create(self, spec->size, buffer); };
        d.create_texture = [](void *self, auto *, auto *texture) { return create(self, 0, texture); };
        d.write_buffer = [](void *self, quarry_object buffer, uint64_t offset, quarry_bytes data) -> quarry_outcome {
            std::memcpy(&static_cast<Renderer *>(self)->objects[buffer][offset], data.data, data.size);
            return QUARRY_DEVICE_OK;
        };
        d.write_texture = [](void *, quarry_object, auto *, quarry_bytes) -> quarry_outcome { return QUARRY_DEVICE_OK; };
        d.destroy = [](void *self, quarry_object object) { static_cast<Renderer *>(self)->objects.erase(object); };
        return d;
    }
};

struct Database : quarry_db {
    Database() : quarry_db(quarry_open(nullptr)) { must(id); }
    Database(const Database &) = delete;
    ~Database() { quarry_close(*this); }
};

int main(int argc, char **argv) try {
    Renderer renderer; // first, so that it outlives the database
    Database db;
    const quarry_device device = renderer.device();
    must(quarry_set_device(db, &device));
    must(quarry_mount(db, argc > 1 ? argv[1] : "bin/demo.pak"));
    const quarry_handles nodes = quarry_get_subtree(db, must(quarry_spawn(db, quarry_get_root(db), "level.glb")));

    std::vector<quarry_handle> posts;
    for (size_t i = 0; i < nodes.count; i++)
        if (std::string_view(quarry_get_name(db, nodes.items[i])).substr(0, 5) == "Fence") posts.push_back(nodes.items[i]);
    std::vector<quarry_transform> locals(posts.size());
    must(quarry_get_locals(db, posts.data(), locals.data(), posts.size()));
    const quarry_binding fence = quarry_create_binding(db, posts.data(), posts.size());
    for (quarry_transform &local : locals) local.position.y += 1;
    must(quarry_set_bound_locals(db, fence, locals.data(), locals.size()));

    const quarry_view view = quarry_create_view(db);
    const quarry_handle camera = quarry_find_node(db, quarry_get_root(db), "Camera");
    quarry_draw_list list{};
    for (quarry_stats stats{}; !stats.uploaded; must(quarry_get_stats(db, &stats))) { // each is a frame
        must(quarry_update(db, 0));
        quarry_viewpoint from{};
        must(quarry_get_view_projection(db, camera, 16.0f / 9, &from.view_projection));
        must(quarry_see(db, view, &from, &list));
    }

    size_t triangles = 0;
    for (size_t i = 0; i < list.count; i++) // each is an instanced call
        triangles += list.draws[i].index_count / 3 * list.batches[i].count;
    std::cout << posts.size() << " pieces of fence raised\n"
              << list.count << " draws of " << triangles << " triangles, from " << renderer.objects.size() << " objects\n";
} catch (const std::exception &e) {
    std::cerr << e.what() << '\n';
    return 1;
}
