// Batches, trees, levels and worlds must find what the calls on two shapes find, one shape at a time.

#include "support.h"

// More than a word of bits, and more than a block of results.
enum { EACH = 70, VOLUMES = 4, SHAPES = VOLUMES * EACH, ROOM = 8000 };
#define MARGIN 0.125f

static WhShape shapes[SHAPES];
static WhLayers layers[SHAPES];
static float columns[VOLUMES][15][EACH];
static WhBatch batches[VOLUMES];
static WhFrustum frustum;

static float random_float(void) {
    static uint32_t state = 1;
    state = state * 1664525 + 1013904223;
    return (float)(state >> 8) / (1 << 23) - 1;
}

static WhVec3 near_to(WhVec3 at, float reach) {
    const float x = random_float(), y = random_float(), z = random_float();
    return V(at.x + x * reach, at.y + y * reach, at.z + z * reach);
}

static WhShape random_shape(uint32_t kind) {
    const WhVec3 at = near_to(V(0, 2, 0), 5), size = near_to(V(0.4f, 0.4f, 0.4f), 0.3f), axis = near_to(V(0, 0, 0), 1);
    const WhQuat turn = {axis.x, axis.y, axis.z, 1};
    switch (kind) {
    case WH_SPHERE: return wh_sphere(at, size.x);
    case WH_AABB: return wh_aabb(at, V(at.x + size.x, at.y + size.y, at.z + size.z));
    case WH_OBB: return wh_obb(at, size, turn);
    case WH_CAPSULE: return wh_capsule(at, near_to(at, 1), size.x);
    default: return wh_hull(&hull, at, turn, 1);
    }
}

static WhRay random_ray(void) {
    const WhVec3 origin = near_to(V(0, 2.5f, 0), 2);
    return (WhRay){origin, near_to(V(0, 0, 0), 1), 9};
}

static void make_scene(void) {
    const int widths[VOLUMES] = {4, 6, 15, 7};
    for (int i = 0; i < SHAPES; i++) {
        const int kind = i / EACH;
        shapes[i] = random_shape(WH_SPHERE + kind);
        layers[i] = (WhLayers){1u << i % 3, i % 5 ? 7 : 2};
        batches[kind].kind = shapes[i].kind;
        batches[kind].count = EACH;
        for (int column = 0; column < widths[kind]; column++) {
            memcpy(&columns[kind][column][i % EACH], (char *)&shapes[i].as + 4 * column, 4);
            batches[kind].columns[column] = columns[kind][column];
        }
    }
    OK(wh_frustum_from_matrix(CAMERA, WH_DEPTH_ZERO_TO_ONE, &frustum));
}

#define SAME(a, b) (memcmp(&(a), &(b), sizeof(a)) == 0)
// The fields of two results from `first` on, which have no padding.
#define SAME_FROM(first, a, b) (memcmp(&(a).first, &(b).first, (char *)(&(a) + 1) - (char *)&(a).first) == 0)

static bool touch(const WhShape *a, const WhShape *b) {
    bool touches;
    OK(wh_intersects(a, b, &touches));
    return touches;
}

static bool meet(WhLayers a, WhLayers b) { return a.membership & b.filter && b.membership & a.filter; }

// The oracle: what a query finds among some shapes, leaving out those of other layers.
typedef struct Found {
    bool touches[SHAPES];
    uint32_t touching;
    WhRayHit ray;
    WhShapeHit stop;
    WhSeparation nearest;
} Found;

typedef struct Query {
    WhShape shape;
    WhVec3 motion;
    WhRay ray;
    const WhLayers *layers;
} Query;

static Query random_query(uint32_t kind, const WhLayers *own) {
    const WhShape shape = random_shape(kind);
    const WhVec3 motion = near_to(V(0, 0, 0), 3);
    return (Query){shape, motion, random_ray(), own};
}

static Found one_by_one(const Query *query, const WhShape *all, uint32_t count) {
    Found found = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (query->layers && !meet(*query->layers, layers[i])) continue;
        found.touching += found.touches[i] = touch(&query->shape, &all[i]);
        WhRayHit ray;
        WhShapeHit stop;
        WhSeparation gap;
        OK(wh_cast(&all[i], &query->ray, &ray));
        OK(wh_sweep(&query->shape, query->motion, &all[i], &stop));
        OK(wh_separation(&query->shape, &all[i], &gap));
        ray.part.index = stop.part.index = gap.part.index = i;
        if (ray.found && (!found.ray.found || ray.distance < found.ray.distance)) found.ray = ray;
        if (stop.found && (!found.stop.found || stop.time - stop.depth < found.stop.time - found.stop.depth)) {
            found.stop = stop;
        }
        if (!found.nearest.found || gap.distance < found.nearest.distance) found.nearest = gap;
    }
    return found;
}

