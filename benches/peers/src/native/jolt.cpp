// The timed loops for Jolt's four-wide tests, written against its own headers.

#include <Jolt/Jolt.h>

#include <Jolt/Geometry/AABox4.h>

using namespace JPH;

// Gives `test` each four of `len` boxes, whose columns are min x, y, z and max x, y, z.
template <class Test>
static size_t count_hits(const float *const *columns, size_t len, Test test) {
    UVec4 negated_hits = UVec4::sZero();
    for (size_t first = 0; first < len; first += 4) {
        auto column = [&](int at) { return Vec4::sLoadFloat4(reinterpret_cast<const Float4 *>(columns[at] + first)); };
        // A lane that hits is -1. To sum those is quicker than to call `CountTrues` each time.
        negated_hits += test(column(0), column(1), column(2), column(3), column(4), column(5));
    }
    return 0 - (negated_hits.GetX() + negated_hits.GetY() + negated_hits.GetZ() + negated_hits.GetW());
}

extern "C" size_t jolt_sphere_hits(const float *sphere, const float *const *columns, size_t len) {
    Vec3 center(sphere[0], sphere[1], sphere[2]);
    float radius_squared = Square(sphere[3]);
    return count_hits(columns, len, [&](auto... boxes) { return AABox4VsSphere(center, radius_squared, boxes...); });
}

extern "C" size_t jolt_box_hits(const float *aabb, const float *const *columns, size_t len) {
    AABox box(Vec3(aabb[0], aabb[1], aabb[2]), Vec3(aabb[3], aabb[4], aabb[5]));
    return count_hits(columns, len, [&](auto... boxes) { return AABox4VsBox(box, boxes...); });
}
