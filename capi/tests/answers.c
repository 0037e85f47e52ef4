// Calls on one or two shapes, the walker and a world's events must give answers that are known by construction.

#include "support.h"

static bool is_near(float a, float b) { return fabsf(a - b) < 1e-3f; }
static bool is_at(WhVec3 a, WhVec3 b) { return is_near(a.x, b.x) && is_near(a.y, b.y) && is_near(a.z, b.z); }
static bool is_same(WhHandle a, WhHandle b) { return a.index == b.index && a.generation == b.generation; }

static void version(void) {
    CHECK(wh_version() == WH_VERSION);
#ifdef __x86_64__
    CHECK(strcmp(wh_backend(), __builtin_cpu_supports("avx") ? "avx" : "sse2") == 0);
#endif
}

// Each kind, with its top at (0, y, 0), and 1 tall.
enum { KINDS = 6 };
static WhShape with_top_at(int kind, float y) {
    const WhShape shapes[KINDS] = {
        wh_sphere(V(0, y - 0.5f, 0), 0.5f),
        wh_aabb(V(-1, y - 1, -2), V(1, y, 2)),
        wh_obb(V(0, y - 0.5f, 0), V(1, 2, 0.5f), (WhQuat){1, 0, 0, 1}),
        wh_capsule(V(0, y - 0.75f, 0), V(0, y - 0.25f, 0), 0.25f),
        wh_triangle(V(0, y, 0), V(-1, y - 1, 0), V(1, y - 1, 0)),
        wh_hull(&hull, V(0, y - 0.5f, 0), UNTURNED, 2),
    };
    return shapes[kind];
}

static void every_pair_of_kinds(void) {
    for (int first = 0; first < KINDS; first++) {
        const WhShape lower = with_top_at(first, 3);
        WhAabb bounds;
        OK(wh_bounds(&lower, &bounds));
        CHECK(is_near(bounds.min.y, 2) && is_near(bounds.max.y, 3));

        WhRayHit hit;
        OK(wh_cast(&lower, &(WhRay){{0, 7, 0}, {0, -2, 0}, INFINITY}, &hit));
        CHECK(hit.found && is_near(hit.distance, 2) && is_at(hit.point, V(0, 3, 0)));
        CHECK(lower.kind == WH_TRIANGLE || hit.normal.y > 0.8f);
        CHECK(hit.part.index == WH_NO_INDEX && hit.part.collider.generation == 0);
        OK(wh_cast(&lower, &(WhRay){{0, 7, 0}, {0, -2, 0}, 1.9f}, &hit));
        CHECK(!hit.found);

        for (int second = 0; second < KINDS; second++) {
            const WhShape apart = with_top_at(second, 4.5f), sunk = with_top_at(second, 3.9f);
            if (lower.kind == WH_TRIANGLE && apart.kind == WH_TRIANGLE) continue;
            bool touches[2];
            OK(wh_intersects(&lower, &apart, &touches[0]));
            OK(wh_intersects(&lower, &sunk, &touches[1]));
            CHECK(!touches[0] && touches[1]);

            WhSeparation gap;
            OK(wh_separation(&lower, &apart, &gap));
            CHECK(gap.found && is_near(gap.distance, 0.5f) && is_at(gap.normal, V(0, 1, 0)));
            CHECK(is_near(gap.point_a.y, 3) && is_near(gap.point_b.y, 3.5f));

            WhManifold patch;
            OK(wh_manifold(&lower, &apart, 0.4f, &patch));
            CHECK(patch.count == 0);
            OK(wh_manifold(&lower, &apart, 0.51f, &patch));
            CHECK(patch.count > 0 && is_at(patch.normal, V(0, 1, 0)));
            CHECK(is_near(patch.points[0].distance, 0.5f) && is_near(patch.points[0].position.y, 3));
            if (lower.kind == WH_AABB && apart.kind == WH_OBB) CHECK(patch.count == 4);

            WhShapeHit stop;
            OK(wh_sweep(&apart, V(0, -2, 0), &lower, &stop));
            CHECK(stop.found && is_near(stop.time, 0.25f) && stop.normal.y > 0.8f);
            CHECK(is_near(stop.point.y, 3) && stop.depth == 0);
            OK(wh_sweep(&apart, V(0, 2, 0), &lower, &stop));
            CHECK(!stop.found);
        }
    }
}

