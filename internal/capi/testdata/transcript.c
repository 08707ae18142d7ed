/* Prints what transcript_test.go does through the Go API. Bulk values are printed as hashes. */
#include "check.h"

static uint32_t hash(const void *data, size_t size) { /* FNV-1a */
    uint32_t h = 2166136261u;
    for (size_t i = 0; i < size; i++) h = (h ^ ((const unsigned char *)data)[i]) * 16777619u;
    return h;
}

static uint32_t hash_object(quarry_object o) {
    const object *p = (const object *)(uintptr_t)o;
    return p ? hash(p->data, p->size) : 0;
}

static const char *name(quarry_db db, quarry_handle h) { return h ? quarry_get_name(db, h) : ""; }

static void print_mesh(quarry_db db, quarry_handle h) {
    const quarry_mesh *m = quarry_get_record(db, h, QUARRY_TYPE_MESH);
    quarry_bytes tables = quarry_get_tables(db, h);
    const quarry_mesh_level *levels = QUARRY_ITEMS(quarry_mesh_level, tables, m->levels);
    const quarry_submesh *submeshes = QUARRY_ITEMS(quarry_submesh, tables, m->submeshes);
    CHECK(m->self == h);
    printf(" stride %u, top %.3f, slot %.*s\n", m->stride, m->bounds.max.y, (int)submeshes->slot.count, QUARRY_ITEMS(char, tables, submeshes->slot));
    for (const quarry_mesh_level *l = levels; l < levels + m->levels.count; l++) {
        CHECK(quarry_get_part(db, h, l->vertices).size == l->vertex_count * m->stride);
        printf(" level of %u vertices, %u indices first\n", l->vertex_count, QUARRY_ITEMS(quarry_index_range, tables, l->ranges)->count);
    }
}

static void print_material(quarry_db db, quarry_handle h) {
    const quarry_material *m = quarry_get_record(db, h, QUARRY_TYPE_MATERIAL);
    const quarry_texture_binding *b = QUARRY_ITEMS(quarry_texture_binding, quarry_get_tables(db, h), m->textures);
    printf(" red %.3f, roughness %.3f\n", m->base_color[0], m->roughness);
    for (uint32_t i = 0; i < m->textures.count; i++) printf(" slot %u: %s\n", b[i].slot, name(db, quarry_get_dependency(db, h, b[i].texture)));
}

static void print_assets(quarry_db db) {
    quarry_handles all = quarry_list(db, "", 0);
    for (size_t i = 0; i < all.count; i++) {
        quarry_handle h = all.items[i];
        quarry_info info;
        quarry_bytes tables = quarry_get_tables(db, h), part;
        CHECK(quarry_load(db, name(db, h)) == h && quarry_get_info(db, h, &info) && !info.error);
        printf("%s in %s: type %u, id %08x, %u bytes, tables %08x", name(db, h), info.pak, quarry_get_type(db, h),
               hash(info.uuid, 16), (unsigned)info.bytes, hash(tables.data, tables.size));
        for (quarry_part p = 1; (part = quarry_get_part(db, h, p)).data; p++) printf(", %08x", hash(part.data, part.size));
        puts("");
        if (quarry_get_type(db, h) == QUARRY_TYPE_MESH) print_mesh(db, h);
        if (quarry_get_type(db, h) == QUARRY_TYPE_MATERIAL) print_material(db, h);
    }
}

static void print_nodes(quarry_db db) {
    quarry_handles nodes = quarry_get_subtree(db, quarry_get_root(db));
    quarry_transform *locals = malloc(nodes.count * sizeof *locals);
    quarry_affine *worlds = malloc(nodes.count * sizeof *worlds);
    quarry_box *bounds = malloc(nodes.count * sizeof *bounds);
    CHECK(quarry_get_locals(db, nodes.items, locals, nodes.count) && quarry_get_worlds(db, nodes.items, worlds, nodes.count));
    CHECK(quarry_get_bounds(db, nodes.items, bounds, nodes.count));
    for (size_t i = 0; i < nodes.count; i++)
        printf("%s under %s: %u children, %08x %08x %08x\n", name(db, nodes.items[i]), name(db, quarry_get_parent(db, nodes.items[i])),
               (unsigned)quarry_get_children(db, nodes.items[i]).count, hash(locals + i, sizeof *locals), hash(worlds + i, sizeof *worlds),
               hash(bounds + i, sizeof *bounds));
    free(locals), free(worlds), free(bounds);
}

