/* What the header promises to a program that makes mistakes. */
#define _DEFAULT_SOURCE
#include <math.h>
#ifdef _WIN32
#include <windows.h>
#else
#include <sys/mman.h>
#endif

#include "check.h"

/* Sound arguments, for the calls below. */
static const char *const names[] = {"motto.txt"};
static const quarry_vec3 corners[3] = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}};
static const uint32_t triangle[] = {0, 1, 2};
static const quarry_geometry geometry = {.positions = corners, .indices = triangle, .vertex_count = 3, .index_count = 3};
static const quarry_viewpoint from = {.view_projection = {{1}}};
static bool read_nothing(void *user, uint64_t offset, void *data, size_t size) { return user && offset && data && size; }
static const quarry_reader reader = {.read = read_nothing};

typedef struct room {
    quarry_transform local;
    quarry_affine world;
    quarry_box box;
    quarry_mat4 matrix;
    float weight;
    quarry_stats stats;
    quarry_info info;
    quarry_progress progress;
    quarry_property property;
    quarry_playing playing;
    quarry_draw_list list;
    quarry_gpu_texture texture;
} room;

#define REFUSED(call) FAILS(call, code, "")

/* Calls every function that takes a handle, with h. Each must fail with the code. */
static void refuse_handle(quarry_db db, quarry_handle h, quarry_error code) {
    room r = {.local = QUARRY_IDENTITY};
    REFUSED(quarry_get_type(db, h));
    REFUSED(quarry_get_name(db, h));
    REFUSED(quarry_acquire(db, h));
    REFUSED(quarry_release(db, h));
    REFUSED(quarry_get_state(db, h));
    REFUSED(quarry_get_info(db, h, &r.info));
    REFUSED(quarry_get_property(db, h, "health", &r.property));
    REFUSED(quarry_get_record(db, h, QUARRY_TYPE_MESH));
    REFUSED(quarry_get_tables(db, h).data);
    REFUSED(quarry_get_part(db, h, 1).data);
    REFUSED(quarry_get_dependency(db, h, 1));
    REFUSED(quarry_spawn(db, h, "rig"));
    REFUSED(quarry_create_node(db, h, NULL, NULL));
    REFUSED(quarry_destroy_node(db, h));
    REFUSED(quarry_reparent(db, h, h, true));
    REFUSED(quarry_set_name(db, h, "name"));
    REFUSED(quarry_set_hidden(db, h, true));
    REFUSED(quarry_attach(db, h, h));
    REFUSED(quarry_detach(db, h, h));
    REFUSED(quarry_set_material(db, h, NULL, h));
    REFUSED(quarry_get_parent(db, h));
    REFUSED(quarry_find_node(db, h, "tip"));
    REFUSED(quarry_get_children(db, h).items);
    REFUSED(quarry_get_subtree(db, h).items);
    REFUSED(quarry_set_locals(db, &h, &r.local, 1));
    REFUSED(quarry_get_locals(db, &h, &r.local, 1));
    REFUSED(quarry_get_worlds(db, &h, &r.world, 1));
    REFUSED(quarry_get_bounds(db, &h, &r.box, 1));
    REFUSED(quarry_play(db, h, "Lean", NULL));
    REFUSED(quarry_blend(db, h, "Lean", 1));
    REFUSED(quarry_run_graph(db, h, h));
    REFUSED(quarry_set_parameter(db, h, "duck", 1));
    REFUSED(quarry_stop(db, h));
    REFUSED(quarry_get_playing(db, h, &r.playing));
    REFUSED(quarry_get_joint_matrices(db, h, &r.world, 1));
    REFUSED(quarry_get_morph_weights(db, h, &r.weight, 1));
    REFUSED(quarry_set_morph_weights(db, h, &r.weight, 1));
    REFUSED(quarry_get_view_projection(db, h, 1, &r.matrix));
    REFUSED(quarry_get_gpu_texture(db, h, &r.texture));
    REFUSED(quarry_keep_parts(db, h, true));
}