static void empty_shapes_and_frusta(void) {
    const WhShape ball = wh_sphere(V(0, 0, 0), 1), empty = wh_sphere(V(NAN, 0, 0), 1);
    WhSeparation gap;
    OK(wh_separation(&ball, &empty, &gap));
    CHECK(!gap.found);

    const float x[] = {0, 0, 3}, y[] = {0, 0, 0}, z[] = {2, -2, 2}, radius[] = {0.5f, 0.5f, 0.5f};
    const WhBatch balls = {WH_SPHERE, 3, {x, y, z, radius}};
    WhFrustum frustum;
    uint64_t seen;
    OK(wh_frustum_from_matrix(CAMERA, WH_DEPTH_ZERO_TO_ONE, &frustum));
    OK(wh_batch_cull(&balls, &frustum, &seen, 1));
    CHECK(seen == 1);
    OK(wh_frustum_from_matrix(CAMERA, WH_DEPTH_MINUS_ONE_TO_ONE, &frustum));
    OK(wh_batch_cull(&balls, &frustum, &seen, 1));
    CHECK(seen == 3);
    // This is the space with x >= 1, by a normal that is not a unit.
    OK(wh_batch_cull(&balls, &(WhFrustum){{{{4, 0, 0}, 4}}}, &seen, 1));
    CHECK(seen == 4);
}

static void levels(void) {
    const WhRay down = {{2, 3, 0.5f}, {0, -1, 0}, INFINITY};
    WhRayHit hit;
    OK(wh_level_cast(&level, &down, &hit));
    CHECK(hit.found && is_near(hit.distance, 2) && hit.part.tag == hit.part.index + 1);
    WhLevel rest = level;
    OK(wh_level_ignoring(&rest, UINT32_MAX, &rest));
    OK(wh_level_cast(&rest, &down, &hit));
    CHECK(!hit.found);

    bool answers[4];
    OK(wh_level_is_solid(&level, V(3, 0.5f, 0), &answers[0]));
    OK(wh_level_is_solid(&level, V(3, 2.5f, 0), &answers[1]));
    OK(wh_level_line_of_sight(&level, V(3, 1, 4), V(3, 1, 2), &answers[2]));
    OK(wh_level_line_of_sight(&level, V(3, 1, 4), V(3, 1, -4), &answers[3]));
    CHECK(answers[0] && !answers[1] && answers[2] && !answers[3]);

    const WhShape placed = wh_level(&level, V(100, 0, 0), UNTURNED, 2);
    WhAabb bounds;
    OK(wh_bounds(&placed, &bounds));
    CHECK(fabsf(bounds.max.x - 112) < 0.01f && fabsf(bounds.max.y - 10) < 0.01f);
}

static WhStep step_of(WhShape body, WhVec3 motion, WhWalk walk) {
    WhStep step;
    OK(wh_level_walk(&level, &body, motion, &walk, NULL, &step));
    return step;
}

