// The timed loops for Jolt's four-wide tests, written against its own headers.

#include <Jolt/Jolt.h>

#include <Jolt/Geometry/AABox4.h>

#include <algorithm>

using namespace JPH;

// The boxes' columns are min x, y, z and max x, y, z.
using Columns = const float *const *;

// Gives `test` each four of the boxes from `first` to `end`, and `take` the first one's index and the answers.
template <class Test, class Take>
static inline void scan(Columns columns, size_t first, size_t end, Test test, Take take) {
    const float *starts[6] = {columns[0], columns[1], columns[2], columns[3], columns[4], columns[5]};
    for (; first < end; first += 4) {
        auto column = [&](int at) { return Vec4::sLoadFloat4(reinterpret_cast<const Float4 *>(starts[at] + first)); };
        take(uint32(first), test(column(0), column(1), column(2), column(3), column(4), column(5)));
    }
}

static inline auto test_of(const float (&sphere)[4]) {
    return [center = Vec3(sphere[0], sphere[1], sphere[2]), radius_squared = Square(sphere[3])](auto... boxes) {
        return AABox4VsSphere(center, radius_squared, boxes...);
    };
}

static inline auto test_of(const float (&aabb)[6]) {
    return [box = AABox(Vec3(aabb[0], aabb[1], aabb[2]), Vec3(aabb[3], aabb[4], aabb[5]))](auto... boxes) {
        return AABox4VsBox(box, boxes...);
    };
}

// What to do with the hits. `jolt.rs` has the same list.
enum class Route : uint32 { Count, Branch, Sort };

struct Job {
    Columns columns;
    size_t len;
    // So many boxes meet every query before the next ones are read.
    size_t tile;
    Route route;
    // The query and the box of each pair, with room for four more.
    uint32 *query_indices;
    uint32 *box_indices;
};

// Each route is a function of its own, so that they do not compete for registers.
template <Route ROUTE, class Query>
__attribute__((noinline)) static size_t run_by(const Query *queries, size_t query_count, Job job) {
    size_t count = 0;
    for (size_t first = 0; first < job.len; first += job.tile) {
        size_t end = std::min(first + job.tile, job.len);
        for (uint32 query = 0; query < query_count; query++) {
            auto test = test_of(queries[query]);
            if constexpr (ROUTE == Route::Count) {
                // A lane that hits is -1. To sum those is quicker than to call `CountTrues` each time.
                UVec4 negated = UVec4::sZero();
                scan(job.columns, first, end, test, [&](uint32, UVec4 hits) { negated += hits; });
                count += 0 - (negated.GetX() + negated.GetY() + negated.GetZ() + negated.GetW());
            } else if constexpr (ROUTE == Route::Branch) {
                scan(job.columns, first, end, test, [&](uint32 index, UVec4 hits) {
                    // The hint keeps the writes out of the loop's way.
                    for (uint32 bits = hits.GetTrues(); __builtin_expect(bits != 0, 0); bits &= bits - 1) {
                        job.query_indices[count] = query;
                        job.box_indices[count++] = index + CountTrailingZeros(bits);
                    }
                });
            } else {
                // This is how Jolt's own quad tree gathers its hits.
                size_t start = count;
                UVec4 indices = UVec4::sReplicate(uint32(first)) + UVec4(0, 1, 2, 3);
                scan(job.columns, first, end, test, [&](uint32, UVec4 hits) {
                    UVec4::sSort4True(hits, indices).StoreInt4(job.box_indices + count);
                    count += hits.CountTrues();
                    indices += UVec4::sReplicate(4);
                });
                std::fill(job.query_indices + start, job.query_indices + count, query);
            }
        }
    }
    return count;
}

template <class Query>
static size_t run(const Query *queries, size_t count, const Job &job) {
    switch (job.route) {
        case Route::Count: return run_by<Route::Count>(queries, count, job);
        case Route::Branch: return run_by<Route::Branch>(queries, count, job);
        case Route::Sort: return run_by<Route::Sort>(queries, count, job);
    }
    return 0;
}

extern "C" size_t jolt_spheres(const float (*spheres)[4], size_t count, const Job *job) {
    return run(spheres, count, *job);
}

extern "C" size_t jolt_boxes(const float (*boxes)[6], size_t count, const Job *job) {
    return run(boxes, count, *job);
}
