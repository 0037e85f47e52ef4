// A game's module, which links the static library. All that it keeps is in the engine's memory, or on the heap.

#include "../scene.h"

enum { ROW = 16 };

typedef struct Game {
    Assets assets;
    Scene scene;
    WH_ALIGNED uint8_t tree_memory[3][WH_TREE_BYTES(2 * ROW)];
    // Of spheres, of cylinders, and of both.
    WhTree trees[3];
    float x[ROW], zeros[ROW], ones[ROW];
} Game;

void game_start(Game *game, size_t bytes) {
    CHECK(sizeof *game <= bytes);
    open_assets(&game->assets);
    fill_scene(&game->scene, &game->assets);
    for (int n = 0; n < ROW; n++) game->x[n] = 1.5f * (float)n, game->ones[n] = 1;
    const float *x = game->x, *zeros = game->zeros, *ones = game->ones;
    const WhBatch batches[] = {{WH_SPHERE, ROW, {x, zeros, zeros, ones}},
                               {WH_CYLINDER, ROW, {x, zeros, zeros, ones, ones, zeros, ones, zeros}}};
    for (int n = 0; n < 3; n++) {
        OK(wh_tree_init(&game->trees[n], 2 * ROW, game->tree_memory[n], sizeof *game->tree_memory));
        OK(wh_tree_rebuild(&game->trees[n], &batches[n % 2], n < 2 ? 1 : 2, 0, NULL));
    }
}

// It leaves the game as it finds it. It searches before it changes anything, since a change might renew a pointer.
uint32_t game_play(Game *game) {
    WhWorld *world = &game->scene.world;
    uint32_t hash = hash_of_answers(world, &game->assets);
    const WhShape ball = wh_sphere(V(3, 0, 0), 2);
    for (const WhTree *tree = game->trees; tree < game->trees + 3; tree++) {
        MIX_LIST(&hash, WhPair, wh_tree_pairs(tree, NULL, LIST));
        MIX_LIST(&hash, WhPair, wh_tree_pairs(tree, &(WhPairSearch){.other = &game->trees[1]}, LIST));
        MIX_LIST(&hash, WhContact, wh_tree_contacts(tree, NULL, LIST));
        MIX_LIST(&hash, uint32_t, wh_tree_overlaps(tree, NULL, &ball, LIST));
        MIX(&hash, WhRayHit, wh_tree_cast(tree, NULL, &(WhRay){{3, 9, 0}, {0, -1, 0}, 99}, &out));
        MIX(&hash, WhShapeHit, wh_tree_sweep(tree, NULL, &ball, V(1, 1, 0), &out));
    }

    WhHandle handles[COLLIDERS], stone;
    WhAabb changes;
    uint32_t colliders, generation;
    const WhShape boulder = wh_sphere(ORIGIN, 4);
    OK(wh_world_generation(world, &generation));
    OK(wh_world_insert(world, &boulder, NULL, 0, &stone));
    OK(wh_world_handles(world, handles, COLLIDERS, &colliders));
    const float old = game->assets.samples[4][4] * 0.01f;
    for (int step = 0; step < 2; step++) {
        OK(wh_field_dig(&game->assets.ground, (WhArea){4, 4, 1, 1}, &(float){step == 0 ? 2 : old}, &changes));
        OK(wh_world_reshape(world, handles[1], &changes, NULL));
        OK(wh_world_update(world, NULL));
        MIX_LIST(&hash, WhContact, wh_world_contacts(world, 0, LIST));
    }
    OK(wh_world_remove(world, stone));
    OK(wh_world_set_generation(world, generation));
    OK(wh_world_update(world, NULL));
    return hash;
}
