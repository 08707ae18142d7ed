/* What the header promises to a program that uses it well. */
#include "check.h"

#ifdef __GLIBC__
#include <malloc.h>
static size_t allocated(void) { return mallinfo2().uordblks + mallinfo2().hblkhd; }
#else
static size_t allocated(void) { return 0; }
#endif

static bool holds(quarry_db db, quarry_handle data, const char *text) {
    const quarry_data *record = quarry_get_record(db, data, QUARRY_TYPE_DATA);
    quarry_bytes bytes = quarry_get_part(db, data, record->bytes);
    return bytes.data && bytes.size == strlen(text) && memcmp(bytes.data, text, bytes.size) == 0;
}

static bool happened(quarry_db db, quarry_event_kind kind, quarry_handle asset) {
    quarry_events events = quarry_get_events(db);
    for (size_t i = 0; i < events.count; i++)
        if (events.items[i].kind == kind && events.items[i].asset == asset) return true;
    return CHECK(events.items), false;
}

static void await(quarry_db db, quarry_event_kind kind, quarry_handle asset) {
    while (CHECK(quarry_update(db, 0)), !happened(db, kind, asset)) pause_briefly();
}

static struct { quarry_bytes pak; bool failing; int closes; } file;

static bool read_pak(void *user, uint64_t offset, void *data, size_t size) {
    CHECK(user == (void *)1 && file.closes == 0 && offset + size <= file.pak.size);
    return !file.failing && memcpy(data, (const char *)file.pak.data + offset, size);
}

static void close_pak(void *user) { CHECK(user == (void *)1), file.closes++; }

void check_mounts(void) {
    CHECK(quarry_api_version() == QUARRY_API_VERSION && strstr(quarry_version(), "pak format"));
    file.pak = read_file("extras.pak");
    quarry_reader reader = {.user = (void *)1, .size = file.pak.size, .read = read_pak, .close = close_pak};
    for (int way = 0; way < 4; way++) {
        quarry_db db = quarry_open(&(quarry_options){.no_mapping = way == 1});
        CHECK(way < 2 ? quarry_mount(db, "extras.pak")
              : way == 2 ? quarry_mount_memory(db, "extras.pak", file.pak.data, file.pak.size)
                         : quarry_mount_reader(db, "extras.pak", &reader));
        quarry_handle motto = quarry_load(db, "MOTTO.txt"), rig = quarry_load(db, "rig#mesh/Body");
        CHECK(holds(db, motto, "measure twice") && holds(db, quarry_load(db, "empty.txt"), ""));
        CHECK(quarry_get_tables(db, rig).size > 0 && quarry_get_part(db, motto, 1).data == quarry_get_part(db, motto, 1).data);
        CHECK(quarry_get_part(db, quarry_load(db, "big.bin"), 1).size == 3 << 20);

        CHECK(quarry_mount(db, "patch.pak"));
        await(db, QUARRY_EVENT_RELOADED, motto);
        quarry_info info;
        CHECK(holds(db, motto, "cut once") && quarry_get_info(db, motto, &info) && info.revision > 0 && info.references == 1);
        CHECK(quarry_unmount(db, "patch.pak"));
        await(db, QUARRY_EVENT_RELOADED, motto);
        CHECK(holds(db, motto, "measure twice"));
        FAILS(quarry_unmount(db, "patch.pak"), QUARRY_OTHER_ERROR, "patch.pak is not mounted");
        CHECK(file.closes == 0 && quarry_close(db) && file.closes == (way == 3));
    }

    quarry_db db = quarry_open(NULL);
    FAILS(quarry_mount(db, "nowhere.pak"), QUARRY_NOT_FOUND, "nowhere.pak");
    FAILS(quarry_mount_memory(db, "half", file.pak.data, file.pak.size / 2), QUARRY_OTHER_ERROR, "half: ");
    FAILS(quarry_mount_memory(db, "nothing", NULL, 0), QUARRY_OTHER_ERROR, "nothing: ");
    file.closes = 0, file.failing = true;
    FAILS(quarry_mount_reader(db, "mine", &reader), QUARRY_OTHER_ERROR, "callback failed");
    file.failing = false;
    CHECK(quarry_mount_reader(db, "mine", &reader));
    file.failing = true;
    FAILS(quarry_load(db, "motto.txt"), QUARRY_OTHER_ERROR, "callback failed");

    const char *name = "motto.txt";
    CHECK(quarry_update(db, 0));
    quarry_request request = quarry_begin_request(db, &name, 1, QUARRY_PRIORITY_NORMAL);
    quarry_progress progress;
    quarry_info info;
    await(db, QUARRY_EVENT_FAILED, quarry_find(db, name));
    CHECK(quarry_get_progress(db, request, &progress) && progress.done && progress.failed);
    FAILS(quarry_wait(db, request), QUARRY_OTHER_ERROR, "motto.txt");
    CHECK(quarry_get_state(db, quarry_find(db, name)) == QUARRY_STATE_FAILED);
    CHECK(quarry_get_info(db, quarry_find(db, name), &info) && strstr(info.error, "callback failed") && !strcmp(info.pak, "mine"));
    CHECK(quarry_close(db) && file.closes == 1);
    free((void *)file.pak.data);
}

