// No game: a library with only spheres and capsules must refuse the rest, and say why.

#include "game.h"

const char HASH_NAME[] = "refusals";

WhStatus play(const WhLevel *level, uint32_t *refusals) {
    static const float zero;
    static WhTree tree;
    WH_ALIGNED static uint8_t memory[WH_TREE_BYTES(1)];
    const WhBatch balls = {WH_SPHERE, 1, {&zero, &zero, &zero, &zero}}, boxes = {WH_AABB, 0, {0}};
    const WhShape ball = wh_sphere(up(1), 1), box = wh_aabb(up(1), up(2));
    const WhWalk walk = wh_default_walk();
    WhStep step;
    bool touches;
    uint32_t count;
    TRY(wh_tree_init(&tree, 1, memory, sizeof memory));
    TRY(wh_tree_rebuild(&tree, &balls, 1, 0, NULL));
    const WhStatus statuses[] = {
        wh_intersects(&ball, &box, &touches),
        wh_level_walk(level, &ball, up(1), &walk, NULL, &step),
        wh_tree_rebuild(&tree, &boxes, 1, 0, NULL),
        wh_tree_refit(&tree, &balls, 1, 0.5f, NULL),
        wh_tree_pairs(&tree, &(WhPairSearch){.other = &tree}, NULL, 0, &count),
    };
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++) *refusals += statuses[i] == WH_NOT_BUILT_IN;
    return WH_OK;
}
