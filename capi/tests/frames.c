// The calls of a solver's frame, and the kinds of shape that it meets, against answers that can be worked out by hand.

#include "scene.h"

#define NEAR(found, wanted) CHECK(fabsf((found) - (wanted)) < 1e-4f)
#define PI 3.14159265f

static const WhRay DOWN = {{0, 9, 0}, {0, -1, 0}, INFINITY};
static Assets assets;
static WhContact contacts[ROOM];
static WhRayHit hit, hits[16];
static uint32_t count;

// Leaves the stack full of one byte, as any earlier call may.
static void soil_stack(int byte) {
    volatile uint8_t stack[4096];
    for (size_t at = 0; at < sizeof stack; at++) stack[at] = (uint8_t)byte;
}

static void equal_bytes(void) {
    for (uint32_t n = 0; n < 8; n++) {
        WhShape shapes[2];
        WhWalk walks[2];
        for (int i = 0; i < 2; i++) {
            memset(&shapes[i], i, sizeof *shapes), memset(&walks[i], i, sizeof *walks), memset(&hits[i], i, sizeof hit);
            soil_stack(i + 1);
            shapes[i] = solid_number(&assets, n), walks[i] = wh_default_walk();
            OK(wh_level_cast(&level, &DOWN, &hits[i]));
        }
        CHECK(!memcmp(&shapes[0], &shapes[1], sizeof *shapes) && !memcmp(&walks[0], &walks[1], sizeof *walks));
        CHECK(!memcmp(&hits[0], &hits[1], sizeof hit));
    }
}

static void padded_to_a_sector(void) {
    WH_ALIGNED static uint8_t sector[4096];
    for (int byte = 0; byte < 256; byte += 255) {
        WhLevel room;
        WhHull cone;
        WhCompound desk;
        OK(wh_level_open(&room, memcpy(memset(sector, byte, 4096), level_file.data, level_file.bytes), 4096));
        OK(wh_level_triangle_count(&room, &count));
        CHECK(count == TRIANGLES);
        OK(wh_level_open(&room, sector, level_file.bytes + 1));
        OK(wh_hull_open(&cone, memcpy(memset(sector, byte, 4096), hull_file.data, hull_file.bytes), 2048));
        OK(wh_compound_open(&desk, memcpy(memset(sector, byte, 4096), table_file.data, table_file.bytes), 4096));
        OK(wh_compound_part_count(&desk, &count));
        CHECK(count == 4);
    }
}

static void hulls(void) {
    WhVec3 vertices[7];
    uint32_t numbers[64], faces = 0;
    OK(wh_hull_vertices(&hull, vertices, 7, &count));
    CHECK(count == 7);
    OK(wh_hull_faces(&hull, numbers, 64, &count));
    for (const uint32_t *face = numbers; face < numbers + count; face += 1 + *face, faces++) {
        // Seen from above, the base runs clockwise, and each side counter-clockwise.
        const WhVec3 a = vertices[face[1]], b = vertices[face[2]], c = vertices[face[3]];
        CHECK(((b.z - a.z) * (c.x - a.x) - (b.x - a.x) * (c.z - a.z) > 0) == (*face == 3));
    }
    CHECK(faces == 7 && count == 7 + 6 * 4);

    WhHull pebble = hull;
    OK(wh_hull_rounded(&pebble, 0.5f, &pebble));
    const WhShape placed = wh_hull(&pebble, ORIGIN, UNTURNED, 2);
    OK(wh_cast(&placed, &DOWN, &hit));
    NEAR(hit.point.y, 1.5f);
}

