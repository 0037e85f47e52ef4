// A world with a collider of every kind, and a hash of all that it answers. Results have no stray bytes, so their
// bytes are hashed as they are.
#pragma once

#include "support.h"

enum { SIDE = 9, COLLIDERS = 48, PAIRS = 256, ROOM = 1024 };

// What the colliders point to. A file names each of these by its place here.
typedef struct Assets {
    WH_ALIGNED uint8_t field_memory[WH_FIELD_BYTES(SIDE, SIDE)];
    int16_t samples[SIDE][SIDE];
    WhLevel room, ground;
    WhHull cone, pebble;
    WhCompound table;
    uint8_t table_bytes[2048];
} Assets;

typedef struct Scene {
    WH_ALIGNED uint8_t memory[WH_WORLD_BYTES(COLLIDERS, PAIRS)];
    WhWorld world;
} Scene;

static inline void open_assets(Assets *assets) {
    open_files();
    assets->room = level, assets->cone = hull;
    OK(wh_hull_rounded(&hull, 0.125f, &assets->pebble));
    memcpy(assets->table_bytes, table_file.data, table_file.bytes);
    OK(wh_compound_open(&assets->table, assets->table_bytes, table_file.bytes));
    for (int z = 0; z < SIDE; z++) {
        for (int x = 0; x < SIDE; x++) assets->samples[z][x] = (int16_t)((x * 7 + z * 5) % 4 * 10);
    }
    const WhField field = {.samples = assets->samples, .sample_type = WH_SAMPLE_I16, .width = SIDE, .depth = SIDE,
                           .scale = {1, 0.01f, 1}, .can_dig = true};
    OK(wh_field_open(&assets->ground, &field, assets->field_memory, sizeof assets->field_memory));
}

// A solid of each kind in turn. They lie in a heap on the floor of the room, and on the field that pierces it.
static inline WhShape solid_number(const Assets *assets, uint32_t n) {
    const WhVec3 at = V((float)(n % 6) * 1.125f - 3, 0.375f + (float)(n % 5) / 16, (float)(n / 6) * 1.25f - 3);
    const WhVec3 to = V(at.x + 0.75f, at.y + 0.5f, at.z + 0.5f);
    const WhQuat turn = {(float)(n % 3) / 7, (float)n / 11, 0.1f, 1};
    switch (n % 8) {
        case 0: return wh_sphere(at, 0.625f);
        case 1: return wh_aabb(at, to);
        case 2: return wh_obb(at, V(0.5f, 0.5f, 0.75f), turn);
        case 3: return wh_capsule(at, to, 0.5f);
        case 4: return wh_cylinder(at, V(1, (float)(n % 3), 0.5f), 0.5f, 0.5f);
        case 5: return wh_hull(&assets->cone, at, turn, 1);
        case 6: return wh_hull(&assets->pebble, at, turn, -0.75f);
        default: return wh_compound(&assets->table, V(at.x, -0.0625f, at.z), turn, 0.75f);
    }
}

static inline void init_scene(Scene *scene) {
    OK(wh_world_init(&scene->world, COLLIDERS, PAIRS, scene->memory, sizeof scene->memory));
}

static inline void fill_scene(Scene *scene, const Assets *assets) {
    const WhShape levels[] = {wh_level(&assets->room, ORIGIN, UNTURNED, 1),
                              wh_level(&assets->ground, V(-4, -0.125f, -4), (WhQuat){0, 0.03f, 0, 1}, 1)};
    WhHandle it;
    init_scene(scene);
    for (uint32_t n = 0; n < 2; n++) OK(wh_world_insert(&scene->world, &levels[n], NULL, n, &it));
    for (uint32_t n = 0; n < 32; n++) {
        const WhShape shape = solid_number(assets, n);
        OK(wh_world_insert(&scene->world, &shape, &(WhLayers){1u << n % 3, 7}, (uint64_t)n << 33, &it));
        OK(wh_world_set_margin(&scene->world, it, (float)(n % 4) / 32));
        OK(wh_world_set_group(&scene->world, it, n / 2 % 3));
    }
    OK(wh_world_update(&scene->world, NULL));
}

// Fowler, Noll and Vo's hash, FNV-1a.
static inline void mix_bytes(uint32_t *hash, const void *data, size_t bytes) {
    for (size_t at = 0; at < bytes; at++) *hash = (*hash ^ ((const uint8_t *)data)[at]) * 16777619u;
}

// Hashes the one `out` of a call.
#define MIX(hash, Type, call)              \
    do {                                   \
        Type out;                          \
        OK(call);                          \
        mix_bytes(hash, &out, sizeof out); \
    } while (0)

// Hashes what a call lists in `LIST`, which must be something.
#define MIX_LIST(hash, Type, call)                 \
    do {                                           \
        static Type out[ROOM];                     \
        uint32_t count;                            \
        OK(call);                                  \
        CHECK(count > 0);                          \
        mix_bytes(hash, out, count * sizeof *out); \
    } while (0)
#define LIST out, ROOM, &count

static inline uint32_t hash_of_answers(const WhWorld *world, const Assets *assets) {
    uint32_t hash = 2166136261u;
    MIX_LIST(&hash, WhHandlePair, wh_world_pairs(world, WH_TOUCHING, LIST));
    MIX_LIST(&hash, WhContact, wh_world_contacts(world, 0.02f, LIST));
    MIX_LIST(&hash, WhContact, wh_world_contacts_with(world, &(WhContactSearch){.merged = true}, 0, LIST));
    const WhWalk walk = wh_default_walk();
    for (uint32_t n = 0; n < 32; n++) {
        const WhShape shape = solid_number(assets, n);
        const WhShape body = wh_cylinder(V((float)n / 4 - 4, 2.5f, 2), V(0, 1, 0), 0.5f, 0.25f);
        const WhRay ray = {{(float)(n % 6) * 1.125f - 3, 3, (float)(n / 6) * 1.25f - 3}, {0.01f, -1, 0.02f}, 9};
        const WhSwing swing = wh_swing_between(ray.origin, UNTURNED, ORIGIN, (WhQuat){0.5f, 0.25f, 0, 1});
        MIX(&hash, WhRayHit, wh_world_cast(world, NULL, &ray, &out));
        MIX(&hash, WhRayHit, wh_level_cast(&assets->ground, &(WhRay){{(float)n / 4, 3, 2.5f}, ray.direction, 9}, &out));
        MIX_LIST(&hash, WhRayHit, wh_world_cast_all(world, NULL, &ray, LIST));
        MIX_LIST(&hash, WhPart, wh_world_overlaps(world, NULL, &shape, LIST));
        MIX_LIST(&hash, WhContact, wh_world_shape_contacts(world, NULL, &shape, 0.02f, n % 2, LIST));
        MIX(&hash, WhShapeHit, wh_world_sweep(world, NULL, &body, V(0, -3, -1), &out));
        MIX(&hash, WhSwingHit, wh_world_swing(world, NULL, &body, &swing, &out));
        MIX(&hash, WhStep, wh_world_walk(world, NULL, &body, V(0.5f, -3, 0), &walk, NULL, NULL, &out));
    }
    return hash;
}