/* The same for those that take another kind of id. */
static void refuse_id(quarry_db db, uint64_t id, quarry_error code) {
    room r = {.local = QUARRY_IDENTITY};
    REFUSED(quarry_get_progress(db, (quarry_request){id}, &r.progress));
    REFUSED(quarry_wait(db, (quarry_request){id}));
    REFUSED(quarry_end_request(db, (quarry_request){id}));
    REFUSED(quarry_set_bound_locals(db, (quarry_binding){id}, &r.local, 1));
    REFUSED(quarry_destroy_binding(db, (quarry_binding){id}));
    REFUSED(quarry_cull(db, (quarry_view){id}, NULL, &r.list));
    REFUSED(quarry_see(db, (quarry_view){id}, &from, &r.list));
    REFUSED(quarry_destroy_view(db, (quarry_view){id}));
}

/* The same for every function that takes a database, but quarry_close. */
static void refuse_database(quarry_db db, quarry_handle h, quarry_error code) {
    room r;
    quarry_device device = callbacks_of(NULL);
    refuse_handle(db, h, code);
    refuse_id(db, db.id, code);
    REFUSED(quarry_update(db, 0));
    REFUSED(quarry_get_events(db).items);
    REFUSED(quarry_set_budget(db, NULL));
    REFUSED(quarry_get_stats(db, &r.stats));
    REFUSED(quarry_mount(db, "level.pak"));
    REFUSED(quarry_mount_memory(db, "memory", "", 1));
    REFUSED(quarry_mount_reader(db, "reader", &reader));
    REFUSED(quarry_unmount(db, "level.pak"));
    REFUSED(quarry_find(db, names[0]));
    REFUSED(quarry_list(db, "", 0).items);
    REFUSED(quarry_load(db, names[0]));
    REFUSED(quarry_collect(db));
    REFUSED(quarry_begin_request(db, names, 1, 0).id);
    REFUSED(quarry_create_from_text(db, "a.material", "(material)"));
    REFUSED(quarry_create_mesh(db, NULL, &geometry));
    REFUSED(quarry_get_root(db));
    REFUSED(quarry_get_tagged(db, "enemy").items);
    REFUSED(quarry_get_moved(db).items);
    REFUSED(quarry_get_uses(db, QUARRY_TYPE_LIGHT).items);
    REFUSED(quarry_create_binding(db, &h, 1).id);
    REFUSED(quarry_create_view(db).id);
    REFUSED(quarry_set_device(db, &device));
    REFUSED(quarry_report_frame(db, 0));
}

static quarry_db open_with_device(memory_device *device) {
    quarry_db db = open_with_paks();
    quarry_device callbacks = callbacks_of(device);
    CHECK(quarry_set_device(db, &callbacks));
    return db;
}

void check_handles(void) {
    memory_device device = {0};
    quarry_db db = open_with_device(&device), other = quarry_open(NULL);
    quarry_handle root = quarry_get_root(db), gone = quarry_spawn(db, root, "rig");
    quarry_handle gone_instance = quarry_get_uses(db, QUARRY_TYPE_MESH).items[0].child, gone_mesh = quarry_create_mesh(db, NULL, &geometry);
    CHECK(quarry_destroy_node(db, gone) && quarry_release(db, gone_mesh) && quarry_update(db, 0));
    quarry_handle rig = quarry_spawn(db, root, "rig"), mesh = quarry_create_mesh(db, NULL, &geometry); /* in the same slots */
    quarry_handle instance = quarry_get_uses(db, QUARRY_TYPE_MESH).items[0].child;

    quarry_handle stale[] = {0, 1, (quarry_handle)1 << 32, UINT64_MAX, gone, gone_instance, gone_mesh, rig ^ 1 << 26, mesh + ((quarry_handle)9 << 32)};
    for (size_t i = 0; i < COUNT(stale); i++) refuse_handle(db, stale[i], QUARRY_STALE);
    for (uint64_t i = 0, h = 1; i < 200; i++) refuse_handle(db, h = h * 6364136223846793005u + 1442695040888963407u, QUARRY_STALE);
    refuse_id(db, 0, QUARRY_STALE);
    refuse_id(db, db.id, QUARRY_STALE);
    refuse_id(db, quarry_create_view(other).id, QUARRY_STALE);

    room r;
    quarry_error code = QUARRY_STALE; /* live handles, of the wrong type */
    REFUSED(quarry_get_record(db, mesh, QUARRY_TYPE_MATERIAL));
    REFUSED(quarry_get_tables(db, rig).data);
    REFUSED(quarry_get_part(db, instance, 1).data);
    REFUSED(quarry_get_state(db, rig));
    REFUSED(quarry_acquire(db, instance));
    REFUSED(quarry_get_parent(db, mesh));
    REFUSED(quarry_get_worlds(db, &mesh, &r.world, 1));
    REFUSED(quarry_get_bounds(db, &mesh, &r.box, 1));
    REFUSED(quarry_get_subtree(db, instance).items);
    REFUSED(quarry_destroy_node(db, instance));
    REFUSED(quarry_attach(db, rig, rig));
    REFUSED(quarry_set_material(db, instance, NULL, mesh));
    REFUSED(quarry_run_graph(db, rig, mesh));
    REFUSED(quarry_get_joint_matrices(db, mesh, NULL, 0));
    REFUSED(quarry_get_gpu_texture(db, mesh, &r.texture));
    quarry_geometry odd = geometry;
    odd.material = mesh;
    REFUSED(quarry_create_mesh(db, NULL, &odd));
    CHECK(!quarry_get_dependency(db, mesh, UINT32_MAX) && quarry_update(db, 0) && quarry_close(db) && quarry_close(other));
}