void check_requests(void) {
    quarry_db db = open_with_paks();
    quarry_handle big = quarry_find(db, "big.bin");
    CHECK(quarry_get_state(db, big) == QUARRY_STATE_NOT_LOADED && quarry_get_record(db, big, QUARRY_TYPE_DATA));
    FAILS(quarry_get_part(db, big, 1).data, QUARRY_NOT_READY, "big.bin is not loaded");

    const char *names[] = {"big.bin", "motto.txt", "nowhere.txt"};
    FAILS(quarry_begin_request(db, names, 3, 0).id, QUARRY_NOT_FOUND, "nowhere.txt");
    quarry_request request = quarry_begin_request(db, names, 2, 256);
    quarry_progress p;
    CHECK(quarry_get_state(db, big) == QUARRY_STATE_LOADING && quarry_get_progress(db, request, &p) && !p.done);
    CHECK(quarry_wait(db, request) && quarry_get_progress(db, request, &p) && quarry_get_state(db, big) == QUARRY_STATE_READY);
    CHECK(p.done && !p.failed && p.assets == 2 && p.total_assets == 2 && p.bytes == (3 << 20) + 13 && p.total_bytes == p.bytes);
    FAILS(quarry_get_part(db, big, 2).data, QUARRY_BAD_ARGUMENT, "no part 2");
    FAILS(quarry_get_part(db, big, 0).data, QUARRY_BAD_ARGUMENT, "no part 0");

    quarry_stats stats;
    CHECK(quarry_set_budget(db, &(quarry_budget){.cpu_memory = 1 << 20}) && quarry_update(db, 0));
    CHECK(happened(db, QUARRY_EVENT_LOADED, big) && happened(db, QUARRY_EVENT_OVER_BUDGET, 0));
    CHECK(quarry_end_request(db, request) && quarry_update(db, 0) && happened(db, QUARRY_EVENT_EVICTED, big));
    CHECK(quarry_get_stats(db, &stats) && stats.cpu_bytes < 1 << 20 && stats.peak_cpu_bytes >= 3 << 20 && stats.evictions >= 1);
    CHECK(stats.bytes_read == p.bytes && quarry_get_state(db, big) == QUARRY_STATE_EVICTED);
    FAILS(quarry_end_request(db, request), QUARRY_STALE, "request");

    CHECK(quarry_set_budget(db, NULL) && quarry_acquire(db, big));
    await(db, QUARRY_EVENT_LOADED, big);
    CHECK(quarry_release(db, big) && quarry_update(db, 0) && quarry_get_state(db, big) == QUARRY_STATE_READY);
    FAILS(quarry_release(db, big), QUARRY_STALE, "reference");
    CHECK(quarry_collect(db) && quarry_update(db, 0) && quarry_get_state(db, big) == QUARRY_STATE_EVICTED);

    quarry_handles none = quarry_list(db, "no/such/folder", 0), strange = quarry_list(db, "", QUARRY_TYPE_UNKNOWN);
    CHECK(none.items && none.count == 0 && quarry_list(db, "", QUARRY_TYPE_DATA).count == 3);
    CHECK(strange.count == 1 && quarry_load(db, "strange.thing") == strange.items[0] && quarry_get_part(db, strange.items[0], 1).size == 3);
    CHECK(quarry_close(db));
}

static quarry_vec3 place_of(quarry_db db, quarry_handle node) {
    quarry_affine world;
    CHECK(quarry_get_worlds(db, &node, &world, 1));
    return (quarry_vec3){world.m[0][3], world.m[1][3], world.m[2][3]};
}

static const quarry_vec3 corners[] = {{0, 0, 0}, {1, 0, 0}, {0, 2, 0}};
static const uint32_t triangle[] = {0, 1, 2};

