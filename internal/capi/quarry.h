/* quarry.h: Quarry's runtime, for C99, C++11 and later. MIT licence.
 *
 * Quarry mounts paks, streams their assets within a budget, and keeps a scene graph.
 * Conventions are glTF's: metres, Y up, right-handed, counter-clockwise faces.
 *
 * FAILURE   A call that fails returns zero (false, 0, NULL, or a struct of those), and leaves
 *           the cause in quarry_last_error and quarry_error_text. A stale handle, a closed
 *           database and a NULL where none is allowed are failures like any other. A struct
 *           that the call was to fill in must then not be read.
 *
 * ARGUMENTS A pointer is valid or else NULL, even that of an empty array, and NULL only where
 *           that is said or with a count of zero. Text is UTF-8 and ends in NUL, paths on
 *           Windows too. Quarry keeps no argument after the call unless that is said.
 *
 * STRUCTS   Start from = {0}, or {} in C++: zero is the default of every field that you fill
 *           in. Later versions put new fields in place of `reserved`, which must be zero.
 *
 * NUMBERS   A later version may add to any enum, and to any set of bits. Allow for an event, a
 *           type or a format that you do not know. It may also give a more exact code for what
 *           is now QUARRY_OTHER_ERROR.
 *
 * MEMORY    You never free what Quarry returns. Every pointer that a database gives out,
 *           directly or within a struct, is BORROWED: read-only, aligned for its type, and
 *           valid until that database's next quarry_update or quarry_close begins, on any thread.
 *
 * THREADS   Any thread may call any function. Each is marked with how it shares its database:
 *             [any]        runs beside anything, and does not wait its turn
 *             [shared]     runs beside other [shared] calls, and waits for an [exclusive] one
 *             [exclusive]  waits until it is alone but for [any] calls
 *
 * CALLBACKS A callback must return: no exception and no longjmp may leave it. Within one,
 *           every function that takes or opens a database fails with QUARRY_IN_CALLBACK.
 *           Calls on other threads may be waiting for it, even [any] ones, so it must not take
 *           a lock that you hold around a call, nor wait for a thread that makes calls.
 *
 * PROCESS   The library holds a Go runtime, with threads and signal handlers of its own. It
 *           cannot be unloaded, nor used in the child of a fork.
 */
#ifndef QUARRY_H
#define QUARRY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ==== Values ================================================================================ */

/* A node or an asset of one database, which never issues the same handle twice. Zero is none.
 * Another database, or another run, may use the same number for something else. */
typedef uint64_t quarry_handle;

/* What you make and end. An id is never issued twice in a process, and zero is none. */
typedef struct quarry_db { uint64_t id; } quarry_db;
typedef struct quarry_request { uint64_t id; } quarry_request;
typedef struct quarry_binding { uint64_t id; } quarry_binding;
typedef struct quarry_view { uint64_t id; } quarry_view;

/* Borrowed arrays. The pointer is NULL only if the call failed, and not for an empty one. */
typedef struct quarry_bytes { const void *data; size_t size; } quarry_bytes;
typedef struct quarry_handles { const quarry_handle *items; size_t count; } quarry_handles;

typedef struct quarry_vec3 { float x, y, z; } quarry_vec3;
typedef struct quarry_quat { float x, y, z, w; } quarry_quat;        /* of length 1 */
typedef struct quarry_box { quarry_vec3 min, max; } quarry_box;      /* empty if min exceeds max */
typedef struct quarry_sphere { quarry_vec3 center; float radius; } quarry_sphere;
typedef struct quarry_mat4 { float m[16]; } quarry_mat4;             /* column by column */

/* The top three rows of a 4x4 matrix that acts on columns: m[row][3] is the translation. */
typedef struct quarry_affine { float m[3][4]; } quarry_affine;

/* A node's place in its parent: scale first, then rotation, then position. Zero is no use
 * here, so start from quarry_transform t = QUARRY_IDENTITY. */
typedef struct quarry_transform {
    quarry_vec3 position;
    quarry_quat rotation;
    quarry_vec3 scale;
} quarry_transform;

#define QUARRY_IDENTITY {{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}

/* ==== Version and errors ==================================================================== */

/* Rises when this header gains something. Nothing in it is ever changed or taken away. */
#define QUARRY_API_VERSION 1

/* The library's QUARRY_API_VERSION, which should be at least this header's. [any] */
uint32_t quarry_api_version(void);

/* The release and the pak format, for people to read. The text lasts for ever. [any] */
const char *quarry_version(void);

typedef uint32_t quarry_error;
enum {
    QUARRY_NO_ERROR = 0,
    QUARRY_OTHER_ERROR = 1,  /* such as a damaged pak; treat a code that you do not know alike */
    QUARRY_BAD_ARGUMENT = 2,
    QUARRY_NOT_FOUND = 3,    /* no file, asset, node, clip or property has the name, or several do */
    QUARRY_STALE = 4,        /* a handle or an id is zero, has ended, or is of the wrong type */
    QUARRY_CLOSED = 5,       /* the database is not open */
    QUARRY_NOT_READY = 6,    /* the bulk data is not in memory */
    QUARRY_REFUSED = 7,      /* a rule of the scene graph forbids the edit, so nothing changed */
    QUARRY_IN_CALLBACK = 8,
    QUARRY_INTERNAL = 9      /* a bug or a memory fault: the database can now only be closed */
};

/* Why this thread's last failed call failed. As with errno, success leaves it alone. [any] */
quarry_error quarry_last_error(void);

/* The same in words, or "". The text is this thread's, until its next failure. [any] */
const char *quarry_error_text(void);

/* Forgets this thread's last failure, to tell a later zero result from a new one. [any] */
void quarry_clear_error(void);

/* ==== The database ========================================================================== */

typedef struct quarry_options {
    uint32_t workers; /* threads that run jobs, the caller's included; default one for each CPU */
    bool no_pinning;  /* leave the placing of workers to the OS, as beside a job system of yours */
    bool no_mapping;  /* read paks instead of mapping them, if others may rewrite them in place */
    uint8_t reserved[58];
} quarry_options;

/* Returns an empty database, with its workers started. Options may be NULL. [any] */
quarry_db quarry_open(const quarry_options *options);

/* Cancels every load, destroys the device's objects, closes the readers, and frees all that
 * came from the database. It is closed even if the result is false. [exclusive] */