#define BAD(call, words) FAILS(call, QUARRY_BAD_ARGUMENT, words)

void check_arguments(void) {
    memory_device device = {0};
    quarry_db db = open_with_device(&device);
    quarry_handle rig = quarry_spawn(db, quarry_get_root(db), "rig"), instance = quarry_get_uses(db, QUARRY_TYPE_MESH).items[0].child;
    quarry_handle motto = quarry_find(db, names[0]);
    quarry_view view = quarry_create_view(db);
    room r = {.local = QUARRY_IDENTITY};

    BAD(quarry_get_stats(db, NULL), "stats is NULL");
    BAD(quarry_mount(db, NULL), "path is NULL");
    BAD(quarry_mount_memory(db, NULL, "", 1), "name is NULL");
    BAD(quarry_mount_memory(db, "memory", NULL, 1), "data is NULL");
    BAD(quarry_mount_reader(db, NULL, &reader), "name is NULL");
    BAD(quarry_mount_reader(db, "reader", NULL), "reader is NULL");
    BAD(quarry_mount_reader(db, "reader", &(quarry_reader){0}), "reader.read is NULL");
    BAD(quarry_unmount(db, NULL), "name is NULL");
    BAD(quarry_find(db, NULL), "name is NULL");
    BAD(quarry_list(db, NULL, 0).items, "folder is NULL");
    BAD(quarry_load(db, NULL), "name is NULL");
    BAD(quarry_get_info(db, motto, NULL), "info is NULL");
    BAD(quarry_begin_request(db, NULL, 1, 0).id, "names is NULL");
    BAD(quarry_begin_request(db, (const char *[]){NULL}, 1, 0).id, "a name is NULL");
    BAD(quarry_get_progress(db, quarry_begin_request(db, NULL, 0, 0), NULL), "progress is NULL");
    BAD(quarry_create_from_text(db, NULL, "(material)"), "name is NULL");
    BAD(quarry_create_from_text(db, "a.material", NULL), "text is NULL");
    BAD(quarry_create_mesh(db, NULL, NULL), "geometry is NULL");
    BAD(quarry_create_mesh(db, NULL, &(quarry_geometry){.vertex_count = 3}), "positions is NULL");
    BAD(quarry_create_mesh(db, NULL, &(quarry_geometry){.index_count = 3}), "indices is NULL");
    BAD(quarry_get_property(db, motto, NULL, &r.property), "name is NULL");
    BAD(quarry_get_property(db, motto, "author", NULL), "property is NULL");
    BAD(quarry_spawn(db, rig, NULL), "scene is NULL");
    BAD(quarry_set_name(db, rig, NULL), "name is NULL");
    BAD(quarry_find_node(db, rig, NULL), "name_or_path is NULL");
    BAD(quarry_get_tagged(db, NULL).items, "tag is NULL");
    BAD(quarry_set_locals(db, NULL, &r.local, 1), "nodes is NULL");
    BAD(quarry_set_locals(db, &rig, NULL, 1), "locals is NULL");
    BAD(quarry_get_locals(db, &rig, NULL, 1), "locals is NULL");
    BAD(quarry_get_worlds(db, &rig, NULL, 1), "worlds is NULL");
    BAD(quarry_get_bounds(db, &rig, NULL, 1), "bounds is NULL");
    BAD(quarry_create_binding(db, NULL, 1).id, "nodes is NULL");
    BAD(quarry_set_bound_locals(db, quarry_create_binding(db, &rig, 1), NULL, 1), "locals is NULL");
    BAD(quarry_play(db, rig, NULL, NULL), "clip is NULL");
    BAD(quarry_blend(db, rig, NULL, 1), "clip is NULL");
    BAD(quarry_set_parameter(db, rig, NULL, 1), "name is NULL");
    BAD(quarry_get_playing(db, rig, NULL), "playing is NULL");
    BAD(quarry_get_joint_matrices(db, instance, NULL, 1), "matrices is NULL");
    BAD(quarry_get_morph_weights(db, instance, NULL, 1), "weights is NULL");
    BAD(quarry_set_morph_weights(db, instance, NULL, 1), "weights is NULL");
    BAD(quarry_get_view_projection(db, rig, 1, NULL), "matrix is NULL");
    BAD(quarry_cull(db, view, NULL, NULL), "list is NULL");
    BAD(quarry_see(db, view, &from, NULL), "list is NULL");
    BAD(quarry_see(db, view, NULL, &r.list), "from is NULL");
    BAD(quarry_set_device(db, NULL), "device is NULL");
    BAD(quarry_set_device(db, &(quarry_device){0}), "device.create_buffer is NULL");
    BAD(quarry_get_gpu_texture(db, motto, NULL), "result is NULL");
    CHECK(quarry_set_locals(db, NULL, NULL, 0) && quarry_set_bound_locals(db, quarry_create_binding(db, NULL, 0), NULL, 0));

    BAD(quarry_open(&(quarry_options){.reserved[57] = 1}).id, "options.reserved");
    BAD(quarry_set_budget(db, &(quarry_budget){.reserved[0] = 1}), "budget.reserved");
    BAD(quarry_mount_reader(db, "reader", &(quarry_reader){.reserved[0] = 1}), "reader.reserved");
    BAD(quarry_create_mesh(db, NULL, &(quarry_geometry){.reserved[0] = 1}), "geometry.reserved");
    BAD(quarry_play(db, rig, "Lean", &(quarry_playback){.reserved[0] = 1}), "playback.reserved");
    BAD(quarry_cull(db, view, &(quarry_viewpoint){.reserved[0] = 1}, &r.list), "from.reserved");
    BAD(quarry_set_device(db, &(quarry_device){.reserved[0] = 1}), "device.reserved");

    BAD(quarry_open(&(quarry_options){.workers = UINT32_MAX}).id, "options.workers");
    BAD(quarry_update(db, NAN), "seconds cannot be NaN");
    BAD(quarry_update(db, -1), "seconds cannot be -1");
    BAD(quarry_report_frame(db, INFINITY), "seconds");
    BAD(quarry_set_budget(db, &(quarry_budget){.textures = 3}), "budget.textures");
    BAD(quarry_set_budget(db, &(quarry_budget){.frame_seconds = -1}), "budget.frame_seconds");
    BAD(quarry_play(db, rig, "Lean", &(quarry_playback){.speed = NAN}), "playback.speed");
    BAD(quarry_play(db, rig, "Lean", &(quarry_playback){.fade = -1}), "playback.fade");
    BAD(quarry_get_record(db, motto, 0), "no type 0");
    BAD(quarry_get_record(db, rig, QUARRY_TYPE_TRANSFORM), "no record for the type Transform");
    BAD(quarry_get_record(db, quarry_find(db, "rig"), QUARRY_TYPE_SCENE), "no record for the type Scene");
    BAD(quarry_get_uses(db, 65536 + QUARRY_TYPE_LIGHT).items, "no type");
    BAD(quarry_list(db, "", 21).items, "no type 21");
    BAD(quarry_get_worlds(db, &rig, &r.world, SIZE_MAX), "cannot have");
    BAD(quarry_mount_memory(db, "memory", "", SIZE_MAX), "size cannot be");
    BAD(quarry_mount_reader(db, "reader", &(quarry_reader){.read = read_nothing, .size = UINT64_MAX}), "reader.size");

    static char long_name[9001];
    for (size_t i = 0; i + 1 < sizeof long_name; i += 3) memcpy(long_name + i, "\xE7\x9F\xB3", 3);
    FAILS(quarry_find_node(db, rig, long_name), QUARRY_NOT_FOUND, "\xB3 ... \xE7");
    FAILS(quarry_find(db, "\xFF%s"), QUARRY_NOT_FOUND, "%s");

    quarry_budget endless = {.cpu_memory = UINT64_MAX, .gpu_memory = UINT64_MAX, .triangles = UINT64_MAX, .upload_bytes = UINT64_MAX,
                             .read_rate = UINT64_MAX, .upload_seconds = 1e30f, .frame_seconds = 1e30f};
    CHECK(quarry_set_budget(db, &endless) && quarry_load(db, "level.glb"));
    settle(db, true);
    CHECK(device.objects && quarry_close(db));
}

