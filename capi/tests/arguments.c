// Every function must refuse each bad argument with the right status, and write nothing out of bounds.

#define _POSIX_C_SOURCE 200112L

#include "faults.h"

static const float ZEROS[3], RADII[3] = {1, 1, 1};
static const WhBatch BALLS = {WH_SPHERE, 3, {ZEROS, ZEROS, ZEROS, RADII}};
static const WhShape BALL = {WH_SPHERE, {{{0, 0, 0}, 1}}};
static const WhRay RAY = {{0, 3, 0}, {0, -1, 0}, 9};
static const WhSwing SWING = {{0, 0, 0}, {0, NAN, 0}, {INFINITY, 0, 0}};
static const WhVec3 DOWN = {0, -1, 0};
static const WhLayers ALL = {UINT32_MAX, UINT32_MAX};

static WhFrustum frustum;
static WhWalk walk;
static WhRayHit hit;
static WhShapeHit stop;
static WhSwingHit strike;
static WhSeparation gap, nearest[WH_MAX_NEAREST];
static WhManifold patch;
static WhStep step;
static WhVec3 velocity;
static bool answer;

static void texts(void) {
    const char *unknown = wh_status_text(-1);
    CHECK(wh_status_text(INT32_MAX) == unknown && wh_status_text(WH_BAD_PART + 1) == unknown);
    for (int32_t status = WH_OK; status <= WH_BAD_PART; status++) {
        for (int32_t other = -1; other < status; other++) CHECK(strcmp(wh_status_text(status), wh_status_text(other)));
    }
}

static void shapes(void) {
    WhAabb bounds;
    TRY(wh_frustum_from_matrix(needed(CAMERA), known(WH_DEPTH_ZERO_TO_ONE, 2), needed(&frustum)));
    TRY(wh_bounds(collider(&BALL), needed(&bounds)));
    TRY(wh_cast(solid(&BALL), needed(&RAY), needed(&hit)));
    TRY(wh_intersects(solid(&BALL), solid(&BALL), bytes(&answer)));
    TRY(wh_separation(solid(&BALL), solid(&BALL), needed(&gap)));
    TRY(wh_manifold(solid(&BALL), solid(&BALL), NAN, needed(&patch)));
    TRY(wh_sweep(solid(&BALL), V(NAN, INFINITY, 0), solid(&BALL), needed(&stop)));
    TRY(wh_swing(solid(&BALL), needed(&SWING), solid(&BALL), optional(&SWING), needed(&strike)));

    const WhShape furniture = wh_compound(&table, ORIGIN, UNTURNED, 1), triangle = wh_triangle(DOWN, DOWN, DOWN);
    const WhShape hall = wh_level(&level, ORIGIN, UNTURNED, 1);
    EXPECT(WH_WRONG_KIND, wh_separation(&triangle, &triangle, &gap));
    LISTS(WhContact, wh_contacts(shape(&hall), solid(&BALL), 0, false, OUT));
    LISTS(WhContact, wh_contacts(needed(&furniture), collider(&BALL), NAN, true, OUT));
    EXPECT(WH_WRONG_KIND, wh_contacts(&BALL, &hall, 0, false, NULL, 0, &count));
    EXPECT(WH_WRONG_KIND, wh_contacts(&furniture, &triangle, 0, false, NULL, 0, &count));
}

static const WhShapePair *listed_pair(void) {
    static WhKeptManifold kept;
    static WhShapePair it;
    it.a = solid(&BALL);
    it.b = solid(&BALL);
    it.kept = optional(&kept);
    return needed(&it);
}

static void lists_of_pairs(void) {
    TRY(wh_manifolds(listed_pair(), 1, NAN, needed(&patch)));
    OK(wh_manifolds(NULL, 0, 0, NULL));
}