static void cylinders_and_batches(void) {
    static const float x[] = {0, 3, 6}, zeros[3], ones[] = {1, 1, 1};
    static const float places[] = {1.25f, 4.75f, 99}, halves[] = {0.5f, 0.5f, 0.5f};
    const WhBatch barrels = {WH_CYLINDER, 3, {x, zeros, zeros, ones, ones, zeros, ones, zeros}};
    // The spheres' other columns have no values.
    WhBatch both[2];
    both[0].kind = WH_SPHERE, both[0].count = 3, both[1] = barrels;
    both[0].columns[0] = places, both[0].columns[1] = both[0].columns[2] = zeros, both[0].columns[3] = halves;
    WhPair pairs[4];
    OK(wh_batch_pairs(&both[0], &barrels, pairs, 4, &count));
    CHECK(count == 2 && pairs[0].a + pairs[1].a == 1 && pairs[0].b == 2 * pairs[0].a && pairs[1].b == 2 * pairs[1].a);

    WH_ALIGNED static uint8_t memory[WH_TREE_BYTES(6)];
    WhTree tree;
    OK(wh_tree_init(&tree, 6, memory, sizeof memory));
    OK(wh_tree_rebuild(&tree, both, 2, 0, NULL));
    OK(wh_tree_contacts(&tree, NULL, contacts, ROOM, &count));
    CHECK(count == 2 && contacts[0].b.index == 3 + 2 * contacts[0].a.index);
    NEAR(contacts[0].manifold.points[0].distance, -0.25f);
    OK(wh_tree_cast(&tree, NULL, &DOWN, &hit));
    CHECK(hit.part.index == 3 && hit.point.y == 1);
}

static void compounds(void) {
    const WhShape desk = wh_compound(&table, V(-3, -0.01f, 3), UNTURNED, 1);
    const WhShape room = wh_level(&level, ORIGIN, UNTURNED, 1);
    OK(wh_cast(&desk, &(WhRay){{-3, 9, 3}, {0, -1, 0}, 99}, &hit));
    CHECK(hit.part.index == 3);
    NEAR(hit.point.y, 1.24f);

    const WhShape floor = wh_aabb(V(-9, -1, -9), V(9, 0, 9));
    for (int is_level = 0; is_level < 2; is_level++) {
        OK(wh_contacts(&desk, is_level ? &room : &floor, 0, true, contacts, ROOM, &count));
        CHECK(count == 2 && contacts[0].a.index + contacts[1].a.index == 3 && contacts[0].manifold.count == 4);
        CHECK(is_level ? contacts[0].b.tag == contacts[0].b.index + 1 : contacts[0].b.index == WH_NO_INDEX);
        NEAR(contacts[0].manifold.normal.y, -1);
    }
}

static void swings(void) {
    // The sword is clear of the post at both ends of its half turn.
    const WhShape post = wh_capsule(V(0, 0, -1), V(0, 2, -1), 0.01f), sword = wh_capsule(V(0, 1, 0), V(1.5f, 1, 0), 0);
    const WhSwing slash = {{0, 1, 0}, {0, 0, 0}, {0, PI, 0}}, parry = {{0, 0, 0}, {0, 0, 0}, {0, -PI, 0}};
    WhSwingHit strike;
    OK(wh_swing(&sword, &slash, &post, NULL, &strike));
    CHECK(strike.found && !strike.stopped_early);
    NEAR(strike.time, 0.5f - asinf(0.01f) / PI);
    OK(wh_swing(&sword, &slash, &post, &parry, &strike));
    NEAR(strike.time, 0.25f - asinf(0.01f) / PI / 2);

    const WhShape pole = wh_capsule(V(-3, 1, 3), V(-3, 1, 5), 0.01f);
    const WhSwing fall = wh_swing_between(V(-3, 1, 3), UNTURNED, V(-3, 1, 3), (WhQuat){1, 0, 0, 1});
    NEAR(fall.rotation.x, PI / 2);
    OK(wh_level_swing(&level, &pole, &fall, &strike));
    CHECK(strike.part.tag == strike.part.index + 1);
    NEAR(strike.time, asinf(0.495f) / (PI / 2));
}