bool quarry_close(quarry_db db);

/* The once-a-frame call. It publishes the loads that have finished, evicts down to the budget,
 * uploads, advances animation by `seconds`, and computes worlds and bounds. It never waits for
 * a load. It ends the life of all that was borrowed. [exclusive] */
bool quarry_update(quarry_db db, float seconds);

typedef uint32_t quarry_event_kind;
enum {
    QUARRY_EVENT_LOADED = 1,
    QUARRY_EVENT_RELOADED = 2,        /* it was ready, and now has new data */
    QUARRY_EVENT_FAILED = 3,          /* quarry_get_info says why */
    QUARRY_EVENT_EVICTED = 4,
    QUARRY_EVENT_OVER_BUDGET = 5,     /* the assets that have references exceed cpu_memory */
    QUARRY_EVENT_DETAIL_LOWERED = 6,  /* a budget now costs detail */
    QUARRY_EVENT_DETAIL_RESTORED = 7,
    QUARRY_EVENT_OVER_GPU_BUDGET = 8, /* even the least detail exceeds gpu_memory or triangles */
    QUARRY_EVENT_DEVICE_LOST = 9      /* nothing can be drawn until quarry_set_device */
};

typedef struct quarry_event {
    quarry_handle asset;    /* zero for an event of the budgets or the device */
    quarry_event_kind kind; /* pass over one that you do not know */
    uint8_t reserved[4];
} quarry_event;

typedef struct quarry_events { const quarry_event *items; size_t count; } quarry_events;

/* What happened in the last update and since the one before it, in order. [shared] */
quarry_events quarry_get_events(quarry_db db);

typedef uint32_t quarry_quality;
enum {
    QUARRY_QUALITY_HIGH = 0,   /* full resolution */
    QUARRY_QUALITY_MEDIUM = 1, /* half */
    QUARRY_QUALITY_LOW = 2     /* a quarter */
};

/* Zero is no limit, where no default is given. From gpu_memory on they need a device. */
typedef struct quarry_budget {
    uint64_t cpu_memory;   /* bytes of bulk data above which unused assets go; default 512 MiB */
    uint64_t read_rate;    /* bits a second */
    uint64_t gpu_memory;   /* bytes */
    uint64_t triangles;    /* in a frame */
    uint64_t upload_bytes; /* in one update; default 8 MiB */
    float upload_seconds;  /* in one update; default an eighth of frame_seconds, or else 2 ms */
    float frame_seconds;   /* the target that quarry_report_frame is held against */
    quarry_quality textures;
    uint8_t reserved[76];
} quarry_budget;

/* Replaces every budget, from the next update on. NULL gives the defaults. [exclusive] */
bool quarry_set_budget(quarry_db db, const quarry_budget *budget);

typedef struct quarry_stats {
    uint64_t nodes;         /* not counting the root */
    uint64_t pending_loads; /* queued, or being read or decoded */
    uint64_t cpu_bytes;     /* of bulk data in memory */
    uint64_t peak_cpu_bytes;
    uint64_t bytes_read;
    uint64_t evictions;
    uint64_t gpu_bytes;     /* this and the rest are zero without a device */
    uint64_t triangles;     /* that quarry_see has given since the last update */
    float pressure;         /* the highest demand over its budget; above 1 costs detail */
    bool uploaded;          /* every mesh and texture in use is on the device, or has failed */
    uint8_t reserved[123];
} quarry_stats;

/* [exclusive] */
bool quarry_get_stats(quarry_db db, quarry_stats *stats);

/* ==== Paks ================================================================================== */

/* Maps a pak, checks its index, and lays it over those mounted before. Assets that it changes
 * are reloaded under the same handles. [exclusive] */
bool quarry_mount(quarry_db db, const char *path);

/* Mounts a pak that is in memory. The bytes stay yours, and must stay unchanged until
 * quarry_close returns. `name` is what messages and quarry_unmount call it. [exclusive] */
bool quarry_mount_memory(quarry_db db, const char *name, const void *data, size_t size);

/* A pak in a file system of your own. Its callbacks run on any thread, Quarry's own too. */
typedef struct quarry_reader {
    void *user;
    uint64_t size;
    /* Fills all of `data`, or returns false. Several reads may run at once. */
    bool (*read)(void *user, uint64_t offset, void *data, size_t size);
    /* May be NULL. Unless the mount fails it runs once, after the last read: when the pak is
     * unmounted and unused, or else within quarry_close. */
    void (*close)(void *user);
    uint8_t reserved[32];
} quarry_reader;

/* Mounts what a reader reads, and keeps a copy of the struct. [exclusive] */
bool quarry_mount_reader(quarry_db db, const char *name, const quarry_reader *reader);

/* Takes away the topmost pak of that name or path. An asset that only it had stays ready for
 * as long as it has references. [exclusive] */
bool quarry_unmount(quarry_db db, const char *name);

/* ==== Assets ================================================================================ */

typedef uint32_t quarry_type;
enum {
    QUARRY_TYPE_TRANSFORM = 1,     /* a node of the scene graph */
    QUARRY_TYPE_MESH_INSTANCE = 2, /* one use of a mesh, under a node */
    QUARRY_TYPE_MESH = 3,
    QUARRY_TYPE_MATERIAL = 4,
    QUARRY_TYPE_TEXTURE = 5,
    QUARRY_TYPE_CAMERA = 6,
    QUARRY_TYPE_LIGHT = 7,
    QUARRY_TYPE_SCENE = 8,
    QUARRY_TYPE_SKIN = 9,
    QUARRY_TYPE_ANIMATION = 10,
    QUARRY_TYPE_ANIMATION_GRAPH = 11,
    QUARRY_TYPE_AUDIO = 12,
    QUARRY_TYPE_VIDEO = 13,
    QUARRY_TYPE_SCRIPT = 14,
    QUARRY_TYPE_SHADER = 15,
    QUARRY_TYPE_FONT = 16,
    QUARRY_TYPE_COLLIDER = 17,
    QUARRY_TYPE_PHYSICS_MATERIAL = 18,
    QUARRY_TYPE_DATA = 19,
    QUARRY_TYPE_UNKNOWN = 20       /* a type that a Go program added: its parts can be read */
};

/* The type of a node or an asset. [shared] */
quarry_type quarry_get_type(quarry_db db, quarry_handle h);