static void check_properties(quarry_db db, quarry_handle guard) {
    quarry_property p;
    memset(&p, 0xC0, sizeof p);
    CHECK(quarry_get_property(db, guard, "health", &p) && p.kind == QUARRY_PROPERTY_INTEGER && p.integer == 40 && p.number == 40 && !p.text);
    CHECK(quarry_get_property(db, guard, "pace", &p) && p.kind == QUARRY_PROPERTY_NUMBER && p.number == 1.5);
    CHECK(quarry_get_property(db, guard, "awake", &p) && p.kind == QUARRY_PROPERTY_BOOL && p.integer == 1);
    CHECK(quarry_get_property(db, guard, "called", &p) && p.kind == QUARRY_PROPERTY_TEXT && !strcmp(p.text, "Zo\xC3\xAB") && p.count == 4);
    CHECK(quarry_get_property(db, guard, "post", &p) && p.kind == QUARRY_PROPERTY_NUMBERS && p.count == 2 && p.numbers[1] == 8);
    CHECK(quarry_get_property(db, quarry_find(db, "motto.txt"), "author", &p) && !strcmp(p.text, "unknown"));
    FAILS(quarry_get_property(db, guard, "mana", &p), QUARRY_NOT_FOUND, "mana");
}

static void check_bindings(quarry_db db) {
    enum { N = 100 };
    quarry_handle nodes[N], parent = quarry_get_root(db);
    quarry_transform locals[N];
    for (int i = 0; i < N; i++) {
        locals[i] = (quarry_transform)QUARRY_IDENTITY, locals[i].position.x = (float)i;
        nodes[i] = quarry_create_node(db, parent, NULL, NULL);
    }
    CHECK(quarry_update(db, 0));
    quarry_binding binding = quarry_create_binding(db, nodes, N);
    CHECK(quarry_destroy_node(db, nodes[7]) && quarry_set_bound_locals(db, binding, locals, N) && quarry_update(db, 0));
    CHECK(quarry_get_moved(db).count == N - 1 && place_of(db, nodes[99]).x == 99);
    FAILS(quarry_set_bound_locals(db, binding, locals, N - 1), QUARRY_BAD_ARGUMENT, "99 locals for a binding of 100");
    CHECK(quarry_destroy_binding(db, binding));
    FAILS(quarry_set_bound_locals(db, binding, locals, N), QUARRY_STALE, "binding");

    locals[99].position.x = -1;
    FAILS(quarry_set_locals(db, nodes, locals, N), QUARRY_STALE, "nodes[7]");
    memset(locals, 0xC0, sizeof locals);
    FAILS(quarry_get_locals(db, nodes, locals, N), QUARRY_STALE, "nodes[7]");
    CHECK(locals[99].position.x == -1 && locals[7].scale.z == 0);
}

