// Every function must refuse each bad argument with the right status, and write nothing out of bounds.
//
// `TRY` makes a call with one fault at a time, and then with none. Each argument that can be bad is wrapped in a
// function, which gives the good value, or a bad one when its turn has come.

#define _POSIX_C_SOURCE 200112L

#include "support.h"

// The fault whose turn it is, from one, and those that the arguments have offered so far.
static uint32_t turn, faults;
static WhStatus wanted;

static bool is_due(WhStatus status) {
    if (++faults != turn) return false;
    wanted = status;
    return true;
}

#define TRY(call)                                         \
    for (turn = faults = 0; turn++ <= faults;) {          \
        faults = 0, wanted = WH_OK;                       \
        const WhStatus found = (call);                    \
        expect(wanted, found, #call, __FILE__, __LINE__); \
    }

static void *optional(const void *good) { return (void *)((uintptr_t)good + is_due(WH_MISALIGNED)); }
static void *bytes(const void *good) { return is_due(WH_NULL_POINTER) ? NULL : (void *)good; }
static void *needed(const void *good) { return is_due(WH_NULL_POINTER) ? NULL : optional(good); }

static void *object(const void *good) {
    static WhWorld zeros;
    if (is_due(WH_NOT_INITIALIZED)) return &zeros;
    if (is_due(WH_NOT_INITIALIZED)) return good == &level ? (void *)&hull : (void *)&level;
    return needed(good);
}

static const WhShape *shape(const WhShape *good) {
    static WhShape bad;
    if (is_due(WH_WRONG_KIND)) return bad = *good, bad.kind = 0, &bad;
    if (is_due(WH_WRONG_KIND)) return bad = *good, bad.kind = WH_LEVEL + 1, &bad;
    return needed(good);
}

// For a call that takes hulls.
static const WhShape *convex(const WhShape *good) {
    static WhShape bad;
    const WhHull *pointer = object(&hull);
    return pointer == &hull ? shape(good) : (bad = wh_hull(pointer, V(0, 0, 0), UNTURNED, 1), &bad);
}

// For a call that takes levels too.
static const WhShape *collider(const WhShape *good) {
    static WhShape bad;
    const WhLevel *pointer = object(&level);
    return pointer == &level ? convex(good) : (bad = wh_level(pointer, V(0, 0, 0), UNTURNED, 1), &bad);
}

static const WhShape *volume(const WhShape *good) {
    static WhShape bad;
    if (is_due(WH_WRONG_KIND)) return bad = wh_hull(&hull, V(0, 0, 0), UNTURNED, 1), &bad;
    if (is_due(WH_WRONG_KIND)) return bad = wh_level(&level, V(0, 0, 0), UNTURNED, 1), &bad;
    return shape(good);
}

static const WhBatch *batch(const WhBatch *good) {
    static WhBatch bad;
    for (int column = 0; column < 4; column++) {
        const float *first = needed(good->columns[column]);
        if (first != good->columns[column]) return bad = *good, bad.columns[column] = first, &bad;
    }
    if (is_due(WH_WRONG_KIND)) return bad = *good, bad.kind = 0, &bad;
    if (is_due(WH_WRONG_KIND)) return bad = *good, bad.kind = WH_HULL, &bad;
    // An AABB has six columns.
    if (is_due(WH_NULL_POINTER)) return bad = *good, bad.kind = WH_AABB, &bad;
    return needed(good);
}

static const WhPair *indices(const WhPair *good) {
    static const WhPair beyond[2] = {{0, 3}, {UINT32_MAX, 0}};
    return is_due(WH_BAD_INDEX) ? &beyond[0] : is_due(WH_BAD_INDEX) ? &beyond[1] : needed(good);
}

static WhHandle handle(WhHandle good) {
    if (is_due(WH_STALE_HANDLE)) return (WhHandle){0, 0};
    if (is_due(WH_STALE_HANDLE)) return (WhHandle){UINT32_MAX, good.generation};
    return (WhHandle){good.index, good.generation + is_due(WH_STALE_HANDLE)};
}

static void *lent(void *good) { return is_due(WH_MISALIGNED) ? (char *)good + WH_ALIGNMENT / 2 : needed(good); }
static size_t enough(size_t good) { return is_due(WH_TOO_SMALL) ? 0 : good - is_due(WH_TOO_SMALL); }
static uint32_t at_most(uint32_t limit) { return is_due(WH_TOO_MANY) ? UINT32_MAX : limit + is_due(WH_TOO_MANY); }

// A block of the heap that is no longer than asked, so that a memory checker sees any access beyond it.
static void *block(size_t size) {
    static void *blocks[8];
    static int count;
    CHECK(posix_memalign(&blocks[count], WH_ALIGNMENT, size) == 0);
    return blocks[count++];
}

// `call` lists at least two things in `out`. With any less room it must say how many, and keep within that room.
static uint32_t capacity, count;
#define LISTS(Type, call)                                                              \
    do {                                                                               \
        Type room[TRIANGLES], *out = NULL;                                             \
        turn = capacity = 0;                                                           \
        EXPECT(WH_TOO_SMALL, call);                                                    \
        const uint32_t all = count;                                                    \
        CHECK(all >= 2 && all < LENGTH(room));                                         \
        for (out = room; capacity <= all; capacity++) {                                \
            memset(room, 0x5a, sizeof room), count = 0;                                \
            EXPECT(capacity < all ? WH_TOO_SMALL : WH_OK, call);                       \
            CHECK(count == all && is_untouched(room + capacity, room + LENGTH(room))); \
        }                                                                              \
        TRY(call);                                                                     \
    } while (0)
#define OUT needed(out), capacity, needed(&count)

static bool is_untouched(const void *start, const void *end) {
    const uint8_t *byte = start;
    while (byte != end && *byte == 0x5a) byte++;
    return byte == end;
}

static const float ZEROS[3], RADII[3] = {1, 1, 1};
static const WhBatch BALLS = {WH_SPHERE, 3, {ZEROS, ZEROS, ZEROS, RADII}};
static const WhShape BALL = {WH_SPHERE, {{{0, 0, 0}, 1}}};
static const WhRay RAY = {{0, 3, 0}, {0, -1, 0}, 9};
static const WhVec3 DOWN = {0, -1, 0};
static const WhLayers ALL = {UINT32_MAX, UINT32_MAX};

static WhFrustum frustum;
static WhWalk walk;
static WhRayHit hit;
static WhShapeHit stop;
static WhSeparation gap, nearest[WH_MAX_NEAREST];
static WhManifold patch;
static WhStep step;
static WhVec3 velocity;
static bool answer;

static void texts(void) {
    const char *unknown = wh_status_text(-1);
    CHECK(wh_status_text(INT32_MAX) == unknown && wh_status_text(WH_SHARED_MEMORY + 1) == unknown);
    for (int32_t status = WH_OK; status <= WH_SHARED_MEMORY; status++) {
        for (int32_t other = -1; other < status; other++) CHECK(strcmp(wh_status_text(status), wh_status_text(other)));
    }
}

static void shapes(void) {
    WhAabb bounds;
    TRY(wh_frustum_from_matrix(needed(CAMERA), is_due(WH_BAD_ARGUMENT) ? 2 : WH_DEPTH_ZERO_TO_ONE, needed(&frustum)));
    TRY(wh_bounds(collider(&BALL), needed(&bounds)));
    TRY(wh_cast(convex(&BALL), needed(&RAY), needed(&hit)));
    TRY(wh_intersects(convex(&BALL), convex(&BALL), bytes(&answer)));
    TRY(wh_separation(convex(&BALL), convex(&BALL), needed(&gap)));
    TRY(wh_manifold(convex(&BALL), convex(&BALL), NAN, needed(&patch)));
    TRY(wh_sweep(convex(&BALL), V(NAN, INFINITY, 0), convex(&BALL), needed(&stop)));

    const WhShape triangle = wh_triangle(DOWN, DOWN, DOWN), room = wh_level(&level, DOWN, UNTURNED, 1);
    EXPECT(WH_WRONG_KIND, wh_separation(&triangle, &triangle, &gap));
    EXPECT(WH_WRONG_KIND, wh_intersects(&BALL, &room, &answer));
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
    CHECK(wh_tree_bytes(1 << 27) > 0 && wh_tree_bytes((1 << 27) + 1) == 0 && wh_tree_bytes(UINT32_MAX) == 0);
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

// Any one changed byte and any other length must be refused, and leave an object that is refused too.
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
    const WhShape placed = wh_hull(&cone, DOWN, UNTURNED, 1);
    REFUSES_DAMAGE(wh_level_open, room, level_file, wh_level_cast(&room, &RAY, &hit));
    REFUSES_DAMAGE(wh_hull_open, cone, hull_file, wh_cast(&placed, &RAY, &hit));
    EXPECT(WH_WRONG_FORMAT, wh_level_open(&room, hull_file.data, hull_file.bytes));
    EXPECT(WH_WRONG_FORMAT, wh_hull_open(&cone, NULL, 0));
    EXPECT(WH_TOO_MANY, wh_level_open(&room, level_file.data, SIZE_MAX));
    TRY(wh_level_open(needed(&room), bytes(level_file.data), level_file.bytes));
    TRY(wh_hull_open(needed(&cone), bytes(hull_file.data), hull_file.bytes));

    uint8_t *odd = (uint8_t *)block(level_file.bytes + 2) + 2;
    EXPECT(WH_MISALIGNED, wh_level_open(&room, memcpy(odd, level_file.data, level_file.bytes), level_file.bytes));
    OK(wh_hull_open(&cone, memcpy(odd, hull_file.data, hull_file.bytes), hull_file.bytes));
}

static void levels(void) {
    size_t size;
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
    TRY(wh_level_line_of_sight(object(&level), DOWN, DOWN, bytes(&answer)));
    TRY(wh_level_is_solid(object(&level), DOWN, bytes(&answer)));
    LISTS(WhPart, wh_level_overlaps(object(&level), convex(&BALL), OUT));
    LISTS(WhContact, wh_level_contacts(object(&level), convex(&BALL), 0, OUT));
    TRY(wh_level_sweep(object(&level), convex(&BALL), DOWN, needed(&impact)));
    TRY(wh_level_nearest(object(&level), convex(&BALL), 9, needed(&gap)));
    TRY(wh_level_walk(object(&level), volume(&BALL), DOWN, needed(&walk), optional(&velocity), needed(&step)));
}

static const WhFilter *filter(void) {
    static WhFilter it;
    it.layers = optional(&ALL);
    return optional(&it);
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
    LISTS(WhHandlePair, wh_world_pairs(object(&world), is_due(WH_BAD_ARGUMENT) ? 0 : WH_BEGAN, OUT));
    LISTS(WhContact, wh_world_contacts(object(&world), 0, OUT));

    WhFoothold foothold;
    memset(&foothold, 0xff, sizeof foothold);
    foothold.collider = balls[0];
    LISTS(WhPart, wh_world_overlaps(object(&world), filter(), convex(&BALL), OUT));
    LISTS(WhHandle, wh_world_cull(object(&world), filter(), needed(&frustum), OUT));
    TRY(wh_world_cast(object(&world), filter(), needed(&RAY), needed(&hit)));
    TRY(wh_world_sweep(object(&world), filter(), convex(&BALL), DOWN, needed(&stop)));
    TRY(wh_world_nearest(object(&world), filter(), convex(&BALL), 9, needed(nearest), at_most(WH_MAX_NEAREST),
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
}

int main(void) {
    open_files();
    walk = wh_default_walk();
    texts();
    shapes();
    batches();
    trees();
    stored_bytes();
    levels();
    worlds();
    printf("arguments: %ld checks\n", checks);
}