#define CHECK_RESULT(first, wanted, got, its_index) \
    CHECK((got).found == (wanted).found &&          \
          (!(got).found || ((its_index) == (wanted).part.index && SAME_FROM(first, got, wanted))))

static void check_nearest(const WhSeparation *nearest, uint32_t count) {
    CHECK(count == WH_MAX_NEAREST);
    for (uint32_t i = 1; i < count; i++) CHECK(nearest[i].found && nearest[i - 1].distance <= nearest[i].distance);
}

// Whether a camera with these layers sees the bounds of a shape.
static bool is_seen(uint32_t index, const WhLayers *own) {
    WhAabb it;
    OK(wh_bounds(&shapes[index], &it));
    const WhShape bounds = wh_aabb(it.min, it.max), view = wh_aabb(V(-2, -2, 0), V(2, 2, 4));
    return touch(&bounds, &view) && (!own || meet(*own, layers[index]));
}

static uint32_t count_seen(const WhLayers *own) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < SHAPES; i++) count += is_seen(i, own);
    return count;
}

static void batches_alone(void) {
    for (int round = 0; round < 64; round++) {
        const int kind = round % VOLUMES;
        const Query query = random_query(WH_SPHERE + round / VOLUMES % VOLUMES, NULL);
        const Found wanted = one_by_one(&query, shapes + kind * EACH, EACH);
        uint64_t words[WH_WORDS(EACH)];
        OK(wh_batch_overlaps(&batches[kind], &query.shape, words, LENGTH(words)));
        for (int i = 0; i < 128; i++) CHECK((words[i / 64] >> i % 64 & 1) == wanted.touches[i]);
        WhRayHit hit;
        OK(wh_batch_cast(&batches[kind], &query.ray, &hit));
        CHECK_RESULT(distance, wanted.ray, hit, hit.part.index);
        OK(wh_batch_cull(&batches[kind], &frustum, words, LENGTH(words)));
        for (int i = 0; i < EACH; i++) CHECK((words[i / 64] >> i % 64 & 1) == is_seen(kind * EACH + i, NULL));
    }
}

static void batches_in_pairs(int first, int second) {
    WhPair pairs[EACH];
    WhVec3 motions[EACH];
    for (uint32_t i = 0; i < EACH; i++) pairs[i] = (WhPair){i, i * 7 % EACH}, motions[i] = near_to(V(0, 0, 0), 9);
    WhSeparation gaps[EACH], gap;
    WhManifold patches[EACH], patch;
    WhShapeHit stops[EACH], stop;
    OK(wh_batch_separations(&batches[first], &batches[second], pairs, EACH, gaps));
    OK(wh_batch_manifolds(&batches[first], &batches[second], pairs, EACH, 5, patches));
    OK(wh_batch_sweeps(&batches[first], &batches[second], pairs, EACH, motions, stops));
    for (int i = 0; i < EACH; i++) {
        const WhShape *a = &shapes[first * EACH + pairs[i].a], *b = &shapes[second * EACH + pairs[i].b];
        OK(wh_separation(a, b, &gap));
        OK(wh_manifold(a, b, 5, &patch));
        OK(wh_sweep(a, motions[i], b, &stop));
        CHECK_RESULT(distance, gap, gaps[i], gaps[i].part.index);
        CHECK_RESULT(time, stop, stops[i], stops[i].part.index);
        CHECK(SAME(patch, patches[i]));
    }
}

static WhTree tree, other;
WH_ALIGNED static uint8_t tree_memory[2][WH_TREE_BYTES(SHAPES)];
static WhPair pairs[ROOM], more_pairs[ROOM];
static WhContact contacts[ROOM];