static void batches(void) {
    uint64_t word;
    const WhPair pair = {0, 2};
    TRY(wh_batch_overlaps(batch(&BALLS), volume(&BALL), needed(&word), enough(1)));
    TRY(wh_batch_cull(batch(&BALLS), needed(&frustum), needed(&word), enough(1)));
    TRY(wh_batch_cast(batch(&BALLS), needed(&RAY), needed(&hit)));
    TRY(wh_batch_separations(batch(&BALLS), batch(&BALLS), indices(&pair), 1, needed(&gap)));
    TRY(wh_batch_manifolds(batch(&BALLS), batch(&BALLS), indices(&pair), 1, 0, needed(&patch)));
    TRY(wh_batch_sweeps(batch(&BALLS), batch(&BALLS), indices(&pair), 1, needed(&DOWN), needed(&stop)));
    LISTS(WhPair, wh_batch_pairs(batch(&BALLS), batch(&BALLS), OUT));

    // Arrays of no items may be null.
    const WhBatch none = {WH_OBB, 0, {0}};
    OK(wh_batch_overlaps(&none, &BALL, NULL, 0));
    OK(wh_batch_sweeps(&none, &none, NULL, 0, NULL, NULL));
}

static WhTree tree;

static const WhPairSearch *search(void) {
    static WhPairSearch it;
    it = (WhPairSearch){.part = is_due(WH_BAD_INDEX) ? UINT32_MAX : (uint32_t)is_due(WH_BAD_INDEX)};
    const WhTree *other = object(&tree);
    // Here null is no fault.
    if (!other) wanted = WH_OK;
    it.other = other == &tree ? NULL : other;
    return optional(&it);
}

static void trees(void) {
    CHECK((wh_tree_bytes(1 << 27) > 0) == (sizeof(size_t) > 4));
    CHECK(wh_tree_bytes((1 << 27) + 1) == 0 && wh_tree_bytes(UINT32_MAX) == 0);
    for (uint32_t shapes = 0; shapes < 5000; shapes++) CHECK(wh_tree_bytes(shapes) <= WH_TREE_BYTES(shapes));
    const size_t size = wh_tree_bytes(3);
    void *memory = block(size);
    OK(wh_tree_init(&tree, 3, memory, size));
    EXPECT(WH_TOO_MANY, wh_tree_init(&tree, (1 << 27) + 1, memory, SIZE_MAX));
    EXPECT(WH_NOT_INITIALIZED, wh_tree_should_rebuild(&tree, &answer));
    TRY(wh_tree_init(needed(&tree), 3, lent(memory), enough(size)));

    const WhLayers layers[3] = {ALL, ALL, ALL};
    TRY(wh_tree_rebuild(object(&tree), batch(&BALLS), 1, NAN, optional(layers)));
    TRY(wh_tree_refit(object(&tree), batch(&BALLS), 1, -1, optional(layers)));
    static const float many[4];
    const WhBatch twice[2] = {BALLS, BALLS}, crowd = {WH_SPHERE, 4, {many, many, many, many}};
    EXPECT(WH_WRONG_KIND, wh_tree_rebuild(&tree, twice, 2, 0, NULL));
    EXPECT(WH_TOO_SMALL, wh_tree_rebuild(&tree, &crowd, 1, 0, NULL));
    EXPECT(WH_COUNT_MISMATCH, wh_tree_refit(&tree, &crowd, 1, 0, NULL));

    // None of those has changed the tree.
    TRY(wh_tree_should_rebuild(object(&tree), bytes(&answer)));
    LISTS(WhPair, wh_tree_pairs(object(&tree), search(), OUT));
    LISTS(WhContact, wh_tree_contacts(object(&tree), search(), OUT));
    LISTS(uint32_t, wh_tree_overlaps(object(&tree), optional(&ALL), volume(&BALL), OUT));
    LISTS(uint32_t, wh_tree_cull(object(&tree), optional(&ALL), needed(&frustum), OUT));
    TRY(wh_tree_cast(object(&tree), optional(&ALL), needed(&RAY), needed(&hit)));
    TRY(wh_tree_sweep(object(&tree), optional(&ALL), volume(&BALL), DOWN, needed(&stop)));
    TRY(wh_tree_nearest(object(&tree), optional(&ALL), volume(&BALL), 9, needed(nearest), at_most(WH_MAX_NEAREST),
                        needed(&count)));
}

