// Times calls through the C library against the same calls from Rust, in src/lib.rs. `.ci/c speed` runs it.
// The two take turns, and each one's best round counts.

#define _POSIX_C_SOURCE 199309L

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <widehit.h>

enum { BULK = 4096, BOXES = 10000, STRIDE = BOXES + 72, RAYS = 100000, QUERIES = 256, MOST_PAIRS = 100000 };

WH_ALIGNED static struct Scene {
    float boxes[6][STRIDE], balls[4][STRIDE];
    WhSphere queries[QUERIES];
    WhRay level_rays[RAYS], tree_rays[RAYS];
} scene;

WH_ALIGNED static const uint8_t LEVEL[] = {
#include "level.inc"
};

typedef struct State State;
State *rust_new(const struct Scene *scene, const uint8_t *level, size_t bytes);
typedef size_t FromRust(State *state);
FromRust rust_bulk, rust_level_ray, rust_tree_ray, rust_box_pairs, rust_ball_pairs;

static WhLevel level;
static WhBatch boxes = {WH_AABB, BOXES, {0}}, balls = {WH_SPHERE, BOXES, {0}};
static WhTree box_tree, ball_tree;
static WhPair pairs[MOST_PAIRS];
WH_ALIGNED static uint8_t unpacked[1 << 16], tree_memory[2][WH_TREE_BYTES(BOXES)];

static void check(WhStatus status) {
    if (status == WH_OK) return;
    fprintf(stderr, "%s\n", wh_status_text(status));
    exit(1);
}

static float between(float low, float high) { return low + (high - low) * (float)rand() / (float)RAND_MAX; }

static WhVec3 within(float reach) {
    const float x = between(-reach, reach), y = between(-reach, reach), z = between(-reach, reach);
    return (WhVec3){x, y, z};
}

static void make_scene(void) {
    for (int i = 0; i < BOXES; i++) {
        for (int axis = 0; axis < 3; axis++) {
            scene.balls[axis][i] = scene.boxes[axis][i] = between(-50, 50);
            scene.boxes[3 + axis][i] = scene.boxes[axis][i] + between(1, 5);
        }
        scene.balls[3][i] = between(0.5f, 2.5f);
    }
    for (int column = 0; column < 6; column++) boxes.columns[column] = scene.boxes[column];
    for (int column = 0; column < 4; column++) balls.columns[column] = scene.balls[column];
    for (int i = 0; i < QUERIES; i++) scene.queries[i] = (WhSphere){within(50), 10};
    for (int i = 0; i < RAYS; i++) {
        scene.tree_rays[i] = scene.level_rays[i] = (WhRay){{0, 0, 0}, within(1), INFINITY};
        scene.tree_rays[i].origin = within(50);
        scene.level_rays[i].origin = within(9);
        scene.level_rays[i].origin.y = between(0, 4);
    }
}

static size_t bulk(void) {
    WhBatch some = boxes;
    some.count = BULK;
    uint64_t words[WH_WORDS(BULK)];
    size_t sum = 0;
    for (int i = 0; i < QUERIES; i++) {
        const WhShape query = wh_sphere(scene.queries[i].center, scene.queries[i].radius);
        check(wh_batch_overlaps(&some, &query, words, WH_WORDS(BULK)));
        sum += words[0];
    }
    return sum;
}

static size_t level_ray(void) {
    size_t sum = 0;
    for (int i = 0; i < RAYS; i++) {
        WhRayHit hit;
        check(wh_level_cast(&level, &scene.level_rays[i], &hit));
        if (hit.found) sum += hit.part.index;
    }
    return sum;
}

static size_t tree_ray(void) {
    size_t sum = 0;
    for (int i = 0; i < RAYS; i++) {
        WhRayHit hit;
        check(wh_tree_cast(&box_tree, NULL, &scene.tree_rays[i], &hit));
        if (hit.found) sum += hit.part.index;
    }
    return sum;
}

static size_t pairs_of(WhTree *tree, const WhBatch *batch) {
    uint32_t count;
    check(wh_tree_rebuild(tree, batch, 1, 0, NULL));
    check(wh_tree_pairs(tree, NULL, pairs, MOST_PAIRS, &count));
    return count;
}

static size_t box_pairs(void) { return pairs_of(&box_tree, &boxes); }
static size_t ball_pairs(void) { return pairs_of(&ball_tree, &balls); }

static double nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static void race(const char *name, int calls, size_t (*from_c)(void), FromRust *from_rust, State *state) {
    double c = INFINITY, rust = INFINITY;
    for (const double end = nanoseconds() + 4e9; nanoseconds() < end;) {
        const double start = nanoseconds();
        const size_t found = from_c();
        const double middle = nanoseconds();
        if (from_rust(state) != found) {
            fprintf(stderr, "%s: the answers differ\n", name);
            exit(1);
        }
        rust = fmin(rust, nanoseconds() - middle);
        c = fmin(c, middle - start);
    }
    printf("%-12s %10.1f %10.1f %8.3f\n", name, c / calls, rust / calls, c / rust);
}

int main(void) {
    make_scene();
    check(wh_level_open(&level, LEVEL, sizeof LEVEL));
    check(wh_level_unpack(&level, unpacked, sizeof unpacked));
    check(wh_tree_init(&box_tree, BOXES, tree_memory[0], sizeof tree_memory[0]));
    check(wh_tree_init(&ball_tree, BOXES, tree_memory[1], sizeof tree_memory[1]));
    check(wh_tree_rebuild(&box_tree, &boxes, 1, 0, NULL));
    State *state = rust_new(&scene, LEVEL, sizeof LEVEL);

    printf("%-12s %10s %10s %8s\n", wh_backend(), "C ns", "Rust ns", "ratio");
    race("bulk", QUERIES, bulk, rust_bulk, state);
    race("level-ray", RAYS, level_ray, rust_level_ray, state);
    race("tree-ray", RAYS, tree_ray, rust_tree_ray, state);
    race("box-pairs", 1, box_pairs, rust_box_pairs, state);
    race("ball-pairs", 1, ball_pairs, rust_ball_pairs, state);
}