// The tree is over `count` shapes from `first`, and maybe another is over as many from `second`.
static void check_pairs(const WhPairSearch *search, int first, int second, uint32_t count, bool has_layers) {
    uint32_t touching = 0, within_margin = 0, found;
    WhManifold patch;
    for (uint32_t a = 0; a < count; a++) {
        for (uint32_t b = first == second ? a + 1 : 0; b < count; b++) {
            if (has_layers && !meet(layers[a], layers[b])) continue;
            OK(wh_manifold(&shapes[first + a], &shapes[second + b], MARGIN, &patch));
            within_margin += patch.count > 0;
            touching += patch.count > 0 && touch(&shapes[first + a], &shapes[second + b]);
        }
    }
    OK(wh_tree_pairs(&tree, search, pairs, ROOM, &found));
    CHECK(found == touching && within_margin > touching);
    for (uint32_t i = 0; i < found; i++) CHECK(touch(&shapes[first + pairs[i].a], &shapes[second + pairs[i].b]));
    OK(wh_tree_contacts(&tree, search, contacts, ROOM, &found));
    CHECK(found == within_margin);
    for (const WhContact *it = contacts; it < contacts + found; it++) {
        OK(wh_manifold(&shapes[first + it->a.index], &shapes[second + it->b.index], MARGIN, &patch));
        CHECK(SAME(patch, it->manifold));
    }
}

static void check_tree_queries(const WhShape *all, uint32_t count, const WhLayers *own) {
    for (int round = 0; round < 16; round++) {
        const Query query = random_query(WH_SPHERE + round % VOLUMES, own);
        const Found wanted = one_by_one(&query, all, count);
        uint32_t indices[SHAPES], found;
        OK(wh_tree_overlaps(&tree, own, &query.shape, indices, SHAPES, &found));
        CHECK(found == wanted.touching);
        for (uint32_t i = 0; i < found; i++) CHECK(wanted.touches[indices[i]]);
        WhRayHit hit;
        WhShapeHit stop;
        WhSeparation nearest[WH_MAX_NEAREST];
        OK(wh_tree_cast(&tree, own, &query.ray, &hit));
        OK(wh_tree_sweep(&tree, own, &query.shape, query.motion, &stop));
        OK(wh_tree_nearest(&tree, own, &query.shape, INFINITY, nearest, WH_MAX_NEAREST, &found));
        CHECK_RESULT(distance, wanted.ray, hit, hit.part.index);
        CHECK_RESULT(time, wanted.stop, stop, stop.part.index);
        CHECK_RESULT(distance, wanted.nearest, nearest[0], nearest[0].part.index);
        check_nearest(nearest, found);
        OK(wh_tree_nearest(&tree, own, &query.shape, wanted.nearest.distance - 0.01f, nearest, 1, &found));
        CHECK(found == 0);
    }
}

static void trees(void) {
    OK(wh_tree_init(&tree, SHAPES, tree_memory[0], sizeof tree_memory[0]));
    OK(wh_tree_init(&other, SHAPES, tree_memory[1], sizeof tree_memory[1]));
    uint32_t count, total = 0, indices[SHAPES];
    OK(wh_tree_pairs(&tree, NULL, NULL, 0, &count));
    CHECK(count == 0);

    // Each refit takes other shapes, which leaves the tree loose.
    bool is_loose[2];
    OK(wh_tree_rebuild(&tree, &batches[3], 1, 0, NULL));
    OK(wh_tree_should_rebuild(&tree, &is_loose[0]));
    OK(wh_tree_rebuild(&other, &batches[3], 1, MARGIN, NULL));
    for (int kind = 0; kind < VOLUMES; kind++) {
        OK(wh_tree_refit(&tree, &batches[kind], 1, MARGIN, NULL));
        check_pairs(NULL, kind * EACH, kind * EACH, EACH, false);
        if (kind != 3) check_pairs(&(WhPairSearch){.other = &other}, kind * EACH, 3 * EACH, EACH, false);
        OK(wh_tree_refit(&tree, &batches[kind], 1, 0, NULL));
        check_tree_queries(shapes + kind * EACH, EACH, NULL);
        if (kind == 0) OK(wh_tree_should_rebuild(&tree, &is_loose[1]));
    }
    CHECK(!is_loose[0] && is_loose[1]);

    OK(wh_tree_rebuild(&tree, batches, VOLUMES, MARGIN, layers));
    check_pairs(NULL, 0, 0, SHAPES, true);
    check_tree_queries(shapes, SHAPES, &layers[1]);
    OK(wh_tree_rebuild(&tree, batches, VOLUMES, MARGIN, NULL));
    check_pairs(NULL, 0, 0, SHAPES, false);
    OK(wh_tree_refit(&tree, batches, VOLUMES, 0, layers));
    OK(wh_tree_cull(&tree, &layers[0], &frustum, indices, SHAPES, &count));
    CHECK(count == count_seen(&layers[0]) && count > 0);
    for (uint32_t i = 0; i < count; i++) CHECK(is_seen(indices[i], &layers[0]));

    for (uint32_t part = 0; part < 5; part++, total += count) {
        OK(wh_tree_pairs(&tree, &(WhPairSearch){.parts = 5, .part = part}, more_pairs + total, ROOM - total, &count));
    }
    OK(wh_tree_pairs(&tree, NULL, pairs, ROOM, &count));
    CHECK(count == total && memcmp(pairs, more_pairs, count * sizeof *pairs) == 0);
    OK(wh_tree_pairs(&tree, &(WhPairSearch){.bounds_only = true}, pairs, ROOM, &count));
    CHECK(count > total);
}