static void walking_in_a_level(void) {
    const WhWalk plain = wh_default_walk();
    for (int kind = 0; kind < 4; kind++) {
        const WhStep landing = step_of(with_top_at(kind, 4), V(0, 9, 0), plain);
        CHECK(landing.ceiling.found && is_near(landing.offset.y, 1) && !landing.ground.found && !landing.stuck);
    }

    const WhShape ball = wh_sphere(V(4, 0.5f, 4), 0.5f);
    WhVec3 velocity = {3, -1, 1};
    WhStep step;
    OK(wh_level_walk(&level, &ball, velocity, &plain, &velocity, &step));
    CHECK(is_at(step.offset, V(1.5f, 0, 1)) && is_at(velocity, V(0, 0, 1)));
    CHECK(step.ground.found && is_at(step.ground.normal, V(0, 1, 0)) && is_near(step.ground.point.y, 0));
    CHECK(step.wall.found && is_at(step.wall.normal, V(-1, 0, 0)) && step.wall.part.tag == step.wall.part.index + 1);
    CHECK(!step.pusher.found && is_at(step.carried, V(0, 0, 0)) && is_at(step.turn[2], V(0, 0, 1)));

    // Each option changes what it should. The ramp has 27 degrees, and its side is 0.5 high at x = 1.
    const WhShape on_ramp = wh_sphere(V(2, 1.56f, 0), 0.5f), beside = wh_sphere(V(1, 0.5f, 2.1f), 0.5f);
    WhWalk walk = plain;
    walk.max_slope = 0.3f;
    CHECK(step_of(on_ramp, V(0, -0.1f, 0), plain).ground.found && step_of(on_ramp, V(0, -0.1f, 0), walk).slope.found);
    walk = plain, walk.constant_speed = true;
    CHECK(step_of(on_ramp, V(1, -0.1f, 0), plain).offset.x < 0.9f);
    CHECK(is_near(step_of(on_ramp, V(1, -0.1f, 0), walk).offset.x, 1));
    walk = plain, walk.step_height = 1;
    CHECK(step_of(beside, V(0, -0.1f, -1), plain).wall.found && step_of(beside, V(0, -0.1f, -1), walk).stepped > 0.4f);
    CHECK(step_of(on_ramp, V(-1, 0, 0), walk).ground.found);
    walk.snap_distance = 0;
    CHECK(!step_of(on_ramp, V(-1, 0, 0), walk).ground.found);
    walk = plain, walk.flat_foot = true;
    CHECK(step_of(on_ramp, V(0, -0.1f, 1.95f), walk).ground.found);
    CHECK(!step_of(on_ramp, V(0, -0.1f, 1.95f), plain).ground.found);
    walk = plain, walk.skin = 0.25f;
    CHECK(is_near(step_of(ball, V(3, 0, 0), walk).offset.x, 1.25f));
    walk = plain, walk.up = V(-5, 0, 0);
    CHECK(is_at(step_of(ball, V(3, 0, 0), walk).ground.normal, V(-1, 0, 0)));
    CHECK(step_of(wh_sphere(V(0, 2.5f, 0), 4), V(0, 0, 0), plain).stuck);
}

static WhWorld world, other;
WH_ALIGNED static uint8_t memory[2][WH_WORLD_BYTES(8, 8)];

static void riding_in_a_world(void) {
    OK(wh_world_init(&world, 8, 8, memory[0], sizeof memory[0]));
    WhShape lift = wh_obb(V(0, -1, 0), V(4, 1, 4), UNTURNED), body = wh_sphere(V(2, 0.5f, 0), 0.5f);
    WhHandle ground, door;
    WhFilter others = {0};
    OK(wh_world_insert(&world, &lift, NULL, 0, &ground));
    OK(wh_world_insert(&world, &body, NULL, 0, &others.skipped));
    const WhWalk walk = wh_default_walk();
    WhFoothold foothold = {0};
    WhVec3 velocity = {0, -1, 0};
    WhStep step;
    OK(wh_world_walk(&world, &others, &body, V(0, -0.1f, 0), &walk, &velocity, &foothold, &step));
    CHECK(is_same(step.ground.part.collider, ground) && is_same(foothold.collider, ground) && velocity.y == 0);

    // It drops by 1, and turns x into -z.
    lift = wh_obb(V(0, -2, 0), V(4, 1, 4), (WhQuat){0, 1, 0, 1});
    OK(wh_world_set(&world, ground, &lift));
    OK(wh_world_walk(&world, &others, &body, V(0, 0.5f, 0), &walk, NULL, &foothold, &step));
    CHECK(is_at(step.carried, V(-2, -1, -2)) && is_at(step.offset, V(-2, -0.5f, -2)));
    CHECK(is_at(step.turn[0], V(0, 0, -1)) && foothold.collider.generation == 0);

    const WhShape closing = wh_aabb(V(2.25f, -9, -9), V(3, 9, 9));
    OK(wh_world_insert(&world, &closing, NULL, 0, &door));
    OK(wh_world_walk(&world, &others, &body, V(0, 0, 0), &walk, NULL, NULL, &step));
    CHECK(step.pusher.found && is_same(step.pusher.part.collider, door) && is_near(step.offset.x, -0.25f));
}