/* The name of a node or an asset, which may be "". [shared] */
const char *quarry_get_name(quarry_db db, quarry_handle h);

/* Finds an asset by its name, such as "models/table.glb#mesh/Top", or by its UUID. It loads
 * nothing and takes no reference, but the record and the tables can be read. The handle stays
 * the same through eviction and reloads. [any] */
quarry_handle quarry_find(quarry_db db, const char *name);

/* Finds the assets in a folder and below it, in order of name. The folder "" and the type 0
 * mean all. It leaves out one that quarry_find would refuse. [shared] */
quarry_handles quarry_list(quarry_db db, const char *folder, quarry_type type);

/* Finds an asset, waits until it and all that it depends on are ready, and returns it with a
 * reference for you to release. It holds up the update of another thread for all that time, so
 * a loading thread should use a request instead. [exclusive] */
quarry_handle quarry_load(quarry_db db, const char *name);

/* Takes a reference, without waiting. An asset that has any is loaded, with all that it
 * depends on, and is never evicted. [any] */
bool quarry_acquire(quarry_db db, quarry_handle asset);

/* Gives back a reference. After the last, a load is cancelled and data stays cached. [any] */
bool quarry_release(quarry_db db, quarry_handle asset);

/* Has the next update evict every asset that has no references. [any] */
bool quarry_collect(quarry_db db);

typedef uint32_t quarry_state;
enum {
    QUARRY_STATE_NOT_LOADED = 1,
    QUARRY_STATE_LOADING = 2,
    QUARRY_STATE_READY = 3,
    QUARRY_STATE_FAILED = 4,
    QUARRY_STATE_EVICTED = 5
};

/* How far an asset's own bulk data is from being usable. [any] */
quarry_state quarry_get_state(quarry_db db, quarry_handle asset);

typedef struct quarry_info {
    const char *pak;     /* "" for an asset made at run time */
    const char *error;   /* why it failed, or why its last reload or upload did; or NULL */
    uint64_t bytes;      /* of its parts, decoded */
    uint32_t references; /* yours, and those of nodes, requests and other assets */
    uint32_t revision;   /* rises whenever its content is replaced */
    uint8_t uuid[16];    /* the same in every pak and every run */
    uint8_t reserved[80];
} quarry_info;

/* [shared] */
bool quarry_get_info(quarry_db db, quarry_handle asset, quarry_info *info);

typedef int32_t quarry_priority;
enum {
    QUARRY_PRIORITY_LOW = -1,
    QUARRY_PRIORITY_NORMAL = 0,
    QUARRY_PRIORITY_HIGH = 1,
    QUARRY_PRIORITY_CRITICAL = 2
};

/* Starts loading assets, with all that they depend on, and holds references to them until
 * quarry_end_request. Requests for the same asset share one load. [any] */
quarry_request quarry_begin_request(quarry_db db, const char *const *names, size_t count, quarry_priority priority);

typedef struct quarry_progress {
    uint64_t assets, total_assets;
    uint64_t bytes, total_bytes; /* as stored */
    bool done;                   /* an update has made each asset ready or failed */
    bool failed;                 /* once done; quarry_wait then gives the cause at once */
    uint8_t reserved[30];
} quarry_progress;

/* [any] */
bool quarry_get_progress(quarry_db db, quarry_request request, quarry_progress *progress);

/* Waits until a request is done, and fails if any of its assets has. Like quarry_load, it holds
 * up other threads meanwhile, which quarry_get_progress does not. [exclusive] */
bool quarry_wait(quarry_db db, quarry_request request);

/* Gives back a request's references, which cancels whatever nothing else needs. [any] */
bool quarry_end_request(quarry_db db, quarry_request request);

/* Makes a material, a scene or any other of Quarry's text files into an asset of the given
 * name. You get a reference, and the asset ends with its last one. [exclusive] */
quarry_handle quarry_create_from_text(quarry_db db, const char *name, const char *text);

typedef struct quarry_geometry {
    const quarry_vec3 *positions;
    const quarry_vec3 *normals; /* may be NULL */
    const float *uvs;           /* two for each vertex; may be NULL */
    const uint32_t *indices;    /* three for each triangle */
    uint32_t vertex_count, index_count;
    quarry_handle material;     /* zero for the default material */
    uint8_t reserved[80];
} quarry_geometry;

/* Makes a mesh of one submesh from a copy of the geometry. `name` may be NULL. You get a
 * reference, and the mesh ends with its last one. [exclusive] */
quarry_handle quarry_create_mesh(quarry_db db, const char *name, const quarry_geometry *geometry);

typedef uint32_t quarry_property_kind;
enum {
    QUARRY_PROPERTY_BOOL = 1,    /* in `integer`, as 0 or 1 */
    QUARRY_PROPERTY_INTEGER = 2, /* in `integer`, and also in `number` */
    QUARRY_PROPERTY_NUMBER = 3,
    QUARRY_PROPERTY_TEXT = 4,
    QUARRY_PROPERTY_NUMBERS = 5
};

typedef struct quarry_property {
    int64_t integer;
    double number;
    const char *text;
    const double *numbers;
    size_t count; /* of `numbers`, or of bytes in `text` */
    quarry_property_kind kind;
    uint8_t reserved[20];
} quarry_property;

/* Reads a custom property of a node or an asset, such as one set in Blender. [shared] */
bool quarry_get_property(quarry_db db, quarry_handle h, const char *name, quarry_property *property);

/* ==== Records and bulk data ================================================================= */

/* Most types have a record, which is one of the structs at the end of this file. That leads on to
 * the rest through fields of these three types. Zero is no part, and no ref. */
typedef struct quarry_span { uint32_t offset, count; } quarry_span; /* an array in its tables */
typedef uint32_t quarry_part;                                       /* bulk data */
typedef uint32_t quarry_ref;                                        /* another asset */

/* The record of an asset that is of the given type, in place and in any state. Mounting,
 * unmounting, spawning and waiting for a load may rewrite it, if the asset is being reloaded:
 * ask for its tables and parts again after those. That of a mesh instance is a copy. A type
 * that has no struct here is a bad argument. [shared] */
const void *quarry_get_record(quarry_db db, quarry_handle asset, quarry_type type);

/* What the spans of an asset's record address, in any state. It is a copy, so ask once for
 * each asset and not for each span. [shared] */