// A level's own tests round otherwise than those of one triangle, and neighbours tie.
static void levels(const WhLevel *of) {
    WhShape triangles[TRIANGLES];
    for (uint32_t i = 0; i < TRIANGLES; i++) {
        triangles[i].kind = WH_TRIANGLE;
        OK(wh_level_triangle(of, i, &triangles[i].as.triangle));
    }
    WhRay rays[100];
    WhRayHit hits[100], many[100];
    for (int round = 0; round < 100; round++) {
        const Query query = random_query(round % 5 < VOLUMES ? WH_SPHERE + round % 5 : WH_HULL, NULL);
        const Found wanted = one_by_one(&query, triangles, TRIANGLES);
        rays[round] = query.ray;
        OK(wh_level_cast(of, &query.ray, &hits[round]));
        CHECK_RESULT(distance, wanted.ray, hits[round], hits[round].part.index);

        WhPart parts[TRIANGLES];
        uint32_t count;
        OK(wh_level_overlaps(of, &query.shape, parts, TRIANGLES, &count));
        CHECK(count == wanted.touching);
        for (uint32_t i = 0; i < count; i++)
            CHECK(wanted.touches[parts[i].index] && parts[i].tag == parts[i].index + 1);

        WhSeparation nearest;
        OK(wh_level_nearest(of, &query.shape, INFINITY, &nearest));
        // A shape that is sunk may be deeper in the surface than in any one triangle.
        CHECK(nearest.found && nearest.distance < wanted.nearest.distance + 1e-4f);
        CHECK(count > 0 || nearest.distance > wanted.nearest.distance - 1e-4f);
        const WhVec3 normal = nearest.normal, same = wanted.nearest.normal;
        CHECK(count > 0 || normal.x * same.x + normal.y * same.y + normal.z * same.z > 0.99f);

        WhImpact impact;
        OK(wh_level_sweep(of, &query.shape, query.motion, &impact));
        CHECK(count > 0 ? impact.depth > 0 : impact.found == wanted.stop.found);
        CHECK(fabsf(impact.time - wanted.stop.time) < 1e-3f);

        OK(wh_level_contacts(of, &query.shape, MARGIN, contacts, ROOM, &count));
        CHECK((count > 0) == (nearest.distance <= MARGIN));
        for (const WhContact *it = contacts; it < contacts + count; it++) {
            CHECK(it->a.tag == it->a.index + 1 && it->b.index == WH_NO_INDEX && it->manifold.count > 0);
        }
    }
    OK(wh_level_cast_many(of, rays, 100, many));
    for (int i = 0; i < 100; i++) CHECK_RESULT(part, hits[i], many[i], many[i].part.index);
}