static void print_list(quarry_db db, const quarry_draw_list *list) {
    printf("%u batches of %u instances\n", (unsigned)list->count, (unsigned)list->instance_count);
    for (size_t i = 0; i < list->count; i++) {
        const quarry_batch *b = list->batches + i;
        quarry_handle instance = list->instances[b->first];
        quarry_affine joints[4];
        size_t count = quarry_get_joint_matrices(db, instance, joints, COUNT(joints));
        printf("%s %u in %s: %u from %s, skinned %d, mirrored %d, %08x %08x\n", name(db, b->mesh), b->submesh, name(db, b->material),
               b->count, name(db, quarry_get_parent(db, instance)), b->skinned, b->mirrored,
               hash(list->worlds + b->first, b->count * sizeof(quarry_affine)), hash(joints, count * sizeof *joints));
        if (!list->draws) continue;
        const quarry_draw *d = list->draws + i;
        printf(" level %u, showing %u, topology %u, %u of %u bytes from %u, %u of %u bytes, %u morphs of %u, %08x %08x %08x %08x\n",
               d->level, d->showing, d->topology, d->index_count, d->index_size, d->first_index, d->vertex_count, d->stride,
               d->morph_count, d->morph_width, hash(d->attributes, d->attribute_count * sizeof *d->attributes),
               hash_object(d->vertices), hash_object(d->indices), hash_object(d->deltas));
    }
}

static void print_textures(quarry_db db) {
    quarry_handles all = quarry_list(db, "", QUARRY_TYPE_TEXTURE);
    for (size_t i = 0; i < all.count; i++) {
        quarry_gpu_texture t;
        CHECK(quarry_get_gpu_texture(db, all.items[i], &t) && ((object *)(uintptr_t)t.object)->revealed == t.mip);
        printf("%s: format %u, sRGB %d, %ux%u, %u mips from %u, showing %u, %08x\n", name(db, all.items[i]), t.spec.format, t.spec.srgb,
               t.spec.width, t.spec.height, t.spec.mips, t.mip, t.showing, hash_object(t.object));
    }
}

void transcribe(void) {
    quarry_db db = open_with_paks();
    print_assets(db);

    quarry_handle root = quarry_get_root(db), level = quarry_spawn(db, root, "level.glb"), yard = quarry_spawn(db, root, "yard.scene");
    quarry_handle crane = quarry_find_node(db, level, "Crane"), guard = quarry_find_node(db, yard, "guard");
    quarry_transform mirror = {{1, 2, 3}, {0, 0.6f, 0, 0.8f}, {-1, 2, 1}};
    CHECK(quarry_set_locals(db, &crane, &mirror, 1) && quarry_reparent(db, guard, quarry_find_node(db, level, "Floor"), true));
    CHECK(quarry_play(db, level, "Swing", NULL) && quarry_play(db, guard, "Lean", &(quarry_playback){.speed = 0.5f}));
    CHECK(quarry_update(db, 0.75f));
    print_nodes(db);

    quarry_viewpoint from = {.height = 360};
    quarry_view view = quarry_create_view(db);
    quarry_draw_list list;
    CHECK(quarry_get_view_projection(db, quarry_get_uses(db, QUARRY_TYPE_CAMERA).items[0].node, 1.5f, &from.view_projection));
    for (int pass = 0; pass < 3; pass++) { /* the list grows, and then shrinks */
        CHECK(quarry_cull(db, view, pass == 1 ? NULL : &from, &list));
        print_list(db, &list);
    }

    memory_device devices[2] = {{.lacks_blocks = false}, {.lacks_blocks = true}};
    for (int i = 0; i < 2; i++) {
        quarry_device callbacks = callbacks_of(devices + i);
        CHECK(quarry_set_device(db, &callbacks));
        settle(db, true);
        CHECK(quarry_see(db, view, &from, &list));
        print_list(db, &list);
        print_textures(db);
    }
    CHECK(quarry_close(db) && !devices[1].objects);
    drop_objects(devices);
}