quarry_bytes quarry_get_tables(quarry_db db, quarry_handle asset);

/* Bulk data of a ready asset, in place: in the pak's mapping, unless it was compressed or the
 * pak is not mapped. The parts of what is on a device are gone; see quarry_keep_parts. [shared] */
quarry_bytes quarry_get_part(quarry_db db, quarry_handle asset, quarry_part part);

/* The asset that a ref names. Zero is no failure for the ref 0, nor for a gap. [shared] */
quarry_handle quarry_get_dependency(quarry_db db, quarry_handle asset, quarry_ref ref);

/* The first item of a span, or NULL if the span does not lie within the tables. Text in a
 * span has no NUL. QUARRY_ITEMS(quarry_submesh, tables, mesh->submeshes) also casts. [any] */
static inline const void *quarry_items(quarry_bytes tables, quarry_span span, size_t item_size) {
    bool fits = tables.data && span.offset <= tables.size && span.count * item_size <= tables.size - span.offset;
    return fits ? (const char *)tables.data + span.offset : NULL;
}

#define QUARRY_ITEMS(type, tables, span) ((const type *)quarry_items(tables, span, sizeof(type)))

/* ==== The scene graph ======================================================================= */

/* The node that all others descend from. It can be moved, but not destroyed. [shared] */
quarry_handle quarry_get_root(quarry_db db);

/* Makes an instance of the named scene or model under a node, and returns the instance's own
 * root. It waits only to read the nodes, which hold references while their data streams in. A
 * scene that breaks a rule is refused whole. [exclusive] */
quarry_handle quarry_spawn(quarry_db db, quarry_handle parent, const char *scene);

/* Makes a node, as the last child of `parent`. `name` and `local` may be NULL. [exclusive] */
quarry_handle quarry_create_node(quarry_db db, quarry_handle parent, const char *name, const quarry_transform *local);

/* Ends a node and everything below it, and gives back their references. [exclusive] */
bool quarry_destroy_node(quarry_db db, quarry_handle node);

/* Makes a node the last child of another, keeping its local, or else its place in the world.
 * If that place needs shear, an unnamed node is put between the two. [exclusive] */
bool quarry_reparent(quarry_db db, quarry_handle node, quarry_handle parent, bool keep_world);

/* [exclusive] */
bool quarry_set_name(quarry_db db, quarry_handle node, const char *name);

/* Hides a node and everything below it from culling, or undoes that. [exclusive] */
bool quarry_set_hidden(quarry_db db, quarry_handle node, bool hidden);

/* Puts an asset under a node, which takes a reference of its own. Returns the new child: for
 * a mesh that is a mesh instance, and for anything else the asset itself. [exclusive] */
quarry_handle quarry_attach(quarry_db db, quarry_handle node, quarry_handle asset);

/* Takes a child that quarry_attach returned, or would have, from its node. [exclusive] */
bool quarry_detach(quarry_db db, quarry_handle node, quarry_handle child);

/* Overrides the material of a mesh instance's submeshes that have a slot name, or for NULL of
 * them all. A zero material ends the override. [exclusive] */
bool quarry_set_material(quarry_db db, quarry_handle instance, const char *slot, quarry_handle material);

/* The node above a node or a mesh instance. Zero is no failure for the root. [shared] */
quarry_handle quarry_get_parent(quarry_db db, quarry_handle h);

/* The one node below `top` that has a path, such as "hall/door", or else a name. [shared] */
quarry_handle quarry_find_node(quarry_db db, quarry_handle top, const char *name_or_path);

/* The next five return copies, so you may edit the graph as you go through them. */

/* What is directly under h: a node's nodes and attachments; a mesh instance's mesh, skin and
 * material overrides; an asset's dependencies. [shared] */
quarry_handles quarry_get_children(quarry_db db, quarry_handle h);

/* A node and every node below it, depth first, each before its children. [shared] */
quarry_handles quarry_get_subtree(quarry_db db, quarry_handle top);

/* The nodes that have a tag. [shared] */
quarry_handles quarry_get_tagged(quarry_db db, const char *tag);

/* The nodes whose worlds the last update computed, parents first. [shared] */
quarry_handles quarry_get_moved(quarry_db db);

typedef struct quarry_use { quarry_handle node, child; } quarry_use;
typedef struct quarry_uses { const quarry_use *items; size_t count; } quarry_uses;

/* All of a type that is directly under a node, such as every light with its node, hidden ones
 * too. For meshes the children are mesh instances. [shared] */
quarry_uses quarry_get_uses(quarry_db db, quarry_type type);

/* ==== Transforms ============================================================================ */

/* These take arrays of `count` items, since a call costs as much as many items do. A stale node
 * fails the call, but only after the others have been dealt with; what is read for it is zero. */

/* Places nodes in their parents, as of the next update. Threads may do so at once for different
 * nodes, but not while another reads those locals, or the worlds of new nodes below them. [shared] */
bool quarry_set_locals(quarry_db db, const quarry_handle *nodes, const quarry_transform *locals, size_t count);

/* [shared] */
bool quarry_get_locals(quarry_db db, const quarry_handle *nodes, quarry_transform *locals, size_t count);

/* World matrices as of the last update, or as of now for a node made or reparented since. [shared] */
bool quarry_get_worlds(quarry_db db, const quarry_handle *nodes, quarry_affine *worlds, size_t count);

/* The world box of each mesh instance, or of all that are at and below each node. [shared] */
bool quarry_get_bounds(quarry_db db, const quarry_handle *nodes, quarry_box *bounds, size_t count);

/* A binding is the fastest way to move the same nodes in every frame. It stays right through
 * any edit, and passes over nodes that are stale. None may be listed twice. [shared] */
quarry_binding quarry_create_binding(quarry_db db, const quarry_handle *nodes, size_t count);

/* quarry_set_locals for a binding's nodes. `count` must be the number of those. [shared] */
bool quarry_set_bound_locals(quarry_db db, quarry_binding binding, const quarry_transform *locals, size_t count);

/* [shared] */
bool quarry_destroy_binding(quarry_db db, quarry_binding binding);

/* ==== Animation ============================================================================= */

/* Here `node` is any node of a spawned instance, or the node that holds one as a prefab. */

