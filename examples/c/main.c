/* Spawns the demo level, plays it for a second, and reads what its camera sees. */
#include <quarry.h>
#include <stdio.h>

static int fail(void) {
    fprintf(stderr, "%s\n", quarry_error_text());
    return 1;
}

int main(int argc, char **argv) {
    quarry_db db = quarry_open(NULL);
    if (!quarry_mount(db, argc > 1 ? argv[1] : "bin/demo.pak")) return fail();
    if (!quarry_load(db, "level.glb")) return fail(); /* without this, its data would stream in */
    quarry_handle level = quarry_spawn(db, quarry_get_root(db), "level.glb");
    if (!level || !quarry_play(db, level, "Swing", NULL)) return fail();
    for (int frame = 0; frame < 60; frame++) quarry_update(db, 1.0f / 60);

    quarry_handle hook = quarry_find_node(db, level, "CraneHook");
    quarry_affine world;
    if (!hook || !quarry_get_worlds(db, &hook, &world, 1)) return fail();
    printf("the hook is at %.1f %.1f %.1f\n", world.m[0][3], world.m[1][3], world.m[2][3]);

    quarry_uses cameras = quarry_get_uses(db, QUARRY_TYPE_CAMERA);
    quarry_viewpoint from = {0};
    quarry_draw_list list;
    if (cameras.count > 0) quarry_get_view_projection(db, cameras.items[0].node, 16.0f / 9, &from.view_projection);
    if (!quarry_cull(db, quarry_create_view(db), &from, &list)) return fail();

    unsigned triangles = 0;
    for (const quarry_batch *batch = list.batches; batch < list.batches + list.count; batch++) {
        const quarry_mesh *mesh = quarry_get_record(db, batch->mesh, QUARRY_TYPE_MESH);
        quarry_bytes tables = quarry_get_tables(db, batch->mesh);
        const quarry_mesh_level *finest = QUARRY_ITEMS(quarry_mesh_level, tables, mesh->levels);
        /* A renderer would now draw quarry_get_part(db, batch->mesh, finest->vertices). */
        triangles += QUARRY_ITEMS(quarry_index_range, tables, finest->ranges)[batch->submesh].count / 3 * batch->count;
    }
    printf("%u batches, %u instances, %u triangles\n", (unsigned)list.count, (unsigned)list.instance_count, triangles);
    return quarry_close(db) ? 0 : fail();
}
