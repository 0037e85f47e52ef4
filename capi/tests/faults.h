// `TRY` makes a call with one fault at a time, and then with none. Each argument that can be bad is wrapped in a
// function, which gives the good value, or a bad one when its turn has come.
#pragma once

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
    if (is_due(WH_WRONG_KIND)) return bad = *good, bad.kind = WH_COMPOUND + 1, &bad;
    return needed(good);
}

// For a call that takes hulls.
static const WhShape *convex(const WhShape *good) {
    static WhShape bad;
    const WhHull *pointer = object(&hull);
    return pointer == &hull ? shape(good) : (bad = wh_hull(pointer, V(0, 0, 0), UNTURNED, 1), &bad);
}

// For a call that takes compounds too.
static const WhShape *maybe_compound(const WhShape *good) {
    static WhShape bad;
    const WhCompound *pointer = object(&table);
    return pointer == &table ? convex(good) : (bad = wh_compound(pointer, V(0, 0, 0), UNTURNED, 1), &bad);
}

// The same, for a call that takes no level.
static const WhShape *solid(const WhShape *good) {
    static WhShape bad;
    return is_due(WH_WRONG_KIND) ? (bad = wh_level(&level, V(0, 0, 0), UNTURNED, 1), &bad) : maybe_compound(good);
}

// For a call that takes levels too.
static const WhShape *collider(const WhShape *good) {
    static WhShape bad;
    const WhLevel *pointer = object(&level);
    return pointer == &level ? maybe_compound(good) : (bad = wh_level(pointer, V(0, 0, 0), UNTURNED, 1), &bad);
}

static const WhShape *volume(const WhShape *good) {
    static WhShape bad;
    if (is_due(WH_WRONG_KIND)) return bad = wh_hull(&hull, V(0, 0, 0), UNTURNED, 1), &bad;
    if (is_due(WH_WRONG_KIND)) return bad = wh_compound(&table, V(0, 0, 0), UNTURNED, 1), &bad;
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
static uint32_t known(uint32_t good, uint32_t beyond) { return is_due(WH_BAD_ARGUMENT) ? beyond : good; }
static size_t enough(size_t good) { return is_due(WH_TOO_SMALL) ? 0 : good - is_due(WH_TOO_SMALL); }
static uint32_t at_most(uint32_t limit) { return is_due(WH_TOO_MANY) ? UINT32_MAX : limit + is_due(WH_TOO_MANY); }

// A block of the heap that is no longer than asked, so that a memory checker sees any access beyond it.
static void *block(size_t size) {
    static void *blocks[16];
    static int count;
#ifdef _WIN32
    CHECK((blocks[count] = _aligned_malloc(size, WH_ALIGNMENT)) != NULL);
#else
    CHECK(posix_memalign(&blocks[count], WH_ALIGNMENT, size) == 0);
#endif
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