// More pairs than are sorted at a time, of which every other one keeps its manifold.
static void lists_of_pairs(void) {
    enum { LEN = 150 };
    static WhKeptManifold kept[LEN];
    static WhShape shapes[LEN];
    static WhShapePair pairs[LEN];
    static WhManifold patches[LEN], alone;
    WhShape floor = wh_aabb(V(-99, -1, -99), V(99, 0.25f, 99));
    for (uint32_t n = 0; n < LEN; n++) {
        shapes[n] = solid_number(&assets, n % 37);
        pairs[n] = (WhShapePair){&floor, &shapes[n], (float)(n % 3) / 8, n % 2 ? &kept[n] : NULL};
    }
    OK(wh_manifolds(pairs, LEN, 0.01f, patches));
    for (uint32_t n = 0; n < LEN; n++) {
        OK(wh_manifold(&floor, &shapes[n], pairs[n].margin, &alone));
        CHECK(memcmp(&alone, &patches[n], sizeof alone) == 0);
    }

    // A kept manifold follows a small move, and so outlasts its margin. A large move ends it.
    const WhShape chest = wh_aabb(V(0, 0.25f, 0), V(1, 1, 1));
    const WhShapePair pair = {&floor, &chest, 0, &kept[0]};
    const float tops[] = {0.25f, 0.249f, 0.2f, 0.249f};
    for (int frame = 0; frame < 4; frame++) {
        floor.as.aabb.min.y = tops[frame] - 1, floor.as.aabb.max.y = tops[frame];
        OK(wh_manifolds(&pair, 1, 0.01f, patches));
        CHECK(patches[0].count == (frame < 2 ? 4u : 0u));
        if (patches[0].count > 0) NEAR(patches[0].points[0].distance, 0.25f - tops[frame]);
    }

    // So does another margin.
    for (int frame = 0; frame < 3; frame++) {
        OK(wh_manifolds(&(WhShapePair){&floor, &chest, frame % 2 ? 0 : 0.5f, &kept[0]}, 1, 0.01f, patches));
        CHECK(patches[0].count == (frame % 2 ? 0u : 4u));
    }
}

static void terrain(void) {
    static float samples[5][5];
    static const uint8_t tags[16] = {1, 1, 1, 1, 2, 2, 2, 2};
    WH_ALIGNED static uint8_t memory[WH_FIELD_BYTES(5, 5)];
    static Scene scene;
    WhLevel ground, dry;
    OK(wh_field_open(&ground, &(WhField){samples, WH_SAMPLE_F32, 5, 5, {2, 0.5f, 2}, 0, 1, tags, true}, memory,
                     sizeof memory));
    OK(wh_level_ignoring(&ground, 1, &dry));
    OK(wh_level_cast(&dry, &(WhRay){{1, 9, 1}, {0, -1, 0}, 99}, &hit));
    CHECK(!hit.found);

    WhWorld *world = &scene.world;
    const WhShape tile = wh_level(&dry, V(10, 0, 0), UNTURNED, 1), ball = wh_sphere(V(14, 5.5f, 4), 1);
    WhHandle floor, rock;
    WhAabb changes, region;
    init_scene(&scene);
    OK(wh_world_insert(world, &tile, NULL, 0, &floor));
    OK(wh_world_insert(world, &ball, NULL, 0, &rock));
    OK(wh_world_update(world, &count));
    CHECK(count == 0);

    // The hill rises far out of the old bounds. The copy of the level sees it, and so does the world.
    OK(wh_field_dig(&ground, (WhArea){2, 2, 2, 1}, (const float[]){5, 3}, &changes));
    CHECK(samples[2][2] == 10 && samples[2][3] == 6 && changes.min.x == 2 && changes.max.x == 8 && changes.max.y == 5);
    OK(wh_level_cast(&dry, &(WhRay){{-9, 4, 4}, {1, 0, 0}, 99}, &hit));
    NEAR(hit.point.x, 3.6f);
    OK(wh_world_reshape(world, floor, &changes, &region));
    CHECK(region.min.x <= 12 && region.min.x > 11.9f);
    OK(wh_world_update(world, &count));
    CHECK(count == 1);

    OK(wh_field_set_holes(&ground, (WhArea){1, 1, 2, 2}, (const bool[]){true, true, true, true}, &changes));
    OK(wh_world_reshape(world, floor, &changes, NULL));
    OK(wh_world_update(world, &count));
    CHECK(count == 0);
    EXPECT(WH_BAD_INDEX, wh_level_triangle(&ground, 2 * (4 + 1), &(WhTriangle){ORIGIN, ORIGIN, ORIGIN}));
}

