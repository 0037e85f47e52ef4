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
    const WhShape wheel = wh_cylinder(up(1), up(1), 1, 1), car = wh_compound(NULL, up(1), (WhQuat){0, 0, 0, 1}, 1);
    WhCompound compound;
    WhLevel ground;
    WhManifold patch;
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
        wh_intersects(&ball, &wheel, &touches),
        wh_manifolds(&(WhShapePair){.a = &ball, .b = &car}, 1, 0, &patch),
        wh_compound_open(&compound, NULL, 0),
        wh_field_open(&ground, NULL, NULL, 0),
    };
    for (size_t i = 0; i < sizeof statuses / sizeof *statuses; i++) *refusals += statuses[i] == WH_NOT_BUILT_IN;
    // With kinds left out, a list of pairs takes another way.
    TRY(wh_manifolds(&(WhShapePair){.a = &ball, .b = &ball}, 1, 0, &patch));
    return patch.points[0].distance == -2 ? WH_OK : WH_CORRUPT;
}
