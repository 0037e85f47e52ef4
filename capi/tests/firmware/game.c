// A character walks and shoots in a level, among 256 bouncing balls.

#include "game.h"

#include <math.h>

enum { BALLS = 256, RAYS = 8, FENCE = 1, MOST_PAIRS = 128 };

const char HASH_NAME[] = "hash";

static float centers[3][BALLS], radii[BALLS], velocities[3][BALLS];
static WhPair pairs[MOST_PAIRS];
static WhTree tree;
WH_ALIGNED static uint8_t tree_memory[WH_TREE_BYTES(BALLS)];
static WhLevel without_fences;
static WhVec3 feet, heading;
static float falling;

static WhStatus walk(const WhLevel *level, uint32_t *hash) {
    const WhShape body = body_at(feet);
    WhWalk options = wh_default_walk();
    options.step_height = 0.4f;
    WhStep step;
    TRY(wh_level_walk(level, &body, times(sub(times(heading, 4), up(falling)), TICK), &options, NULL, &step));
    feet = add(feet, step.offset);
    falling = step.ground.found ? 0 : falling + 9.8f * TICK;
    if (step.wall.found && dot(step.wall.normal, heading) < -0.7f) {
        heading = sub(times(cross(up(1), heading), -0.96f), times(heading, 0.28f));
    }
    mix_point(hash, feet);
    return WH_OK;
}

static WhStatus shoot(uint32_t *hash) {
    for (int shot = 0; shot < RAYS; shot++) {
        const WhVec3 spread = sub(times(cross(up(1), heading), (float)shot * 0.2f - 0.7f), up(0.15f));
        const WhRay ray = {add(feet, up(1.6f)), add(heading, spread), INFINITY};
        WhRayHit hit;
        TRY(wh_level_cast(&without_fences, &ray, &hit));
        if (hit.found) mix(hash, hit.part.index ^ bits(hit.distance));
    }
    return WH_OK;
}

static void bounce(void) {
    for (int axis = 0; axis < 3; axis++) {
        for (int ball = 0; ball < BALLS; ball++) {
            float *at = &centers[axis][ball], *speed = &velocities[axis][ball];
            if (fabsf(*at) > 5) *speed = copysignf(*speed, -*at);
            *at += *speed * TICK;
        }
    }
}

static WhStatus collide(bool is_first, uint32_t *hash) {
    static const WhBatch balls = {WH_SPHERE, BALLS, {centers[0], centers[1], centers[2], radii}};
    bool is_loose;
    TRY(wh_tree_should_rebuild(&tree, &is_loose));
    TRY((is_first || is_loose ? wh_tree_rebuild : wh_tree_refit)(&tree, &balls, 1, 0, NULL));
    uint32_t count;
    TRY(wh_tree_pairs(&tree, NULL, pairs, MOST_PAIRS, &count));
    for (uint32_t pair = 0; pair < count; pair++) mix(hash, pairs[pair].a << 16 | pairs[pair].b);
    return WH_OK;
}

WhStatus play(const WhLevel *level, uint32_t *hash) {
    feet = (WhVec3){-4, 0.5f, 3};
    heading = times((WhVec3){0, 0, 1}, -1);
    for (int ball = 0; ball < BALLS; ball++) {
        radii[ball] = 0.3f;
        for (int axis = 0; axis < 3; axis++) centers[axis][ball] = random_float(hash) * 5;
        for (int axis = 0; axis < 3; axis++) velocities[axis][ball] = random_float(hash) * 2;
    }
    TRY(wh_level_ignoring(level, FENCE, &without_fences));
    TRY(wh_tree_init(&tree, BALLS, tree_memory, sizeof tree_memory));
    for (int frame = 0; frame < FRAMES; frame++) {
        TRY(walk(level, hash));
        TRY(shoot(hash));
        bounce();
        TRY(collide(frame == 0, hash));
    }
    return WH_OK;
}