void check_scene(void) {
    quarry_db db = open_with_paks();
    quarry_handle root = quarry_get_root(db);
    quarry_transform at = QUARRY_IDENTITY;
    at.position.x = 5;
    quarry_handle a = quarry_create_node(db, root, "a", &at), b = quarry_create_node(db, a, NULL, &at);
    CHECK(place_of(db, b).x == 10 && !*quarry_get_name(db, b) && quarry_set_name(db, b, "b") && quarry_find_node(db, root, "a/b") == b);
    FAILS(quarry_reparent(db, a, b, false), QUARRY_REFUSED, "which it contains");
    CHECK(quarry_reparent(db, b, root, true) && place_of(db, b).x == 10 && quarry_reparent(db, b, a, false) && place_of(db, b).x == 15);
    FAILS(quarry_find_node(db, root, "c"), QUARRY_NOT_FOUND, "no node \"c\"");
    quarry_clear_error();
    CHECK(!quarry_get_parent(db, root) && quarry_last_error() == QUARRY_NO_ERROR && !*quarry_error_text());

    quarry_handle red = quarry_create_from_text(db, "red.material", "(material (base-color 1 0 0))");
    quarry_handle blue = quarry_create_from_text(db, "blue.material", "(material (base-color 0 0 1))");
    FAILS(quarry_create_from_text(db, "bad.material", "(material (shine 1))"), QUARRY_OTHER_ERROR, "bad.material:1:");
    quarry_geometry geometry = {.positions = corners, .normals = corners, .uvs = &corners[0].x, .indices = triangle, .vertex_count = 3, .index_count = 3, .material = red};
    quarry_handle mesh = quarry_create_mesh(db, "sail", &geometry);
    const quarry_mesh *record = quarry_get_record(db, mesh, QUARRY_TYPE_MESH);
    CHECK(record && record->stride == 32 && record->bounds.max.y == 2 && quarry_find(db, "sail") == mesh && quarry_get_dependency(db, mesh, 1) == red);
    const quarry_mesh_level *level = QUARRY_ITEMS(quarry_mesh_level, quarry_get_tables(db, mesh), record->levels);
    CHECK(((const float *)quarry_get_part(db, mesh, level->vertices).data)[2 * 8 + 1] == 2);
    CHECK(!quarry_items(quarry_get_tables(db, mesh), record->levels, 1 << 20) && !quarry_items(quarry_get_tables(db, 0), record->morphs, 1));
    geometry.vertex_count = 2;
    FAILS(quarry_create_mesh(db, NULL, &geometry), QUARRY_OTHER_ERROR, "ind");

    quarry_handle instance = quarry_attach(db, b, mesh);
    const quarry_mesh_instance *use = quarry_get_record(db, instance, QUARRY_TYPE_MESH_INSTANCE);
    CHECK(use->self == instance && use->node == b && use->mesh == mesh && !use->skin && quarry_get_uses(db, QUARRY_TYPE_MESH).items[0].child == instance);
    FAILS(quarry_attach(db, b, red), QUARRY_REFUSED, "Material");
    quarry_view view = quarry_create_view(db);
    quarry_draw_list list;
    CHECK(quarry_set_material(db, instance, NULL, blue) && quarry_update(db, 0) && quarry_cull(db, view, NULL, &list));
    CHECK(list.count == 1 && list.batches->material == blue && list.instances[0] == instance && list.worlds->m[0][3] == 15 && !list.draws);
    CHECK(quarry_set_hidden(db, a, true) && quarry_cull(db, view, NULL, &list) && list.count == 0 && list.batches && list.worlds);
    CHECK(quarry_detach(db, b, instance) && quarry_release(db, mesh) && quarry_update(db, 0));
    FAILS(quarry_get_type(db, mesh), QUARRY_STALE, "stale");
    CHECK(quarry_destroy_view(db, view));
    FAILS(quarry_cull(db, view, NULL, &list), QUARRY_STALE, "view");

    quarry_handle yard = quarry_spawn(db, a, "yard.scene");
    quarry_handles enemies = quarry_get_tagged(db, "enemy");
    CHECK(enemies.count == 1 && quarry_get_parent(db, enemies.items[0]) == yard);
    check_properties(db, enemies.items[0]);
    const quarry_light *light = quarry_get_record(db, quarry_get_uses(db, QUARRY_TYPE_LIGHT).items[0].child, QUARRY_TYPE_LIGHT);
    const quarry_collider *box = quarry_get_record(db, quarry_get_uses(db, QUARRY_TYPE_COLLIDER).items[0].child, QUARRY_TYPE_COLLIDER);
    CHECK(light->kind == QUARRY_LIGHT_SPOT && light->intensity == 40 && box->shape == QUARRY_SHAPE_BOX && box->extent.z == 3);
    quarry_stats stats;
    CHECK(quarry_destroy_node(db, a) && quarry_get_stats(db, &stats) && stats.nodes == 0);
    check_bindings(db);
    CHECK(quarry_close(db));
}