typedef struct quarry_playback {
    float fade;  /* seconds over which it takes over; default at once */
    float speed; /* default 1; below zero plays backward, from the end */
    bool once;   /* hold the last pose instead of looping */
    uint8_t reserved[55];
} quarry_playback;

/* Plays a clip of the instance's scene in place of all else. With a fade, asking again for
 * the clip that is taking over or playing does not restart it. `playback` may be NULL. [exclusive] */
bool quarry_play(quarry_db db, quarry_handle node, const char *clip, const quarry_playback *playback);

/* Adds a looping clip to those that are playing, or sets its weight if it is one. [exclusive] */
bool quarry_blend(quarry_db db, quarry_handle node, const char *clip, float weight);

/* Lets an animation graph choose the clips, from its first state. [exclusive] */
bool quarry_run_graph(quarry_db db, quarry_handle node, quarry_handle graph);

/* Sets a parameter of that graph. To pull a trigger, set it to 1. [exclusive] */
bool quarry_set_parameter(quarry_db db, quarry_handle node, const char *name, float value);

/* Ends every clip and any graph, and leaves the pose as it is. [exclusive] */
bool quarry_stop(quarry_db db, quarry_handle node);

typedef struct quarry_playing {
    const char *clip;     /* the one that was started last, or "" */
    const char *state;    /* of the graph, or "" */
    float time, duration; /* of that clip, in seconds */
    bool done;            /* it holds its last pose, or nothing is playing */
    uint8_t reserved[39];
} quarry_playing;

/* [exclusive] */
bool quarry_get_playing(quarry_db db, quarry_handle node, quarry_playing *playing);

/* The next two write at most `capacity` items, and return how many the mesh instance has.
 * Zero is no failure for one that has none. */

/* For each joint, the matrix that takes vertices to the world as of the last update. [shared] */
size_t quarry_get_joint_matrices(quarry_db db, quarry_handle instance, quarry_affine *matrices, size_t capacity);

/* [shared] */
size_t quarry_get_morph_weights(quarry_db db, quarry_handle instance, float *weights, size_t capacity);

/* Sets the first morph weights, and ignores any beyond the mesh's morphs. [exclusive] */
bool quarry_set_morph_weights(quarry_db db, quarry_handle instance, const float *weights, size_t count);

/* ==== The draw list ========================================================================= */

/* The matrix of the camera that is attached to a node, as of the last update, with depth from
 * -1 to 1. `aspect` is the viewport's width over its height. [shared] */
bool quarry_get_view_projection(quarry_db db, quarry_handle node, float aspect, quarry_mat4 *matrix);

typedef struct quarry_viewpoint {
    quarry_mat4 view_projection; /* with any range of depth; zero sees everything */
    uint32_t height;             /* of the viewport, in pixels; default 1080 */
    uint8_t reserved[60];
} quarry_viewpoint;

/* A view holds the memory of a draw list. Keep one for each camera. [shared] */
quarry_view quarry_create_view(quarry_db db);

/* [exclusive] */
bool quarry_destroy_view(quarry_db db, quarry_view view);

/* The visible instances of one submesh with one material: one instanced call. */
typedef struct quarry_batch {
    quarry_handle mesh;
    quarry_handle material; /* zero for the default material */
    uint32_t submesh;
    uint32_t first, count;  /* in the list's worlds and instances */
    bool skinned;           /* the worlds are identities: see quarry_get_joint_matrices */
    bool mirrored;          /* the faces come out clockwise */
    uint8_t reserved[18];
} quarry_batch;

typedef struct quarry_draw quarry_draw;

/* Borrowed, and also ended by the view's next use or its destruction. */
typedef struct quarry_draw_list {
    const quarry_batch *batches;    /* in order of material, then of mesh */
    const quarry_draw *draws;       /* one for each batch from quarry_see; NULL from quarry_cull */
    size_t count;                   /* of batches */
    const quarry_affine *worlds;
    const quarry_handle *instances; /* the mesh instance of each world */
    size_t instance_count;
    uint8_t reserved[48];
} quarry_draw_list;

/* Lists what is not hidden and, as of the last update, may be in sight, whether it has loaded
 * or not. `from` may be NULL. Threads may cull at once, each with its own view. [shared] */
bool quarry_cull(quarry_db db, quarry_view view, const quarry_viewpoint *from, quarry_draw_list *list);

/* ==== Uploads =============================================================================== */

/* Give Quarry a device, and it uploads every mesh and texture that has a reference, a little in
 * each update, coarse to fine and within the budgets. Or upload parts yourself, as events come. */

typedef uint32_t quarry_format; /* Integer channels are normalised, and alpha is straight. */
enum {
    QUARRY_FORMAT_R8 = 1, /* shown as grey */
    QUARRY_FORMAT_RG8 = 2,
    QUARRY_FORMAT_RGBA8 = 3,
    QUARRY_FORMAT_RGBA16 = 4,
    QUARRY_FORMAT_RGBA16F = 5,
    QUARRY_FORMAT_RGBA32F = 6,
    QUARRY_FORMAT_BC1 = 7,
    QUARRY_FORMAT_BC2 = 8,
    QUARRY_FORMAT_BC3 = 9,
    QUARRY_FORMAT_BC4 = 10, /* shown as grey */
    QUARRY_FORMAT_BC4_SIGNED = 11,
    QUARRY_FORMAT_BC5 = 12,
    QUARRY_FORMAT_BC5_SIGNED = 13,
    QUARRY_FORMAT_BC6H = 14,
    QUARRY_FORMAT_BC6H_SIGNED = 15,
    QUARRY_FORMAT_BC7 = 16
};

typedef uint32_t quarry_usage;
enum { QUARRY_USAGE_VERTICES = 0, QUARRY_USAGE_INDICES = 1, QUARRY_USAGE_STORAGE = 2 };

/* Your own number for a buffer or a texture, such as a pointer. Zero is none. */
typedef uint64_t quarry_object;

typedef struct quarry_buffer_spec {
    uint64_t size;
    quarry_usage usage;
    uint8_t reserved[20];
} quarry_buffer_spec;

/* Sides may have any length, and mips may stop short of 1x1. */
typedef struct quarry_texture_spec {
    quarry_format format;
    uint32_t width, height, layers, mips;
    bool srgb;
    bool cube; /* each six layers are the faces +X, -X, +Y, -Y, +Z and -Z */
    uint8_t reserved[26];
} quarry_texture_spec;