static void worlds(void) {
    static WhWorld world;
    static WhHandlePair began[ROOM];
    WH_ALIGNED static uint8_t memory[WH_WORLD_BYTES(SHAPES, ROOM)];
    OK(wh_world_init(&world, SHAPES, ROOM, memory, sizeof memory));
    WhHandle handles[SHAPES];
    for (int i = 0; i < SHAPES; i++) {
        OK(wh_world_insert(&world, &shapes[i], &layers[i], 0, &handles[i]));
        if (i % 9 == 0) shapes[i] = random_shape(WH_HULL);
        OK(wh_world_set(&world, handles[i], &shapes[i]));
    }

    uint32_t touching = 0, count;
    for (int a = 0; a < SHAPES; a++) {
        for (int b = a + 1; b < SHAPES; b++) touching += meet(layers[a], layers[b]) && touch(&shapes[a], &shapes[b]);
    }
    OK(wh_world_update(&world, NULL));
    OK(wh_world_pairs(&world, WH_BEGAN, began, ROOM, &count));
    CHECK(count == touching && touching > 64);
    OK(wh_world_contacts(&world, MARGIN, contacts, ROOM, &count));
    CHECK(count == touching);
    for (uint32_t i = 0; i < count; i++) {
        WhManifold patch;
        OK(wh_manifold(&shapes[began[i].a.index], &shapes[began[i].b.index], MARGIN, &patch));
        CHECK(SAME(contacts[i].a.collider, began[i].a) && SAME(contacts[i].b.collider, began[i].b));
        CHECK(SAME(patch, contacts[i].manifold));
    }

    for (int round = 0; round < 30; round++) {
        const WhFilter filter = {.layers = round % 2 ? &layers[round] : NULL};
        const Query query = random_query(round % 5 < VOLUMES ? WH_SPHERE + round % 5 : WH_HULL, filter.layers);
        const Found wanted = one_by_one(&query, shapes, SHAPES);
        WhPart parts[SHAPES];
        OK(wh_world_overlaps(&world, &filter, &query.shape, parts, SHAPES, &count));
        CHECK(count == wanted.touching);
        for (uint32_t i = 0; i < count; i++) {
            CHECK(wanted.touches[parts[i].collider.index] && parts[i].index == WH_NO_INDEX);
            CHECK(i == 0 || parts[i - 1].collider.index < parts[i].collider.index);
        }
        WhRayHit hit;
        WhShapeHit stop;
        WhSeparation nearest[WH_MAX_NEAREST];
        OK(wh_world_cast(&world, &filter, &query.ray, &hit));
        OK(wh_world_sweep(&world, &filter, &query.shape, query.motion, &stop));
        OK(wh_world_nearest(&world, &filter, &query.shape, INFINITY, nearest, WH_MAX_NEAREST, &count));
        CHECK_RESULT(distance, wanted.ray, hit, hit.part.collider.index);
        CHECK_RESULT(time, wanted.stop, stop, stop.part.collider.index);
        CHECK_RESULT(distance, wanted.nearest, nearest[0], nearest[0].part.collider.index);
        check_nearest(nearest, count);
        OK(wh_world_cull(&world, &filter, &frustum, handles, SHAPES, &count));
        CHECK(count == count_seen(filter.layers));
        for (uint32_t i = 0; i < count; i++) CHECK(is_seen(handles[i].index, filter.layers));
    }
}

// They have half a million pairs, and a refusal must not count them all.
static void spheres_in_one_heap(void) {
    enum { HEAP = 1000, GIVES_UP = 2 * ROOM + 16 * HEAP + 65536 };
    static const float zeros[HEAP];
    WH_ALIGNED static uint8_t memory[WH_TREE_BYTES(HEAP)];
    const WhBatch heap = {.kind = WH_SPHERE, .count = HEAP, .columns = {zeros, zeros, zeros, zeros}};
    uint32_t found;
    OK(wh_tree_init(&tree, HEAP, memory, sizeof memory));
    OK(wh_tree_rebuild(&tree, &heap, 1, MARGIN, NULL));
    CHECK(wh_tree_pairs(&tree, NULL, pairs, ROOM, &found) == WH_TOO_SMALL && found == GIVES_UP + 1);
    CHECK(wh_tree_contacts(&tree, NULL, contacts, ROOM, &found) == WH_TOO_SMALL && found == GIVES_UP + 1);
}

int main(void) {
    open_files();
    make_scene();
    batches_alone();
    for (int pair = 0; pair < VOLUMES * VOLUMES; pair++) batches_in_pairs(pair / VOLUMES, pair % VOLUMES);
    trees();
    spheres_in_one_heap();
    levels(&level);
    WH_ALIGNED static uint8_t memory[72 * TRIANGLES + 1024];
    OK(wh_level_unpack(&level, memory, sizeof memory));
    levels(&level);
    worlds();
    printf("searches: %ld checks\n", checks);
}