static uint32_t count_of(const WhWorld *of, uint32_t which, WhHandle a, WhHandle b) {
    WhHandlePair pair;
    uint32_t count;
    OK(wh_world_pairs(of, which, &pair, 1, &count));
    CHECK(count == 0 || (is_same(pair.a, a) && is_same(pair.b, b)));
    return count;
}

static void events_and_lockstep(void) {
    OK(wh_world_init(&world, 8, 8, memory[0], sizeof memory[0]));
    OK(wh_world_init(&other, 8, 8, memory[1], sizeof memory[1]));
    const WhShape ball = wh_sphere(V(0, 0.25f, 5), 0.5f), room = wh_level(&level, V(0, 0, 0), UNTURNED, 1);
    WhHandle a, b, next[2];
    OK(wh_world_insert(&world, &ball, NULL, UINT64_MAX - 1, &a));
    OK(wh_world_insert(&world, &room, NULL, 7, &b));
    uint32_t count;
    OK(wh_world_update(&world, &count));
    CHECK(count == 1 && count_of(&world, WH_BEGAN, a, b) == 1 && count_of(&world, WH_ENDED, a, b) == 0);
    OK(wh_world_update(&world, NULL));
    CHECK(count_of(&world, WH_BEGAN, a, b) == 0 && count_of(&world, WH_TOUCHING, a, b) == 1);

    WhContact contact;
    OK(wh_world_contacts(&world, 0, &contact, 1, &count));
    CHECK(count == 1 && is_same(contact.a.collider, b) && contact.a.tag == contact.a.index + 1);
    CHECK(is_same(contact.b.collider, a) && contact.b.index == WH_NO_INDEX);
    CHECK(is_at(contact.manifold.normal, V(0, 1, 0)) && is_near(contact.manifold.points[0].distance, -0.25f));

    WhRayHit hits[2];
    const WhRay sideways = {{3, 4, 5}, {1, 0, 0}, INFINITY};
    OK(wh_world_cast(&world, NULL, &sideways, &hits[0]));
    OK(wh_world_cast(&world, &(WhFilter){.ignored_tags = UINT32_MAX}, &sideways, &hits[1]));
    CHECK(is_same(hits[0].part.collider, b) && is_near(hits[0].distance, 3) && !hits[1].found);

    OK(wh_world_copy(&other, &world));
    OK(wh_world_set_layers(&other, a, (WhLayers){0, 0}));
    OK(wh_world_update(&other, NULL));
    CHECK(count_of(&other, WH_ENDED, a, b) == 1 && count_of(&world, WH_TOUCHING, a, b) == 1);

    uint64_t words[2];
    OK(wh_world_remove(&world, b));
    OK(wh_world_word(&world, a, &words[0]));
    OK(wh_world_update(&world, NULL));
    OK(wh_world_word(&world, b, &words[1]));
    CHECK(count_of(&world, WH_ENDED, a, b) == 1 && words[0] == UINT64_MAX - 1 && words[1] == 7);

    uint32_t generation;
    OK(wh_world_init(&other, 8, 8, memory[1], sizeof memory[1]));
    OK(wh_world_restore(&other, a, &ball, NULL, 9));
    OK(wh_world_generation(&world, &generation));
    OK(wh_world_set_generation(&other, generation));
    OK(wh_world_insert(&world, &ball, NULL, 0, &next[0]));
    OK(wh_world_insert(&other, &ball, NULL, 0, &next[1]));
    OK(wh_world_word(&other, a, &words[0]));
    CHECK(is_same(next[0], next[1]) && !is_same(next[0], b) && words[0] == 9);
}

int main(void) {
    open_files();
    version();
    every_pair_of_kinds();
    empty_shapes_and_frusta();
    levels();
    walking_in_a_level();
    riding_in_a_world();
    events_and_lockstep();
    printf("answers: %ld checks\n", checks);
}