/* Whole rows of one layer of one mip, in pixels, from the top. In a compressed format y is a
 * multiple of 4, and so is the height unless the region ends the mip. Rows are not padded. */
typedef struct quarry_region { uint32_t mip, layer, y, width, height; } quarry_region;

typedef uint32_t quarry_outcome;
enum {
    QUARRY_DEVICE_OK = 0,
    QUARRY_DEVICE_FAILED = 1,        /* this and the next fail the one asset */
    QUARRY_DEVICE_OUT_OF_MEMORY = 2,
    QUARRY_DEVICE_LOST = 3           /* every object is gone: Quarry destroys none of them */
};

/* All callbacks but `supports` run only within quarry_update and quarry_close, on the thread
 * that called those. The pointers that they are given last until they return. */
typedef struct quarry_device {
    void *user;

    /* Whether such a texture can be sampled; Quarry converts what cannot. It must hold for RGBA8,
     * and for RGBA16F without sRGB. It runs on any thread. NULL supports everything. */
    bool (*supports)(void *user, const quarry_texture_spec *spec);

    /* Around a frame's calls, if it has any. Either may be NULL. */
    quarry_outcome (*begin)(void *user);
    quarry_outcome (*end)(void *user);

    /* The offset is a multiple of 4, and so is the size unless the data ends the buffer. */
    quarry_outcome (*create_buffer)(void *user, const quarry_buffer_spec *spec, quarry_object *buffer);
    quarry_outcome (*write_buffer)(void *user, quarry_object buffer, uint64_t offset, quarry_bytes data);

    quarry_outcome (*create_texture)(void *user, const quarry_texture_spec *spec, quarry_object *texture);
    quarry_outcome (*write_texture)(void *user, quarry_object texture, const quarry_region *region, quarry_bytes data);

    /* A mip and all coarser ones are now written, and sampling must keep to those. May be NULL,
     * if you clamp to the mip that quarry_get_gpu_texture gives. */
    quarry_outcome (*reveal)(void *user, quarry_object texture, uint32_t mip);

    /* Free the object once the GPU has finished what was drawn with it. */
    void (*destroy)(void *user, quarry_object object);

    uint8_t reserved[112];
} quarry_device;

/* Gives the database a device, and keeps a copy of the struct. Calling it again is for after a
 * loss: the old device's objects are forgotten, and all is uploaded anew. [exclusive] */
bool quarry_set_device(quarry_db db, const quarry_device *device);

/* The functions from here on need a device. The objects that they give last until the next update. */

typedef uint32_t quarry_showing;
enum {
    QUARRY_SHOWING_ASSET = 0,   /* at some level of detail */
    QUARRY_SHOWING_LOADING = 1, /* a grey texture, or a box */
    QUARRY_SHOWING_FAILURE = 2, /* magenta checks, or an octahedron */
    QUARRY_SHOWING_NOTHING = 3  /* not even a placeholder is on the device: the object is zero */
};

typedef uint32_t quarry_topology;
enum { QUARRY_TOPOLOGY_TRIANGLES = 0, QUARRY_TOPOLOGY_LINES = 1, QUARRY_TOPOLOGY_POINTS = 2 };

typedef struct quarry_attribute quarry_attribute;

/* How to draw a batch. Go by this and not by the mesh's record, which may be newer. */
struct quarry_draw {
    quarry_object vertices, indices;
    quarry_object deltas; /* see quarry_mesh_level; zero without morphs */
    const quarry_attribute *attributes;
    uint32_t attribute_count, stride;
    uint32_t vertex_count;
    uint32_t first_index, index_count;
    uint32_t index_size; /* 2 or 4 bytes */
    quarry_topology topology;
    uint32_t level;      /* of detail; 0 is the finest */
    uint32_t morph_count, morph_width;
    quarry_showing showing;
    uint8_t reserved[20];
};

/* quarry_cull, with each batch split by level of detail and given its buffers. What is not yet
 * on the device gets a placeholder, fitted to it. What is seen is uploaded first. Detail
 * depends on the viewpoint, so here that cannot be NULL or zero. [exclusive] */
bool quarry_see(quarry_db db, quarry_view view, const quarry_viewpoint *from, quarry_draw_list *list);

typedef struct quarry_gpu_texture {
    quarry_object object;
    quarry_texture_spec spec; /* of the object, which may have fewer mips or another format */
    uint32_t mip;             /* its finest that may be sampled */
    quarry_showing showing;
    uint8_t reserved[16];
} quarry_gpu_texture;

/* What to sample for a texture: as much as has been uploaded, or else a placeholder. [shared] */
bool quarry_get_gpu_texture(quarry_db db, quarry_handle texture, quarry_gpu_texture *result);

/* Says whether an asset keeps its parts in memory once it is on the device, as a mesh that is
 * also collided with should. Parts that have gone are back in a later update. [exclusive] */
bool quarry_keep_parts(quarry_db db, quarry_handle asset, bool keep);

/* Says how long a frame's work took, without any wait for the display. While frames keep
 * missing the budget's frame_seconds, meshes lose detail. [exclusive] */
bool quarry_report_frame(quarry_db db, float seconds);

/* ==== Records =============================================================================== */

/* These are the bytes that a pak stores. Each record starts with its own handle, and may grow
 * at its end. Beside each span is the type of its items, which never grow. Colours are linear. */

typedef struct quarry_mesh_instance {
    quarry_handle self, node, mesh;
    quarry_handle skin; /* zero if it is rigid */
} quarry_mesh_instance;

typedef uint8_t quarry_semantic;
enum {
    QUARRY_SEMANTIC_POSITION = 0,
    QUARRY_SEMANTIC_NORMAL = 1,  /* zero where the source had none */
    QUARRY_SEMANTIC_TANGENT = 2, /* likewise; w is the sign of the bitangent */
    QUARRY_SEMANTIC_UV = 3,      /* from the top left */
    QUARRY_SEMANTIC_COLOR = 4,
    QUARRY_SEMANTIC_JOINTS = 5,
    QUARRY_SEMANTIC_WEIGHTS = 6
};