// Any one changed byte and any shorter length must be refused, and leave an object that is refused too.
#define REFUSES_DAMAGE(open, opened, file, use)                                           \
    for (size_t at = 0; at < file.bytes; at++) {                                          \
        OK(open(&opened, file.data, file.bytes));                                         \
        file.data[at] ^= 0x10;                                                            \
        const WhStatus status = open(&opened, file.data, file.bytes);                     \
        file.data[at] ^= 0x10;                                                            \
        CHECK(at < 4   ? status == WH_WRONG_FORMAT                                        \
              : at < 8 ? status == WH_UNKNOWN_VERSION                                     \
                       : status == WH_CORRUPT || (at < 36 && status == WH_WRONG_LENGTH)); \
        EXPECT(WH_NOT_INITIALIZED, use);                                                  \
        if (at >= 4) EXPECT(WH_WRONG_LENGTH, open(&opened, file.data, at));               \
    }

static void stored_bytes(void) {
    WhLevel room;
    WhHull cone = {0};
    WhCompound desk;
    const WhShape placed = wh_hull(&cone, DOWN, UNTURNED, 1);
    REFUSES_DAMAGE(wh_level_open, room, level_file, wh_level_cast(&room, &RAY, &hit));
    REFUSES_DAMAGE(wh_hull_open, cone, hull_file, wh_cast(&placed, &RAY, &hit));
    REFUSES_DAMAGE(wh_compound_open, desk, table_file, wh_compound_part_count(&desk, &count));
    EXPECT(WH_WRONG_FORMAT, wh_level_open(&room, hull_file.data, hull_file.bytes));
    EXPECT(WH_WRONG_FORMAT, wh_hull_open(&cone, NULL, 0));
    EXPECT(WH_TOO_MANY, wh_level_open(&room, level_file.data, SIZE_MAX));
    TRY(wh_level_open(needed(&room), bytes(level_file.data), level_file.bytes));
    TRY(wh_hull_open(needed(&cone), bytes(hull_file.data), hull_file.bytes));
    TRY(wh_compound_open(needed(&desk), bytes(table_file.data), table_file.bytes));

    uint8_t *odd = (uint8_t *)block(level_file.bytes + 2) + 2;
    EXPECT(WH_MISALIGNED, wh_level_open(&room, memcpy(odd, level_file.data, level_file.bytes), level_file.bytes));
    OK(wh_hull_open(&cone, memcpy(odd, hull_file.data, hull_file.bytes), hull_file.bytes));
}

static void hulls_and_compounds(void) {
    WhHull rounded;
    TRY(wh_hull_rounded(object(&hull), NAN, needed(&rounded)));
    LISTS(WhVec3, wh_hull_vertices(object(&hull), OUT));
    LISTS(uint32_t, wh_hull_faces(object(&hull), OUT));
    TRY(wh_compound_part_count(object(&table), needed(&count)));

    size_t size = 0, written = 0;
    EXPECT(WH_TOO_SMALL, wh_compound_bake(&BALL, 1, NULL, 0, &size));
    void *memory = block(size);
    TRY(wh_compound_bake(convex(&BALL), 1, bytes(memory), enough(size), needed(&written)));
    CHECK(written == size);
    EXPECT(WH_TOO_MANY, wh_compound_bake(&BALL, (1 << 18) + 1, memory, size, &written));
    const WhShape unfit[] = {wh_compound(&table, DOWN, UNTURNED, 1), wh_level(&level, DOWN, UNTURNED, 1),
                             wh_triangle(DOWN, DOWN, DOWN), wh_sphere(DOWN, -1), wh_sphere(DOWN, 2e9f)};
    for (uint32_t i = 0; i < LENGTH(unfit); i++)
        EXPECT(i < 3 ? WH_WRONG_KIND : WH_BAD_PART, wh_compound_bake(&unfit[i], 1, memory, size, &written));
}

static WhLevel ground;

static const WhField *field(void) {
    static float samples[6];
    static const float NOT_FINITE[6] = {0, 0, NAN};
    static const uint32_t TAGS[2];
    static WhField it;
    it = (WhField){.depth = 2, .scale = {1, 1, 1}, .can_dig = true};
    it.samples = is_due(WH_BAD_SAMPLE) ? NOT_FINITE : needed(samples);
    it.sample_type = known(known(WH_SAMPLE_F32, 0), 4);
    it.width = is_due(WH_TOO_MANY) ? UINT32_MAX : known(known(3, 0), 1);
    it.scale.y = is_due(WH_BAD_ARGUMENT) ? -1.0f : 1.0f;
    it.diagonal = known(WH_DIAGONAL_ANTI, 4);
    it.tag_bytes = known(4, 2);
    it.tags = needed(TAGS);
    return needed(&it);
}

