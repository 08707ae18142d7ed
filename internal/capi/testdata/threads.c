/* Several threads use one database without a lock of their own, and then it is closed under them. */
#include <pthread.h>

#include "check.h"

enum { THREADS = 4, NODES = 64, ROUNDS = 100 };

static quarry_db db;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int finished;

static int finish(int more) {
    pthread_mutex_lock(&mutex);
    int count = finished += more;
    pthread_mutex_unlock(&mutex);
    return count;
}

static void *work(void *own_name) {
    quarry_handle top = quarry_create_node(db, quarry_get_root(db), own_name, NULL), nodes[NODES];
    quarry_transform locals[NODES];
    for (int i = 0; i < NODES; i++) nodes[i] = quarry_create_node(db, top, NULL, NULL), locals[i] = (quarry_transform)QUARRY_IDENTITY;
    quarry_binding binding = quarry_create_binding(db, nodes, NODES);
    quarry_view view = quarry_create_view(db);
    quarry_draw_list list;
    for (int round = 0; round < ROUNDS; round++) {
        CHECK(!quarry_find(db, own_name));
        const char *name = "level.glb";
        quarry_request request = quarry_begin_request(db, &name, 1, round % 3);
        quarry_handle rig = quarry_spawn(db, top, "rig"), motto = quarry_load(db, "motto.txt");
        for (int i = 0; i < NODES; i++) locals[i].position.x = (float)(round + i);
        CHECK(round % 2 ? quarry_set_locals(db, nodes, locals, NODES) : quarry_set_bound_locals(db, binding, locals, NODES));
        CHECK(quarry_play(db, rig, "Lean", NULL) && quarry_update(db, 0.01f));

        quarry_affine worlds[NODES];
        CHECK(quarry_get_worlds(db, nodes, worlds, NODES));
        for (int i = 0; i < NODES; i++) CHECK(worlds[i].m[0][3] == (float)(round + i));
        CHECK(quarry_cull(db, view, NULL, &list) && list.instance_count >= 1 && list.instance_count <= THREADS);
        CHECK(quarry_get_children(db, top).count == NODES + 1 && quarry_get_state(db, motto) == QUARRY_STATE_READY);
        CHECK(quarry_destroy_node(db, rig) && quarry_release(db, motto) && quarry_end_request(db, request) && quarry_collect(db));
        CHECK(quarry_last_error() == QUARRY_NOT_FOUND && strstr(quarry_error_text(), own_name)); /* not another thread's */
    }
    quarry_handle motto = quarry_find(db, "motto.txt");
    finish(1);
    while (quarry_acquire(db, motto) && quarry_get_state(db, motto) && quarry_cull(db, view, NULL, &list) && quarry_release(db, motto) &&
           quarry_update(db, 0)) {
    }
    CHECK(quarry_last_error() == QUARRY_CLOSED);
    return NULL;
}

void check_threads(void) {
    static char names[THREADS][8] = {"north", "east", "south", "west"};
    pthread_t threads[THREADS];
    db = open_with_paks();
    for (int i = 0; i < THREADS; i++) CHECK(pthread_create(threads + i, NULL, work, names[i]) == 0);
    while (finish(0) < THREADS) pause_briefly();
    CHECK(quarry_close(db));
    for (int i = 0; i < THREADS; i++) CHECK(pthread_join(threads[i], NULL) == 0);
    CHECK(quarry_last_error() == QUARRY_NO_ERROR);
}