typedef uint8_t quarry_component;
enum {
    QUARRY_COMPONENT_FLOAT32 = 0,
    QUARRY_COMPONENT_FLOAT16 = 1,
    QUARRY_COMPONENT_UNORM16 = 2,
    QUARRY_COMPONENT_SNORM16 = 3,
    QUARRY_COMPONENT_UINT16 = 4,
    QUARRY_COMPONENT_UNORM8 = 5,
    QUARRY_COMPONENT_SNORM8 = 6,
    QUARRY_COMPONENT_UINT8 = 7
};

/* One field of an interleaved vertex. */
struct quarry_attribute {
    quarry_semantic semantic;
    uint8_t set;     /* which of several UV, colour, joint or weight sets */
    quarry_component component;
    uint8_t width;   /* numbers in the field, 1 to 4 */
    uint32_t offset; /* in the vertex, a multiple of 4 */
};

typedef struct quarry_submesh {
    quarry_span slot; /* char: the name by which quarry_set_material picks it */
    quarry_topology topology;
} quarry_submesh;

typedef struct quarry_index_range { uint32_t first, count; } quarry_index_range;

typedef struct quarry_mesh_level {
    quarry_part vertices, indices;
    quarry_part deltas;  /* floats: for each morph, morph_width for each vertex */
    uint32_t vertex_count, index_count;
    uint32_t index_size; /* 2 or 4 bytes */
    float error;         /* how far the surface may be from full detail, in the mesh's units */
    quarry_span ranges;  /* quarry_index_range: one for each submesh */
} quarry_mesh_level;

typedef struct quarry_morph {
    quarry_span name; /* char */
    float weight;     /* what an instance starts with */
} quarry_morph;

/* The material of one submesh in a named look, as in KHR_materials_variants. */
typedef struct quarry_material_variant {
    quarry_span name; /* char */
    uint32_t submesh;
    quarry_ref material;
} quarry_material_variant;

/* The material of submesh n is the ref n + 1, which is a gap for the default material. */
typedef struct quarry_mesh {
    quarry_handle self;
    quarry_box bounds;        /* of the vertices, without morphs or skinning */
    quarry_box reach;         /* the same, widened for every morph at weights from 0 to 1 */
    quarry_sphere sphere;
    uint32_t stride;          /* bytes in a vertex */
    uint32_t morph_width;     /* 3 for a change of position, 6 with the normal's, 9 with the tangent's */
    quarry_span attributes;   /* quarry_attribute */
    quarry_span submeshes;    /* quarry_submesh */
    quarry_span levels;       /* quarry_mesh_level: full detail first */
    quarry_span morphs;       /* quarry_morph */
    quarry_span joint_bounds; /* quarry_box: the reach of the vertices that each joint moves */
    quarry_span variants;     /* quarry_material_variant */
    quarry_span unweighted;   /* quarry_box: the reach of those that no joint moves, if any */
} quarry_mesh;

enum {
    QUARRY_TEXTURE_SRGB = 1,
    QUARRY_TEXTURE_NORMAL_MAP = 2, /* in tangent space; with two channels, z is implied */
    QUARRY_TEXTURE_CUBE_MAP = 4
};

/* Mip n is the part n + 1, the largest first. It holds each layer in turn, top row first. */
typedef struct quarry_texture {
    quarry_handle self;
    uint32_t width, height, layers, mips;
    quarry_format format;
    uint32_t flags; /* QUARRY_TEXTURE_ bits */
} quarry_texture;

typedef uint16_t quarry_slot; /* What a material uses a texture for. Channels are as in glTF. */
enum {
    QUARRY_SLOT_BASE_COLOR = 0,
    QUARRY_SLOT_METALLIC_ROUGHNESS = 1,
    QUARRY_SLOT_NORMALS = 2,
    QUARRY_SLOT_OCCLUSION = 3,
    QUARRY_SLOT_EMISSIVE = 4,
    QUARRY_SLOT_SPECULAR = 5,
    QUARRY_SLOT_SPECULAR_COLOR = 6,
    QUARRY_SLOT_CLEARCOAT = 7,
    QUARRY_SLOT_CLEARCOAT_ROUGHNESS = 8,
    QUARRY_SLOT_CLEARCOAT_NORMALS = 9,
    QUARRY_SLOT_SHEEN_COLOR = 10,
    QUARRY_SLOT_SHEEN_ROUGHNESS = 11,
    QUARRY_SLOT_TRANSMISSION = 12,
    QUARRY_SLOT_DIFFUSE_TRANSMISSION = 13,
    QUARRY_SLOT_DIFFUSE_TRANSMISSION_COLOR = 14,
    QUARRY_SLOT_THICKNESS = 15,
    QUARRY_SLOT_IRIDESCENCE = 16,
    QUARRY_SLOT_IRIDESCENCE_THICKNESS = 17,
    QUARRY_SLOT_ANISOTROPY = 18,
    QUARRY_SLOT_SPECULAR_GLOSSINESS = 19,
    QUARRY_SLOT_ROUGHNESS = 20, /* this and the rest are in the red channel */
    QUARRY_SLOT_METALLIC = 21,
    QUARRY_SLOT_OPACITY = 22,
    QUARRY_SLOT_HEIGHT = 23
};

typedef uint8_t quarry_wrap;
enum { QUARRY_WRAP_REPEAT = 0, QUARRY_WRAP_CLAMP = 1, QUARRY_WRAP_MIRROR = 2 };

enum {
    QUARRY_FILTER_MAGNIFY_NEAREST = 1,
    QUARRY_FILTER_MINIFY_NEAREST = 2,
    QUARRY_FILTER_MIP_NEAREST = 4,
    QUARRY_FILTER_NO_MIPS = 8
};

typedef struct quarry_sampler {
    quarry_wrap wrap_u, wrap_v;
    uint16_t filter; /* QUARRY_FILTER_ bits; none is trilinear */
} quarry_sampler;

typedef struct quarry_texture_binding {
    quarry_slot slot;
    uint16_t uv_set;
    quarry_ref texture;
    quarry_sampler sampler;
    float strength;  /* the scale of a normal or height map, or the strength of occlusion */
    float offset[2]; /* as in KHR_texture_transform: scale, then rotation in radians, then offset */
    float rotation;
    float scale[2];
} quarry_texture_binding;

typedef uint32_t quarry_alpha;
enum { QUARRY_ALPHA_OPAQUE = 0, QUARRY_ALPHA_MASK = 1, QUARRY_ALPHA_BLEND = 2 };