static WhLevel *diggable(void) {
    if (is_due(WH_WRONG_KIND)) return &level;
    return is_due(WH_NOT_INITIALIZED) ? (WhLevel *)(void *)&hull : needed(&ground);
}

static WhArea area(uint32_t width, uint32_t depth) {
    if (is_due(WH_BAD_INDEX)) return (WhArea){UINT32_MAX, 0, 2, 1};
    if (is_due(WH_BAD_INDEX)) return (WhArea){0, 0, UINT32_MAX, UINT32_MAX};
    return (WhArea){0, is_due(WH_BAD_INDEX), width, depth};
}

static void fields(void) {
    CHECK(wh_field_bytes(1, 9) == 0 && wh_field_bytes(9, 16386) == 0 && wh_field_bytes(UINT32_MAX, UINT32_MAX) == 0);
    for (uint32_t width = 2; width <= 16385; width += 1 + width / 16) {
        for (uint32_t depth = 2; depth <= 16385; depth += 1 + depth / 16)
            CHECK(wh_field_bytes(width, depth) <= WH_FIELD_BYTES(width, depth));
    }
    CHECK((WH_FIELD_BYTES(3, 2) | WH_WORLD_BYTES(1, 1) | WH_TREE_BYTES(1)) % WH_ALIGNMENT == 0);
    size_t size = wh_field_bytes(3, 2);
    void *memory = block(size);
    static const float HEIGHTS[6], TOO_HIGH[6] = {0, 2e9f};
    static const bool HOLES[2];
    WhAabb changes;
    const WhField constant = {HEIGHTS, WH_SAMPLE_F32, 3, 2, {1, 1, 1}, 0, 0, NULL, false};
    OK(wh_field_open(&ground, &constant, memory, size));
    EXPECT(WH_READ_ONLY, wh_field_dig(&ground, (WhArea){0, 0, 1, 1}, HEIGHTS, NULL));
    TRY(wh_field_set_holes(diggable(), area(2, 1), bytes(HOLES), optional(&changes)));
    TRY(wh_field_open(needed(&ground), field(), lent(memory), enough(size)));
    TRY(wh_field_dig(diggable(), area(3, 2), is_due(WH_BAD_SAMPLE) ? TOO_HIGH : needed(HEIGHTS), optional(&changes)));
    OK(wh_field_dig(&ground, (WhArea){3, 2, 0, 0}, NULL, NULL));
    EXPECT(WH_WRONG_KIND, wh_level_unpack(&ground, memory, size));
    EXPECT(WH_WRONG_KIND, wh_level_unpacked_bytes(&ground, &size));
}

static void levels(void) {
    size_t size = 0;
    WhLevel rest;
    WhTriangle triangle;
    WhImpact impact;
    TRY(wh_level_unpacked_bytes(object(&level), needed(&size)));
    void *memory = block(size);
    TRY(wh_level_unpack(object(&level), lent(memory), enough(size)));
    TRY(wh_level_ignoring(object(&level), 1, needed(&rest)));
    TRY(wh_level_triangle(object(&level), TRIANGLES - 1 + is_due(WH_BAD_INDEX), needed(&triangle)));
    TRY(wh_level_cast(object(&level), needed(&RAY), needed(&hit)));
    TRY(wh_level_cast_many(object(&level), needed(&RAY), 1, needed(&hit)));
    TRY(wh_level_triangle_count(object(&level), needed(&count)));
    LISTS(WhRayHit, wh_level_cast_all(object(&level), needed(&RAY), OUT));
    TRY(wh_level_lines_of_sight(object(&level), needed(&RAY), 1, bytes(&answer)));
    TRY(wh_level_swing(object(&level), solid(&BALL), needed(&SWING), needed(&strike)));
    TRY(wh_level_line_of_sight(object(&level), DOWN, DOWN, bytes(&answer)));
    TRY(wh_level_is_solid(object(&level), DOWN, bytes(&answer)));
    LISTS(WhPart, wh_level_overlaps(object(&level), solid(&BALL), OUT));
    LISTS(WhContact, wh_level_contacts(object(&level), solid(&BALL), 0, OUT));
    TRY(wh_level_sweep(object(&level), solid(&BALL), DOWN, needed(&impact)));
    TRY(wh_level_nearest(object(&level), solid(&BALL), 9, needed(&gap)));
    TRY(wh_level_walk(object(&level), volume(&BALL), DOWN, needed(&walk), optional(&velocity), needed(&step)));
}