/* The rig's clips last two seconds. Lean takes its tip from x = 0 to 4, and Duck from y = 1 to 0. */
void check_animation(void) {
    quarry_db db = open_with_paks();
    quarry_handle graph = quarry_load(db, "moves.animgraph"), rig = quarry_spawn(db, quarry_get_root(db), "rig");
    quarry_handle tip = quarry_find_node(db, rig, "tip"), body = quarry_get_uses(db, QUARRY_TYPE_MESH).items[0].child;
    quarry_playing now;
    CHECK(quarry_load(db, "rig") && quarry_get_playing(db, rig, &now) && now.done && !*now.clip);
    FAILS(quarry_play(db, rig, "Leap", NULL), QUARRY_NOT_FOUND, "Leap");

    CHECK(quarry_play(db, rig, "Lean", NULL) && quarry_update(db, 2.5f) && place_of(db, tip).x == 1);
    CHECK(quarry_get_playing(db, tip, &now) && !strcmp(now.clip, "Lean") && now.time == 0.5f && now.duration == 2 && !now.done);
    quarry_affine joints[3];
    memset(joints, 0, sizeof joints);
    CHECK(quarry_get_joint_matrices(db, body, NULL, 0) == 2 && quarry_get_joint_matrices(db, body, joints, 1) == 2);
    CHECK(joints[0].m[0][0] == 1 && joints[1].m[0][0] == 0);
    CHECK(quarry_get_joint_matrices(db, body, joints, 3) == 2 && joints[1].m[0][3] == 1 && joints[2].m[0][0] == 0);

    CHECK(quarry_play(db, rig, "Lean", &(quarry_playback){.once = true, .speed = 2}) && quarry_update(db, 5));
    CHECK(place_of(db, tip).x == 4 && quarry_get_playing(db, rig, &now) && now.done);
    CHECK(quarry_play(db, rig, "Lean", &(quarry_playback){.once = true, .speed = -1}) && quarry_update(db, 0.5f) && place_of(db, tip).x == 3);
    for (int frame = 0; frame < 2; frame++)
        CHECK(quarry_play(db, rig, "Duck", &(quarry_playback){.fade = 0.25f, .speed = -1}) && quarry_update(db, 0.5f));
    CHECK(place_of(db, tip).x == 0 && place_of(db, tip).y == 0.5f);
    CHECK(quarry_blend(db, rig, "Lean", 1) && quarry_update(db, 0.5f) && place_of(db, tip).x == 0.5f);
    CHECK(quarry_stop(db, rig) && quarry_update(db, 1) && place_of(db, tip).x == 0.5f);

    CHECK(quarry_run_graph(db, rig, graph) && quarry_get_playing(db, rig, &now) && !strcmp(now.state, "Lean"));
    CHECK(quarry_set_parameter(db, rig, "duck", 1) && quarry_update(db, 0.1f) && quarry_get_playing(db, rig, &now) && !strcmp(now.state, "Duck"));

    float weights[2] = {0.75f, 9};
    CHECK(quarry_set_morph_weights(db, body, weights, 2));
    weights[0] = 0;
    CHECK(quarry_get_morph_weights(db, body, weights, 2) == 1 && weights[0] == 0.75f && weights[1] == 9);
    CHECK(quarry_close(db));
}

void check_device(void) {
    quarry_db db = open_with_paks();
    memory_device first = {0}, second = {0};
    quarry_device callbacks = callbacks_of(&first);
    quarry_viewpoint from = {.view_projection = {{0.1f, 0, 0, 0, 0, 0.1f, 0, 0, 0, 0, 0.1f, 0, 0, 0, 0, 1}}};
    quarry_view view = quarry_create_view(db);
    quarry_draw_list list;
    FAILS(quarry_see(db, view, &from, &list), QUARRY_BAD_ARGUMENT, "quarry_set_device");
    CHECK(quarry_set_budget(db, &(quarry_budget){.upload_bytes = 32 << 10, .textures = QUARRY_QUALITY_MEDIUM}) && quarry_set_device(db, &callbacks));
    FAILS(quarry_see(db, view, &(quarry_viewpoint){0}, &list), QUARRY_BAD_ARGUMENT, "is zero");

    quarry_handle mesh = quarry_find(db, "rig#mesh/Body"), texture = quarry_list(db, "", QUARRY_TYPE_TEXTURE).items[0];
    const quarry_texture *record = quarry_get_record(db, texture, QUARRY_TYPE_TEXTURE);
    quarry_handle rig = quarry_spawn(db, quarry_get_root(db), "rig");
    quarry_gpu_texture t;
    settle(db, true);
    CHECK(quarry_get_gpu_texture(db, texture, &t) && t.showing == QUARRY_SHOWING_LOADING && t.object);
    CHECK(quarry_load(db, "level.glb"));
    settle(db, true);
    CHECK(quarry_get_gpu_texture(db, texture, &t) && t.showing == QUARRY_SHOWING_ASSET && t.spec.width == record->width / 2);
    CHECK(first.most_in_batch > 0 && first.most_in_batch <= 32 << 10);

    quarry_stats stats;
    size_t bytes = 0;
    for (object *o = first.objects; o; o = o->next) bytes += o->size;
    CHECK(quarry_see(db, view, &from, &list) && list.count == 1 && quarry_report_frame(db, 0.01f));
    CHECK(quarry_get_stats(db, &stats) && stats.gpu_bytes == bytes && stats.triangles == 1);
    CHECK(quarry_set_budget(db, &(quarry_budget){.gpu_memory = bytes / 2}));
    await(db, QUARRY_EVENT_DETAIL_LOWERED, 0);
    CHECK(quarry_get_stats(db, &stats) && stats.pressure > 1 && quarry_set_budget(db, NULL));
    settle(db, true);

    FAILS(quarry_get_part(db, mesh, 1).data, QUARRY_NOT_READY, "quarry_keep_parts");
    CHECK(quarry_keep_parts(db, mesh, true));
    while (CHECK(quarry_update(db, 0)), !quarry_get_part(db, mesh, 1).data) pause_briefly();

    first.creating = QUARRY_DEVICE_OUT_OF_MEMORY;
    quarry_geometry geometry = {.positions = corners, .indices = triangle, .vertex_count = 3, .index_count = 3};
    quarry_handle sail = quarry_create_mesh(db, NULL, &geometry);
    quarry_info info;
    CHECK(quarry_destroy_node(db, rig) && quarry_attach(db, quarry_create_node(db, quarry_get_root(db), NULL, NULL), sail));
    await(db, QUARRY_EVENT_FAILED, sail);
    CHECK(quarry_get_info(db, sail, &info) && strstr(info.error, "out of memory"));
    CHECK(quarry_see(db, view, &from, &list) && list.count == 1 && list.draws->showing == QUARRY_SHOWING_FAILURE && list.draws->index_count == 24);

    first.creating = QUARRY_DEVICE_LOST;
    CHECK(quarry_create_mesh(db, NULL, &geometry));
    await(db, QUARRY_EVENT_DEVICE_LOST, 0);
    drop_objects(&first);
    CHECK(quarry_get_gpu_texture(db, texture, &t) && t.showing == QUARRY_SHOWING_NOTHING && !t.object);
    callbacks = callbacks_of(&second);
    callbacks.supports = NULL, callbacks.reveal = NULL, callbacks.begin = callbacks.end = NULL, second.in_batch = true;
    CHECK(quarry_set_device(db, &callbacks));
    settle(db, true);
    CHECK(quarry_see(db, view, &from, &list) && list.draws->showing == QUARRY_SHOWING_ASSET);
    CHECK(!memcmp(((object *)(uintptr_t)list.draws->vertices)->data, corners, sizeof corners));
    CHECK(quarry_close(db) && !first.objects && !second.objects);
}

