// In a world, a character rides a turntable on a lift and shoots, while balls come, bounce and go.

#include <math.h>

#include "game.h"

enum { BALLS = 44, COLLIDERS = 48, PAIRS = 64, IS_BALL = 1 };

const char HASH_NAME[] = "world hash";

static const WhLayers SOLID = {1, UINT32_MAX}, LOOSE = {2, UINT32_MAX}, TRIGGER = {4, 2}, WALKER = {1, 1};

static WhWorld world;
WH_ALIGNED static uint8_t memory[WH_WORLD_BYTES(COLLIDERS, PAIRS)];
static struct Ball {
    WhHandle collider;
    WhVec3 center, velocity;
} balls[BALLS];

static WhShape platform_at(int frame) {
    const float time = (float)frame * TICK;
    return wh_obb((WhVec3){-4, 1 + time * (10 - time) / 8, 3}, (WhVec3){1.5f, 0.1f, 1.5f}, (WhQuat){0, time, 0, 4});
}

// A ball that was shot comes back somewhere else.
static WhStatus move(struct Ball *ball, uint32_t *hash) {
    if (sqrtf(dot(ball->center, ball->center)) > 6 && dot(ball->center, ball->velocity) > 0) {
        ball->velocity = times(ball->velocity, -1);
    }
    ball->center = add(ball->center, times(ball->velocity, TICK));
    WhShape shape = wh_sphere(ball->center, 0.4f);
    const WhStatus status = wh_world_set(&world, ball->collider, &shape);
    if (status != WH_STALE_HANDLE) return status;
    shape.as.sphere.center = ball->center = times(random_point(hash), 5);
    ball->velocity = random_point(hash);
    return wh_world_insert(&world, &shape, &LOOSE, IS_BALL, &ball->collider);
}

static WhStatus shoot(WhVec3 eye, int frame, uint32_t *hash) {
    const WhRay aim = {eye, sub(balls[frame % BALLS].center, eye), INFINITY};
    WhRayHit hit;
    TRY(wh_world_cast(&world, NULL, &aim, &hit));
    if (!hit.found) return WH_OK;
    mix(hash, hit.part.collider.generation ^ bits(hit.distance));
    uint64_t word;
    TRY(wh_world_word(&world, hit.part.collider, &word));
    return word == IS_BALL && frame % 8 == 0 ? wh_world_remove(&world, hit.part.collider) : WH_OK;
}

static WhStatus mix_events(uint32_t which, uint32_t *hash) {
    static WhHandlePair events[PAIRS];
    uint32_t count;
    TRY(wh_world_pairs(&world, which, events, PAIRS, &count));
    for (uint32_t i = 0; i < count; i++) mix(hash, events[i].a.generation << 16 | events[i].b.generation);
    return WH_OK;
}

WhStatus play(const WhLevel *level, uint32_t *hash) {
    const WhShape ground = wh_level(level, (WhVec3){0, 0, 0}, (WhQuat){0, 0, 0, 1}, 1);
    const WhShape trigger = wh_aabb((WhVec3){-2, -2, -2}, (WhVec3){2, 2, 2});
    WhShape platform = platform_at(0);
    WhHandle unused, lift;
    TRY(wh_world_init(&world, COLLIDERS, PAIRS, memory, sizeof memory));
    TRY(wh_world_insert(&world, &ground, &SOLID, 0, &unused));
    TRY(wh_world_insert(&world, &trigger, &TRIGGER, 0, &unused));
    TRY(wh_world_insert(&world, &platform, &SOLID, 0, &lift));

    const WhFilter solids = {.layers = &WALKER};
    WhWalk walk = wh_default_walk();
    walk.step_height = 0.4f;
    WhVec3 feet = {-3.2f, 1.1f, 3};
    WhFoothold foothold = {0};
    for (int frame = 0; frame < FRAMES; frame++) {
        platform = platform_at(frame);
        TRY(wh_world_set(&world, lift, &platform));
        for (int ball = 0; ball < BALLS; ball++) TRY(move(&balls[ball], hash));

        const WhShape body = body_at(feet);
        WhStep step;
        TRY(wh_world_walk(&world, &solids, &body, (WhVec3){0, -0.01f, 0}, &walk, NULL, &foothold, &step));
        feet = add(feet, step.offset);
        mix_point(hash, feet);
        TRY(shoot(add(feet, up(1.6f)), frame, hash));

        TRY(wh_world_update(&world, NULL));
        TRY(mix_events(WH_BEGAN, hash));
        TRY(mix_events(WH_ENDED, hash));
    }
    return WH_OK;
}