static const WhFilter *filter(void) {
    static WhFilter it;
    it.layers = optional(&ALL);
    return optional(&it);
}

static const WhContactSearch *contact_search(void) {
    static WhContactSearch it;
    it.layers = optional(&ALL);
    it.part = is_due(WH_BAD_INDEX) ? UINT32_MAX : (uint32_t)is_due(WH_BAD_INDEX);
    return optional(&it);
}

static const WhHandle *handles(WhHandle good) {
    static WhHandle it;
    it = handle(good);
    return needed(&it);
}

static void WH_CALL try_jobs(void *calls, WhJob *jobs, uint32_t length) {
    const uint32_t outer[] = {turn, faults};
    const WhStatus outer_wanted = wanted;
    TRY(wh_job_run(object(&jobs[length - 1])));
    EXPECT(WH_NOT_INITIALIZED, wh_job_run(&jobs[length - 1]));
    ++*(int *)calls;
    turn = outer[0], faults = outer[1], wanted = outer_wanted;
}

// The world has three balls that touch, and room for one more collider.
static void changes_of(WhWorld *world, WhHandle ball) {
    WhJob jobs[2];
    WhCollider read;
    WhHandle terrain;
    WhAabb region = {{0, 0, 0}, {1, 1, 1}};
    int calls = 0;
    const WhShape moved = wh_sphere(DOWN, 1), tile = wh_level(&ground, V(9, 9, 9), UNTURNED, 1);
    TRY(wh_world_get(object(world), handle(ball), needed(&read)));
    LISTS(WhHandle, wh_world_handles(object(world), OUT));
    TRY(wh_world_set_margin(object(world), handle(ball), is_due(WH_BAD_ARGUMENT) ? INFINITY : NAN));
    TRY(wh_world_set_group(object(world), handle(ball), 0));
    OK(wh_world_set_all(world, NULL, NULL, 0));
    TRY(wh_world_set_all(object(world), handles(ball), collider(&moved), 1));
    OK(wh_world_insert(world, &tile, NULL, 0, &terrain));
    TRY(wh_world_reshape(object(world), is_due(WH_WRONG_KIND) ? ball : handle(terrain), needed(&(WhAabb){DOWN, DOWN}),
                         optional(&region)));
    OK(wh_world_remove(world, terrain));
    EXPECT(WH_NOT_UPDATED, wh_world_partners(world, ball, NULL, 0, &count));
    EXPECT(WH_NOT_UPDATED, wh_world_contacts_with(world, NULL, 0, NULL, 0, &count));
    TRY(wh_world_update_with(object(world), needed(jobs), known(2, 0), is_due(WH_NULL_POINTER) ? NULL : try_jobs,
                             &calls, optional(&count)));
    CHECK(calls == 1 && count == 3);
    EXPECT(WH_NOT_INITIALIZED, wh_job_run(&jobs[0]));
    LISTS(WhHandle, wh_world_partners(object(world), handle(ball), OUT));
    LISTS(WhContact, wh_world_contacts_with(object(world), contact_search(), 0, OUT));
}