/* What is borrowed outlives the edits, the loads and the collections that come before the update. */
void check_loans(void) {
    quarry_db db = open_with_paks();
    quarry_handle root = quarry_get_root(db), node = quarry_create_node(db, root, "first", NULL), mesh = quarry_load(db, "rig#mesh/Body");
    for (int frame = 0; frame < 4; frame++) CHECK(quarry_get_name(db, node) && quarry_update(db, 0));
    const char *name = quarry_get_name(db, node);
    quarry_handles children = quarry_get_children(db, root);
    quarry_bytes tables = quarry_get_tables(db, mesh), part = quarry_get_part(db, mesh, 1);
    void *tables_were = memcpy(malloc(tables.size), tables.data, tables.size), *part_was = memcpy(malloc(part.size), part.data, part.size);
    CHECK(quarry_get_name(db, node) == name && quarry_get_tables(db, mesh).data == tables.data);
    quarry_handle instance = quarry_attach(db, node, mesh);
    const quarry_mesh_instance *use = quarry_get_record(db, instance, QUARRY_TYPE_MESH_INSTANCE);

    CHECK(quarry_destroy_node(db, node) && quarry_release(db, mesh) && quarry_collect(db) && quarry_unmount(db, "extras.pak"));
    for (int i = 0; i < 10; i++) CHECK(quarry_get_subtree(db, quarry_spawn(db, root, "level.glb")).count > 1000);
    CHECK(!strcmp(name, "first") && children.count == 1 && children.items[0] == node);
    CHECK(!memcmp(tables.data, tables_were, tables.size) && !memcmp(part.data, part_was, part.size));
    CHECK(use->self == instance && use->node == node && use->mesh == mesh);
    free(tables_were), free(part_was);

    /* And then it is freed. Each of these lists takes 140 KB, and each view a megabyte. */
    size_t before = allocated();
    quarry_draw_list list;
    for (int frame = 0; frame < 30; frame++) {
        quarry_view view = quarry_create_view(db);
        CHECK(quarry_create_node(db, root, NULL, NULL) && quarry_get_subtree(db, root).count > 17000 && quarry_cull(db, view, NULL, &list));
        CHECK((frame == 0 || quarry_destroy_view(db, view)) && quarry_update(db, 0));
    }
    CHECK(allocated() < before + 2000000 && quarry_close(db) && allocated() < before + 100000);
}