void check_closed(void) {
    quarry_db db = open_with_paks();
    quarry_handle root = quarry_get_root(db);
    CHECK(quarry_spawn(db, root, "level.glb") && quarry_begin_request(db, names, 1, 0).id && quarry_close(db)); /* while it loads */
    quarry_db next = open_with_paks(), closed[] = {db, {0}, {UINT64_MAX}, {quarry_create_view(next).id}};
    for (size_t i = 0; i < COUNT(closed); i++) {
        refuse_database(closed[i], root, QUARRY_CLOSED);
        FAILS(quarry_close(closed[i]), QUARRY_CLOSED, "closed");
    }
    CHECK(quarry_close(next));
}

/* A real panic, in the middle of a call. */
void check_fault(void) {
#ifdef _WIN32
    void *forbidden = VirtualAlloc(NULL, 4096, MEM_RESERVE, PAGE_NOACCESS);
#else
    void *forbidden = mmap(NULL, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
#endif
    quarry_db db = open_with_paks(), other = open_with_paks();
    quarry_handle root = quarry_get_root(db);
    FAILS(quarry_get_worlds(db, &root, forbidden, 1), QUARRY_INTERNAL, "invalid memory address");
    refuse_database(db, root, QUARRY_INTERNAL);
    CHECK(quarry_close(db) && quarry_load(other, "level.glb") && quarry_close(other));
}

static quarry_db meddled, bystander;
static quarry_bytes pak;
static int closes;

static void meddle(void) {
    refuse_database(meddled, 1, QUARRY_IN_CALLBACK);
    FAILS(quarry_close(meddled), QUARRY_IN_CALLBACK, "callback");
    FAILS(quarry_get_root(bystander), QUARRY_IN_CALLBACK, "callback");
    FAILS(quarry_open(NULL).id, QUARRY_IN_CALLBACK, "callback");
    CHECK(quarry_api_version());
}

static bool read_and_meddle(void *user, uint64_t offset, void *data, size_t size) {
    return meddle(), !user && memcpy(data, (const char *)pak.data + offset, size);
}

static void close_and_meddle(void *user) { meddle(), closes += !user; }

void check_callbacks(void) {
    pak = read_file("extras.pak"), meddled = quarry_open(NULL), bystander = quarry_open(NULL);
    memory_device device = {.meddle = meddle};
    quarry_device callbacks = callbacks_of(&device);
    CHECK(quarry_mount_reader(meddled, "mine", &(quarry_reader){.size = pak.size, .read = read_and_meddle, .close = close_and_meddle}));
    CHECK(quarry_set_device(meddled, &callbacks) && quarry_spawn(meddled, quarry_get_root(meddled), "rig"));
    settle(meddled, true);
    CHECK(quarry_last_error() == QUARRY_IN_CALLBACK && device.objects && quarry_get_state(meddled, quarry_find(meddled, "rig#mesh/Body")) == QUARRY_STATE_READY);
    CHECK(quarry_close(meddled) && closes == 1 && !device.objects && quarry_close(bystander));
    free((void *)pak.data);
}