static void worlds(void) {
    CHECK(wh_world_bytes((1 << 24) + 1, 0) == 0 && wh_world_bytes(0, (1 << 26) + 1) == 0);
    for (uint32_t n = 0; n < 5000; n++) CHECK(wh_world_bytes(n, n % 7) <= WH_WORLD_BYTES(n, n % 7));
    static WhWorld world, small;
    const size_t size = wh_world_bytes(4, 3);
    void *memory = block(size);
    EXPECT(WH_TOO_MANY, wh_world_init(&world, UINT32_MAX, 3, memory, SIZE_MAX));
    EXPECT(WH_TOO_MANY, wh_world_init(&world, 4, UINT32_MAX, memory, SIZE_MAX));
    TRY(wh_world_init(needed(&world), 4, 3, lent(memory), enough(size)));

    WhHandle balls[5];
    for (int i = 0; i < 3; i++)
        TRY(wh_world_insert(object(&world), collider(&BALL), optional(&ALL), 0, needed(&balls[i])));
    EXPECT(WH_HANDLE_IN_USE, wh_world_restore(&world, balls[0], &BALL, NULL, 0));
    EXPECT(WH_STALE_HANDLE, wh_world_restore(&world, (WhHandle){3, 0}, &BALL, NULL, 0));
    EXPECT(WH_WORLD_FULL, wh_world_restore(&world, (WhHandle){UINT32_MAX, 9}, &BALL, NULL, 0));
    TRY(wh_world_restore(object(&world), balls[3] = (WhHandle){3, 9}, collider(&BALL), optional(&ALL), 0));
    EXPECT(WH_WORLD_FULL, wh_world_insert(&world, &BALL, NULL, 0, &balls[4]));
    EXPECT(WH_TOO_MANY_PAIRS, wh_world_update(&world, &count));
    CHECK(count == 6);
    EXPECT(WH_NOT_UPDATED, wh_world_pairs(&world, WH_BEGAN, NULL, 0, &count));
    EXPECT(WH_NOT_UPDATED, wh_world_contacts(&world, 0, NULL, 0, &count));

    uint64_t word;
    TRY(wh_world_remove(object(&world), handle(balls[3])));
    TRY(wh_world_set(object(&world), handle(balls[0]), collider(&BALL)));
    TRY(wh_world_set_layers(object(&world), handle(balls[0]), ALL));
    TRY(wh_world_word(object(&world), handle(balls[0]), needed(&word)));
    TRY(wh_world_generation(object(&world), needed(&count)));
    TRY(wh_world_set_generation(object(&world), count));
    TRY(wh_world_update(object(&world), optional(&count)));
    LISTS(WhHandlePair, wh_world_pairs(object(&world), known(WH_BEGAN, 0), OUT));
    LISTS(WhContact, wh_world_contacts(object(&world), 0, OUT));
    changes_of(&world, balls[0]);

    WhFoothold foothold;
    memset(&foothold, 0xff, sizeof foothold);
    foothold.collider = balls[0];
    LISTS(WhPart, wh_world_overlaps(object(&world), filter(), solid(&BALL), OUT));
    LISTS(WhHandle, wh_world_cull(object(&world), filter(), needed(&frustum), OUT));
    TRY(wh_world_cast(object(&world), filter(), needed(&RAY), needed(&hit)));
    LISTS(WhRayHit, wh_world_cast_all(object(&world), filter(), needed(&RAY), OUT));
    LISTS(WhContact, wh_world_shape_contacts(object(&world), filter(), solid(&BALL), 0, false, OUT));
    TRY(wh_world_lines_of_sight(object(&world), filter(), needed(&RAY), 1, bytes(&answer)));
    TRY(wh_world_swing(object(&world), filter(), solid(&BALL), needed(&SWING), needed(&strike)));
    TRY(wh_world_sweep(object(&world), filter(), solid(&BALL), DOWN, needed(&stop)));
    TRY(wh_world_nearest(object(&world), filter(), solid(&BALL), 9, needed(nearest), at_most(WH_MAX_NEAREST),
                         needed(&count)));
    TRY(wh_world_walk(object(&world), filter(), volume(&BALL), DOWN, needed(&walk), optional(&velocity),
                      optional(&foothold), needed(&step)));

    small = world;
    EXPECT(WH_SHARED_MEMORY, wh_world_copy(&small, &world));
    EXPECT(WH_SHARED_MEMORY, wh_world_copy(&world, &world));
    memory = block(size);
    OK(wh_world_init(&small, 2, 3, memory, size));
    EXPECT(WH_WORLD_FULL, wh_world_copy(&small, &world));
    OK(wh_world_init(&small, 4, 2, memory, size));
    EXPECT(WH_TOO_MANY_PAIRS, wh_world_copy(&small, &world));
    OK(wh_world_init(&small, 4, 3, memory, size));
    TRY(wh_world_copy(object(&small), object(&world)));
    TRY(wh_world_clear(object(&world)));
}

int main(void) {
    open_files();
    walk = wh_default_walk();
    texts();
    shapes();
    lists_of_pairs();
    batches();
    trees();
    stored_bytes();
    hulls_and_compounds();
    fields();
    levels();
    worlds();
    printf("arguments: %ld checks\n", checks);
}