static void WH_CALL run_backward(void *calls, WhJob *jobs, uint32_t length) {
    // The first is left for the update itself.
    while (--length > 0) OK(wh_job_run(&jobs[length]));
    ++*(int *)calls;
}

// A row of balls on the room's floor, each 0.1 from the next.
static void worlds(void) {
    enum { BALLS = 8, TRIGGER = 2 };
    static Scene scene;
    WhWorld *world = &scene.world;
    WhHandle floor, balls[BALLS], found[BALLS];
    WhJob jobs[3];
    int calls = 0;
    const WhShape room = wh_level(&level, ORIGIN, UNTURNED, 1);
    init_scene(&scene);
    OK(wh_world_insert(world, &room, &(WhLayers){1, ~0u}, 0, &floor));
    for (int n = 0; n < BALLS; n++) {
        const WhShape ball = wh_sphere(V(4 - (float)n, 0.44f, 5.25f), 0.45f);
        OK(wh_world_insert(world, &ball, &(WhLayers){n == 0 ? TRIGGER : 1, ~0u}, 0, &balls[n]));
        OK(wh_world_set_margin(world, balls[n], 0.06f));
        OK(wh_world_set_group(world, balls[n], n >= BALLS - 2 ? 7 : 0));
    }
    OK(wh_world_update_with(world, jobs, 3, run_backward, &calls, &count));
    CHECK(calls == 1 && count == BALLS);
    OK(wh_world_partners(world, floor, found, BALLS, &count));
    CHECK(count == BALLS && memcmp(found, balls, sizeof balls) == 0);

    // Each meets the floor and, by the margins, the next ball. The last two are of one group.
    WhContactSearch search = {.merged = true};
    OK(wh_world_contacts_with(world, &search, 0, contacts, ROOM, &count));
    CHECK(count == BALLS + BALLS - 2);
    const uint32_t all = count;
    uint32_t done = 0;
    for (search.parts = 3; search.part < 3; search.part++, done += count)
        OK(wh_world_contacts_with(world, &search, 0, contacts + all + done, all, &count));
    CHECK(done == all && memcmp(contacts, contacts + all, all * sizeof *contacts) == 0);
    search = (WhContactSearch){.layers = &(WhLayers){~0u, ~(uint32_t)TRIGGER}, .merged = true};
    OK(wh_world_contacts_with(world, &search, 0, contacts, ROOM, &count));
    CHECK(count == all - 2);

    // From near to far is against the order of the handles.
    const WhRay rays[] = {{{-5, 0.4f, 5.25f}, {1, 0, 0}, 10}, {{-5, 0.4f, 5.25f}, {1, 0, 0}, 3}};
    const WhFilter others = {.skipped_group = 7};
    bool are_clear[2];
    OK(wh_world_cast_all(world, &others, &rays[0], hits, 16, &count));
    CHECK(count == BALLS - 2);
    for (uint32_t n = 0; n < count; n++) CHECK(hits[n].part.collider.index == balls[BALLS - 3 - n].index);
    OK(wh_world_lines_of_sight(world, &others, rays, 2, are_clear));
    CHECK(!are_clear[0] && are_clear[1]);
    OK(wh_level_cast_all(&level, &(WhRay){{-3, 9, 5.25f}, {0, -1, 0}, 99}, hits, 16, &count));
    CHECK(count == 2 && hits[0].distance == 4 && hits[1].distance == 9);
    OK(wh_level_lines_of_sight(&level, (const WhRay[]){rays[0], DOWN}, 2, are_clear));
    CHECK(are_clear[0] && !are_clear[1]);

    OK(wh_world_clear(world));
    OK(wh_world_update(world, NULL));
    EXPECT(WH_TOO_SMALL, wh_world_pairs(world, WH_ENDED, NULL, 0, &count));
    CHECK(count == BALLS);
}

int main(void) {
    open_assets(&assets);
    lists_of_pairs();
    equal_bytes();
    padded_to_a_sector();
    hulls();
    cylinders_and_batches();
    compounds();
    swings();
    terrain();
    worlds();
    printf("frames: %ld checks\n", checks);
}