enum { QUARRY_MATERIAL_DOUBLE_SIDED = 1, QUARRY_MATERIAL_UNLIT = 2 };

/* glTF's metallic-roughness material, with its KHR extensions. The default material is glTF's:
 * white, opaque, and with metallic and roughness of 1. */
typedef struct quarry_material {
    quarry_handle self;
    float base_color[4];
    float metallic, roughness;
    float emissive[3], emissive_strength;
    quarry_alpha alpha;
    float alpha_cutoff;
    uint32_t flags; /* QUARRY_MATERIAL_ bits */
    float ior;
    float specular, specular_color[3];
    float clearcoat, clearcoat_roughness;
    float sheen_color[3], sheen_roughness;
    float transmission;
    float diffuse_transmission, diffuse_transmission_color[3];
    float thickness;
    float attenuation_distance, attenuation_color[3]; /* a distance of 0 is no attenuation */
    float dispersion;
    float iridescence, iridescence_ior, iridescence_thickness[2]; /* least and most, in nanometres */
    float anisotropy, anisotropy_rotation;                        /* in radians */
    quarry_span textures; /* quarry_texture_binding: in order of slot, at most one for each */
    quarry_span shaders;  /* quarry_ref */
} quarry_material;

typedef uint32_t quarry_projection;
enum { QUARRY_PROJECTION_PERSPECTIVE = 0, QUARRY_PROJECTION_ORTHOGRAPHIC = 1 };

/* Looks down the -Z axis of its node, with +Y up. */
typedef struct quarry_camera {
    quarry_handle self;
    quarry_projection projection;
    float field_of_view;         /* vertical, in degrees; perspective only */
    float half_height;           /* orthographic only */
    float aspect;                /* width over height; 0 is the viewport's */
    float near_plane, far_plane; /* a far plane of 0 is none */
} quarry_camera;

typedef uint32_t quarry_light_kind;
enum { QUARRY_LIGHT_POINT = 0, QUARRY_LIGHT_SPOT = 1, QUARRY_LIGHT_DIRECTIONAL = 2 };

/* Shines down the -Z axis of its node. */
typedef struct quarry_light {
    quarry_handle self;
    quarry_light_kind kind;
    float color[3];
    float intensity;              /* candela, or lux for a directional light */
    float range;                  /* 0 is no limit */
    float inner_cone, outer_cone; /* degrees from the axis, between which a spot light fades */
} quarry_light;

typedef struct quarry_animation {
    quarry_handle self;
    float duration; /* in seconds */
} quarry_animation;

typedef uint32_t quarry_encoding; /* Samples are interleaved and little-endian. */
enum {
    QUARRY_ENCODING_PCM8 = 1, /* unsigned */
    QUARRY_ENCODING_PCM16 = 2,
    QUARRY_ENCODING_PCM24 = 3,
    QUARRY_ENCODING_PCM32 = 4,
    QUARRY_ENCODING_PCM_FLOAT = 5,
    QUARRY_ENCODING_OGG_VORBIS = 6, /* this and the next are the whole file, for you to decode */
    QUARRY_ENCODING_OGG_OPUS = 7
};

typedef struct quarry_audio {
    quarry_handle self;
    uint64_t frames; /* samples in each channel */
    uint32_t rate, channels;
    quarry_encoding encoding;
    quarry_part data;
} quarry_audio;

typedef struct quarry_video {
    quarry_handle self;
    uint32_t width, height;
    float duration;               /* in seconds; 0 if the file does not say */
    quarry_part data;             /* the whole file */
    quarry_span container, codec; /* char */
} quarry_video;

typedef struct quarry_script {
    quarry_handle self;
    quarry_span language; /* char, such as "lua" */
    quarry_part source;   /* UTF-8, without a NUL */
} quarry_script;

typedef uint32_t quarry_language;
enum {
    QUARRY_LANGUAGE_GLSL = 1,
    QUARRY_LANGUAGE_HLSL = 2,
    QUARRY_LANGUAGE_SPIRV = 3,
    QUARRY_LANGUAGE_DIRECTX_BYTECODE = 4
};

typedef uint32_t quarry_stage;
enum {
    QUARRY_STAGE_NONE = 0, /* an include, or a file that does not say */
    QUARRY_STAGE_VERTEX = 1,
    QUARRY_STAGE_TESS_CONTROL = 2,
    QUARRY_STAGE_TESS_EVALUATION = 3,
    QUARRY_STAGE_GEOMETRY = 4,
    QUARRY_STAGE_FRAGMENT = 5,
    QUARRY_STAGE_COMPUTE = 6
};

/* Its dependencies are the files that it includes. */
typedef struct quarry_shader {
    quarry_handle self;
    quarry_language language;
    quarry_stage stage;
    quarry_part code;
} quarry_shader;

typedef struct quarry_font {
    quarry_handle self;
    quarry_span family, style; /* char */
    uint32_t glyphs;
    quarry_part data;          /* the whole file */
} quarry_font;

typedef uint32_t quarry_shape;
enum {
    QUARRY_SHAPE_BOX = 0,
    QUARRY_SHAPE_SPHERE = 1,
    QUARRY_SHAPE_CAPSULE = 2, /* along Y */
    QUARRY_SHAPE_HULL = 3,
    QUARRY_SHAPE_MESH = 4
};

/* Centred on its node. */
typedef struct quarry_collider {
    quarry_handle self;
    quarry_shape shape;
    quarry_vec3 extent;  /* half the size of a box */
    float radius;        /* of a sphere or a capsule */
    float half_height;   /* of a capsule, without its caps */
    quarry_ref material; /* a physics material */
    uint32_t vertex_count, triangle_count;
    quarry_part vertices, indices; /* of a hull or a mesh: quarry_vec3, and uint32_t in threes */
} quarry_collider;

typedef struct quarry_physics_material {
    quarry_handle self;
    float static_friction, dynamic_friction, restitution;
    float density; /* kilograms a cubic metre */
} quarry_physics_material;

/* A file that Quarry stores without reading it. */
typedef struct quarry_data {
    quarry_handle self;
    quarry_part bytes;
} quarry_data;

/* An error here means a 32-bit target, or a #pragma pack around this header. */
typedef char quarry_needs_natural_64_bit_layout[sizeof(void *) == 8 && sizeof(quarry_data) == 16 ? 1 : -1];

#ifdef __cplusplus
}
#endif

#endif
