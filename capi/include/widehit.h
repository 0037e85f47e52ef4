// widehit, a SIMD collision kernel, for C99 and C++. Its manual is docs/c.md.
// SPDX-License-Identifier: MIT OR Apache-2.0
//
// Results
//   A call that can fail returns a WhStatus, which is WH_OK or the cause. A query that finds nothing has not failed:
//   its result has `found` false. A call that lists things takes an array and its `capacity`, and sets `*count`. If
//   they do not all fit it returns WH_TOO_SMALL, and `*count` is the capacity that would do. Only pairs may
//   need more: they are counted up to twice the capacity, plus 16 for each shape, plus 65,536.
//   After any other failure, results have no meaning and an object is as it was, unless the call says otherwise.
//   One that fails to be initialized or to open is refused by every other call.
//
// The rules for pointers
//   A pointer that is null or misaligned is refused, unless the call allows null or the array has no items.
//   An array for results needs no values.
//   The rest cannot be checked: a pointer must be good for as many items as you claim, and what a call writes must
//   not overlap its other arguments. Where a call *keeps* memory, leave that alone while the object is used.
//   Only a tree's columns may change or move, and then it needs a refit or a rebuild before its next search.
//
// Objects
//   WhTree, WhWorld, WhLevel, WhHull and WhCompound are structs that you own and do not look into. Nothing needs to be
//   freed. The last three may be copied. A tree or a world may be moved, but a copy would share its memory.
//   None of them points into the library. So they outlive a module that is reloaded, if what they keep does.
//
// Threads
//   Any number of threads may use an object at once through const pointers. A call that takes it by a pointer that
//   is not const needs it to itself. Nothing else is shared, and nothing locks or waits.
//
// Numbers
//   Touching counts, and no collision is missed. Every processor gives the same bits, and ties go to the lowest
//   index. A shape with a NaN or a negative size is empty, and meets nothing. So is one that is turned by a
//   quaternion of zeros. Equal results have equal bytes, since their padding is cleared.
//   Floating-point exceptions must be masked, as they are by default: NaN and infinity occur in ordinary calls.
//   docs/contract.md has the limits.

#ifndef WIDEHIT_H
#define WIDEHIT_H

// cbindgen makes this file from capi/src. Change that, and run `.ci/c header --write`.

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// The library was compiled with these conventions, whatever options your program has.
#ifdef _M_IX86
// There a packing wider than a pointer is ignored.
#pragma pack(push, 4)
#else
#pragma pack(push, 8)
#endif
#if defined _MSC_VER
#define WH_CALL __cdecl
#elif defined __i386__
#define WH_CALL __attribute__((cdecl, regparm(0)))
#else
#define WH_CALL
#endif

/// Makes the compiler warn of a status that is dropped, unless that is cast to void. Define it yourself to change that.
#ifndef WH_NODISCARD
#if defined __cplusplus && (__cplusplus >= 201703L || (defined _MSVC_LANG && _MSVC_LANG >= 201703L))
#define WH_NODISCARD [[nodiscard]]
#elif defined __clang__
#define WH_NODISCARD __attribute__((warn_unused_result))
#elif defined __GNUC__ && __GNUC__ >= 11
#define WH_NODISCARD __extension__ [[__nodiscard__]]
#else
#define WH_NODISCARD
#endif
#endif

/// Aligns an array that is lent: `WH_ALIGNED static uint8_t memory[WH_TREE_BYTES(256)];`
#ifdef _MSC_VER
#define WH_ALIGNED __declspec(align(WH_ALIGNMENT))
#else
#define WH_ALIGNED __attribute__((aligned(WH_ALIGNMENT)))
#endif

/// The words that hold a bit for each of `count` shapes.
#define WH_WORDS(count) ((uint32_t)(((uint64_t)(count) + 63) / 64))

/// Enough memory for a tree of up to `capacity` shapes.
#define WH_TREE_BYTES(capacity) (WH_BASE_BYTES + WH_BYTES_PER_TREE_SHAPE * (size_t)(capacity))

/// Enough memory for a world of so many colliders, and so many pairs that touch.
#define WH_WORLD_BYTES(colliders, pairs) \
    (WH_BASE_BYTES + WH_BYTES_PER_COLLIDER * (size_t)(colliders) + WH_BYTES_PER_PAIR * (size_t)(pairs))

/// Enough memory for a height field of so many samples along x and z.
#define WH_FIELD_BYTES(width, depth) (WH_BASE_BYTES + ((size_t)(width) + 32) * ((size_t)(depth) + 32) / 42 * 32)

/// The version of this header: 10,000 times the major number, plus 100 times the minor, plus the patch.
/// Only a new patch keeps every size and layout, so if you load the library at run time, compare `wh_version() / 100`.
#define WH_VERSION 200

/// Memory that is lent to a tree, a world or a level must start at a multiple of this many bytes. Every size that the
/// library gives for it is such a multiple too, as `aligned_alloc` needs.
#define WH_ALIGNMENT 32

/// The kinds of shape. A *volume* is a sphere, an AABB, an OBB, a capsule or a cylinder, and a *solid* is a volume, a
/// hull or a compound.
#define WH_SPHERE 1

#define WH_AABB 2

#define WH_OBB 3

#define WH_CAPSULE 4

#define WH_TRIANGLE 5

#define WH_HULL 6

#define WH_LEVEL 7

#define WH_CYLINDER 8

#define WH_COMPOUND 9

/// Clip space has depths from 0 to 1, as in Direct3D, Vulkan and Metal. They may be reversed.
#define WH_DEPTH_ZERO_TO_ONE 0

/// Clip space has depths from -1 to 1, as in OpenGL.
#define WH_DEPTH_MINUS_ONE_TO_ONE 1

/// The `index` of a `WhPart` that has none.
#define WH_NO_INDEX UINT32_MAX

/// The most results that one search for the nearest shapes can give.
#define WH_MAX_NEAREST 32

/// `WH_TREE_BYTES` and its kin are made of these.
#define WH_BASE_BYTES 2048

#define WH_BYTES_PER_TREE_SHAPE 64

/// The types of a height field's samples: `float`, `uint16_t` and `int16_t`.
#define WH_SAMPLE_F32 1

#define WH_SAMPLE_U16 2

#define WH_SAMPLE_I16 3

/// Each cell is cut from sample (x, z) to (x + 1, z + 1).
#define WH_DIAGONAL_MAIN 0

/// Each cell is cut from sample (x + 1, z) to (x, z + 1).
#define WH_DIAGONAL_ANTI 1

/// The main diagonal where x + z is even, and the other where it is odd.
#define WH_DIAGONAL_ALTERNATING 2

/// The other way round.
#define WH_DIAGONAL_ALTERNATING_ANTI 3

#define WH_BYTES_PER_COLLIDER 576

#define WH_BYTES_PER_PAIR 64

/// The pairs that touch, and did not at the update before.
#define WH_BEGAN 1

/// The pairs that touched at the update before, and no longer do.
#define WH_ENDED 2

/// All pairs that touch.
#define WH_TOUCHING 3

/// How a call went. `wh_status_text` says what each code means. Later releases may add more.
enum WhStatus
#if defined(__cplusplus) || __STDC_VERSION__ >= 202311L
  : int32_t
#endif // defined(__cplusplus) || __STDC_VERSION__ >= 202311L
 {
    WH_OK = 0,
    WH_NULL_POINTER = 1,
    WH_MISALIGNED = 2,
    WH_TOO_SMALL = 3,
    WH_NOT_INITIALIZED = 4,
    WH_BAD_INDEX = 5,
    WH_BAD_ARGUMENT = 6,
    WH_WRONG_KIND = 7,
    WH_NOT_BUILT_IN = 8,
    WH_COUNT_MISMATCH = 9,
    WH_TOO_MANY = 10,
    WH_WRONG_FORMAT = 11,
    WH_UNKNOWN_VERSION = 12,
    WH_WRONG_LENGTH = 13,
    WH_CORRUPT = 14,
    WH_STALE_HANDLE = 15,
    WH_HANDLE_IN_USE = 16,
    WH_WORLD_FULL = 17,
    WH_TOO_MANY_PAIRS = 18,
    WH_NOT_UPDATED = 19,
    WH_SHARED_MEMORY = 20,
    WH_BAD_SAMPLE = 21,
    WH_READ_ONLY = 22,
    WH_BAD_PART = 23,
};
#ifndef __cplusplus
#if __STDC_VERSION__ >= 202311L
typedef enum WhStatus WhStatus;
#else
typedef int32_t WhStatus;
#endif // __STDC_VERSION__ >= 202311L
#endif // __cplusplus

/// A point or a direction.
typedef struct WhVec3 {
    float x;
    float y;
    float z;
} WhVec3;

/// A solid ball. With a radius of zero it is a point.
typedef struct WhSphere {
    WhVec3 center;
    float radius;
} WhSphere;

/// A solid box along the axes. Its bounds may be infinite.
typedef struct WhAabb {
    WhVec3 min;
    WhVec3 max;
} WhAabb;

/// A solid box that is turned.
typedef struct WhObb {
    WhVec3 center;
    WhVec3 half_extents;
    /// Their dot products must be within 2^-20 of 0 or 1. `wh_obb` sees to that.
    WhVec3 axes[3];
} WhObb;

/// The points within a radius of the segment from `a` to `b`.
typedef struct WhCapsule {
    WhVec3 a;
    WhVec3 b;
    float radius;
} WhCapsule;

/// A triangle. It has two sides.
typedef struct WhTriangle {
    WhVec3 a;
    WhVec3 b;
    WhVec3 c;
} WhTriangle;

/// A convex hull that is open. `wh_hull` makes a shape of it.
typedef struct WhHull {
    uint64_t opaque[32];
} WhHull;

/// A rotation, as a quaternion of any length but zero. {0, 0, 0, 1} turns nothing.
typedef struct WhQuat {
    float x;
    float y;
    float z;
    float w;
} WhQuat;

/// A hull that is scaled, turned, and then moved.
typedef struct WhPlacedHull {
    const WhHull *hull;
    WhVec3 position;
    WhQuat rotation;
    float scale;
} WhPlacedHull;

/// A level that is open: triangles with a tag each, which were baked or are those of a height field.
typedef struct WhLevel {
    uint64_t opaque[48];
} WhLevel;

/// A level that is scaled, turned, and then moved.
typedef struct WhPlacedLevel {
    const WhLevel *level;
    WhVec3 position;
    WhQuat rotation;
    float scale;
} WhPlacedLevel;

/// A solid cylinder that is truly round.
typedef struct WhCylinder {
    WhVec3 center;
    /// From the centre to each cap.
    float half_height;
    float radius;
    /// Its square must be within 2^-20 of 1. `wh_cylinder` sees to that.
    WhVec3 axis;
} WhCylinder;

/// Convex parts that move as one, and are open. `wh_compound` makes a shape of it.
typedef struct WhCompound {
    uint64_t opaque[32];
} WhCompound;

/// A compound that is scaled, turned, and then moved.
typedef struct WhPlacedCompound {
    const WhCompound *compound;
    WhVec3 position;
    WhQuat rotation;
    float scale;
} WhPlacedCompound;

/// The fields of a `WhShape`.
typedef union WhShapeFields {
    WhSphere sphere;
    WhAabb aabb;
    WhObb obb;
    WhCapsule capsule;
    WhTriangle triangle;
    WhPlacedHull hull;
    WhPlacedLevel level;
    WhCylinder cylinder;
    WhPlacedCompound compound;
} WhShapeFields;

/// A shape of any kind. Make one with `wh_sphere` and its kin, or fill it in yourself. Those calls clear the bytes
/// that the shape does not use, so equal shapes have equal bytes.
typedef struct WhShape {
    /// `WH_SPHERE` or another kind. It says which member of `as` is in use.
    uint32_t kind;
    WhShapeFields as;
} WhShape;

/// The points `p` with `dot(normal, p) == offset`. The normal points to the front.
typedef struct WhPlane {
    WhVec3 normal;
    float offset;
} WhPlane;

/// What a camera sees: the space in front of six planes. A plane of all zeros leaves out nothing.
typedef struct WhFrustum {
    WhPlane planes[6];
} WhFrustum;

/// A motion that turns. From time 0 to 1 the pivot moves, and the shape turns about it, both at even rates.
typedef struct WhSwing {
    /// The point that it turns about, where that is at the start.
    WhVec3 pivot;
    /// How far the pivot moves.
    WhVec3 translation;
    /// The axis, as long as the angle in radians, which may be many turns. Seen from the tip it is counter-clockwise.
    WhVec3 rotation;
} WhSwing;

/// The points `origin + t * direction`, for `t` from 0 to `max_distance`, which may be `INFINITY`.
typedef struct WhRay {
    WhVec3 origin;
    /// It may have any length, and distances count in lengths of it.
    WhVec3 direction;
    float max_distance;
} WhRay;

/// The name of a collider in a world. It goes stale when the collider is removed. All zeros name nothing.
typedef struct WhHandle {
    /// The lowest index that was free when the collider came. It can index your own arrays.
    uint32_t index;
    /// Tells apart the colliders that have had this index.
    uint32_t generation;
} WhHandle;

/// What a query has met.
typedef struct WhPart {
    /// The collider in a world, or else zeros.
    WhHandle collider;
    /// The triangle of a level, the part of a compound, the shape that a search of a batch or a tree has found, or
    /// else `WH_NO_INDEX`.
    uint32_t index;
    /// The triangle's tag, or else zero.
    uint32_t tag;
} WhPart;

/// Where a ray first touches something. Volumes and hulls are solid: a ray that starts inside one hits at zero.
typedef struct WhRayHit {
    bool found;
    WhPart part;
    /// In lengths of the ray's direction.
    float distance;
    WhVec3 point;
    /// The unit normal of the surface, toward the ray.
    WhVec3 normal;
} WhRayHit;

/// How far apart two shapes are, and which way. In a search, the query is the first shape.
typedef struct WhSeparation {
    bool found;
    WhPart part;
    /// The gap, or minus the length of the shortest move that would part them.
    float distance;
    /// The unit normal, from the first shape toward the second.
    WhVec3 normal;
    /// The point of the first shape that is nearest to the second, or deepest in it.
    WhVec3 point_a;
    /// The same on the second shape.
    WhVec3 point_b;
} WhSeparation;

/// A point of a `WhManifold`.
typedef struct WhManifoldPoint {
    /// Where it is on the first shape.
    WhVec3 position;
    /// How far the second shape is from there, along the normal; negative where they overlap.
    float distance;
    /// It stays the same while the same features touch, so a solver can find the last frame's impulse by it.
    uint32_t id;
} WhManifoldPoint;

/// The patch in which two shapes touch.
typedef struct WhManifold {
    /// The unit normal, from the first shape toward the second.
    WhVec3 normal;
    /// The points in use. It is zero if the shapes are not within the margin.
    uint32_t count;
    /// The deepest is the first.
    WhManifoldPoint points[4];
} WhManifold;

/// Where a moving shape is stopped. Sliding along a surface and leaving it are free.
typedef struct WhShapeHit {
    bool found;
    WhPart part;
    /// The fraction of the motion, from 0 to 1, at which they first touch.
    float time;
    /// The unit normal, toward the mover.
    WhVec3 normal;
    /// Where the target is touched.
    WhVec3 point;
    /// Above zero if the mover starts inside. That far along the normal frees it.
    float depth;
} WhShapeHit;

/// Where a shape that turns is stopped. Its fields are those of a `WhShapeHit`, and one more.
typedef struct WhSwingHit {
    bool found;
    WhPart part;
    float time;
    WhVec3 normal;
    WhVec3 point;
    float depth;
    /// Whether the search ran out of steps, as it may after many grazes. The way is free up to `time`: cast again for
    /// the rest.
    bool stopped_early;
} WhSwingHit;

/// Two parts that are in contact, and their patch.
typedef struct WhContact {
    /// The first shape of the manifold.
    WhPart a;
    WhPart b;
    WhManifold manifold;
} WhContact;

/// A pair's manifold from an earlier frame. It is plain data. Zero it at first, and when a shape is replaced.
typedef struct WhKeptManifold {
    uint32_t opaque[64];
} WhKeptManifold;

/// Two solids, for `wh_manifolds`.
typedef struct WhShapePair {
    const WhShape *a;
    const WhShape *b;
    float margin;
    /// Where this pair keeps its manifold between calls, or null.
    WhKeptManifold *kept;
} WhShapePair;

/// Volumes of one kind, in arrays of your own: a column for each float in the shape's struct, in that order. For
/// spheres these are x, y, z and radius. Nothing is copied, and a column needs no padding or special alignment.
typedef struct WhBatch {
    /// `WH_SPHERE`, `WH_AABB`, `WH_OBB`, `WH_CAPSULE` or `WH_CYLINDER`, which have 4, 6, 15, 7 and 8 columns.
    uint32_t kind;
    /// The floats in each column.
    uint32_t count;
    /// Those that the kind does not have need no value.
    const float *columns[15];
} WhBatch;

/// Two shapes, by their indices.
typedef struct WhPair {
    uint32_t a;
    uint32_t b;
} WhPair;

/// A hierarchy over some batches, to find their pairs and to search them.
typedef struct WhTree {
    uint64_t opaque[128];
} WhTree;

/// Two shapes meet only if each one's `membership` shares a bit with the other's `filter`.
typedef struct WhLayers {
    uint32_t membership;
    uint32_t filter;
} WhLayers;

/// Which pairs of a tree to find. All zeros, like a null pointer, ask for all of its own.
typedef struct WhPairSearch {
    /// If this is not null, each pair has a shape of the tree and then one of this other tree.
    const WhTree *other;
    /// Splits the search into so many parts, for a job system. In order, they give the pairs of the whole.
    uint32_t parts;
    /// The one to search, from zero.
    uint32_t part;
    /// Makes `wh_tree_pairs` test only the shapes' bounds, which are grown by the margin.
    bool bounds_only;
} WhPairSearch;

/// A terrain, as a grid of your own samples. The first is at x = z = 0, and up is y. All below it is solid.
typedef struct WhField {
    /// They run along x, with one row for each z.
    const void *samples;
    /// `WH_SAMPLE_F32` or another type.
    uint32_t sample_type;
    /// The samples along x, from 2 to 16,385. There is one cell fewer.
    uint32_t width;
    /// The same along z.
    uint32_t depth;
    /// The spacing along x, the height of a sample of one, and the spacing along z. All must be positive.
    WhVec3 scale;
    /// `WH_DIAGONAL_MAIN`, or whichever your renderer has.
    uint32_t diagonal;
    /// The bytes in a tag: 1 or 4, or zero if there are none.
    uint32_t tag_bytes;
    /// One for each cell, row by row.
    const void *tags;
    /// Whether `wh_field_dig` may write to the samples. They must not be constant then.
    bool can_dig;
} WhField;

/// Some columns and rows of a height field.
typedef struct WhArea {
    /// The first column.
    uint32_t x;
    /// The first row.
    uint32_t z;
    uint32_t width;
    uint32_t depth;
} WhArea;

/// A `WhShapeHit` without the point.
typedef struct WhImpact {
    bool found;
    WhPart part;
    float time;
    WhVec3 normal;
    float depth;
} WhImpact;

/// Colliders by handle, that come, go and move: solids and levels.
typedef struct WhWorld {
    uint64_t opaque[128];
} WhWorld;

/// All that a world knows of a collider. With its handle, that is enough to restore it.
typedef struct WhCollider {
    uint64_t word;
    /// As you gave it. So a hull, a compound or a level has your pointer of that time: save what that stands for.
    WhShape shape;
    WhLayers layers;
    float margin;
    uint32_t group;
} WhCollider;

/// A share of an update's work.
typedef struct WhJob {
    uint64_t opaque[16];
} WhJob;

/// Has your job system call `wh_job_run` on each of `count` jobs, and waits for them all. It must not throw, jump out,
/// or use the world.
typedef void (WH_CALL *WhRunJobs)(void *context, WhJob *jobs, uint32_t count);

/// Two colliders, with the lower index first.
typedef struct WhHandlePair {
    WhHandle a;
    WhHandle b;
} WhHandlePair;

/// Which of a world's contacts to list, and how. All zeros, like a null pointer, ask for all of them.
typedef struct WhContactSearch {
    /// If this is not null, both colliders must pair with one which has these layers. That leaves out triggers.
    const WhLayers *layers;
    /// Splits the search into so many parts, for a job system. In order, they give the contacts of the whole.
    uint32_t parts;
    /// The one to search, from zero.
    uint32_t part;
    /// Gives a level one contact for each plane, whose ids stay over seams.
    bool merged;
} WhContactSearch;

/// What a search of a world leaves out. All zeros, like a null pointer, leave out nothing.
typedef struct WhFilter {
    /// If this is not null, it finds only the colliders that would pair with one which has these layers.
    const WhLayers *layers;
    /// One collider to leave out: the one that asks, say.
    WhHandle skipped;
    /// It leaves out the triangles whose tag shares a bit with this.
    uint32_t ignored_tags;
    /// A group to leave out, or zero.
    uint32_t skipped_group;
} WhFilter;

/// How a character walks. Start from `wh_default_walk`.
typedef struct WhWalk {
    /// It may have any length. With zero the character flies, and slides along everything.
    WhVec3 up;
    /// The steepest slope that is ground, in radians. A negative one stands for 46 degrees.
    float max_slope;
    /// The highest obstacle that it crosses.
    float step_height;
    /// How far it follows the ground down. A negative one stands for the step height.
    float snap_distance;
    /// The gap that it keeps from everything. It is never less than rounding needs.
    float skin;
    /// Whether slopes leave its speed and heading as they are.
    bool constant_speed;
    /// Whether a round character stays level at a ledge until it is clear, and does not roll over the edge.
    bool flat_foot;
} WhWalk;

/// A surface that a character rests on, ran into or was pushed by.
typedef struct WhSurface {
    bool found;
    WhPart part;
    /// The unit normal, toward the character.
    WhVec3 normal;
    WhVec3 point;
} WhSurface;

/// What a step has done. The last three fields change only in a world.
typedef struct WhStep {
    /// What to add to the character's position.
    WhVec3 offset;
    /// What it stands on.
    WhSurface ground;
    /// What it slides down, since that is too steep to stand on.
    WhSurface slope;
    /// The last thing that cut its way across short.
    WhSurface wall;
    /// What ended a rise.
    WhSurface ceiling;
    /// The rise or drop that stairs caused. Take it off a camera's height, and let that catch up.
    float stepped;
    /// Whether it started inside something, with no room to be pushed clear. In a world, it is crushed.
    bool stuck;
    /// What it started deepest in, such as a closing door.
    WhSurface pusher;
    /// The part of `offset` by which the ground took it along.
    WhVec3 carried;
    /// What the x, y and z axes become as the ground turns. Turn the character's facing by them.
    WhVec3 turn[3];
} WhStep;

/// What a character stands on, and where that was. It is plain data: save it with the character's position.
/// Zero it at first, and after a teleport.
typedef struct WhFoothold {
    /// All zeros if it stands on nothing.
    WhHandle collider;
    uint32_t opaque[22];
} WhFoothold;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/// The `WH_VERSION` of the library that is linked.
uint32_t WH_CALL wh_version(void);

/// The instructions that queries use on this processor: "avx", "sse2", "neon", "simd128" or "scalar".
/// All give the same bits.
const char *WH_CALL wh_backend(void);

/// A short English sentence for a `WhStatus`. It is never null, and lasts as long as the library is loaded.
const char *WH_CALL wh_status_text(int32_t status);

/// A sphere, or with a radius of zero a point.
WhShape WH_CALL wh_sphere(WhVec3 center, float radius);

/// A box along the axes.
WhShape WH_CALL wh_aabb(WhVec3 min, WhVec3 max);

/// A box that is turned about its centre.
WhShape WH_CALL wh_obb(WhVec3 center, WhVec3 half_extents, WhQuat rotation);

/// A capsule around the segment from `a` to `b`.
WhShape WH_CALL wh_capsule(WhVec3 a, WhVec3 b, float radius);

/// A cylinder along an `axis` of any length but zero.
WhShape WH_CALL wh_cylinder(WhVec3 center, WhVec3 axis, float half_height, float radius);

/// A triangle.
WhShape WH_CALL wh_triangle(WhVec3 a, WhVec3 b, WhVec3 c);

/// A hull in some place; a `scale` of 1 keeps its size, and a negative one mirrors it through its origin. The shape
/// points to `hull`, which many may share.
WhShape WH_CALL wh_hull(const WhHull *hull, WhVec3 position, WhQuat rotation, float scale);

/// A compound in some place, in the same way. The shape points to `compound`.
WhShape WH_CALL wh_compound(const WhCompound *compound,
                                   WhVec3 position,
                                   WhQuat rotation,
                                   float scale);

/// A level in some place, to put in a world: the ground, a door or a lift. A negative `scale` mirrors it through
/// its origin. The shape points to `level`.
WhShape WH_CALL wh_level(const WhLevel *level,
                                WhVec3 position,
                                WhQuat rotation,
                                float scale);

/// The frustum of a view-projection `matrix`: 16 floats, as GLM or DirectXMath keeps them, with the translation in
/// the last four. `depth` is `WH_DEPTH_ZERO_TO_ONE` or `WH_DEPTH_MINUS_ONE_TO_ONE`.
WH_NODISCARD WhStatus WH_CALL wh_frustum_from_matrix(const float *matrix, uint32_t depth, WhFrustum *frustum);

/// The swing from one pose to another, the shorter way round. The position is its pivot.
WhSwing WH_CALL wh_swing_between(WhVec3 start,
                                        WhQuat start_rotation,
                                        WhVec3 end,
                                        WhQuat end_rotation);

/// A box that holds a shape of any kind.
WH_NODISCARD WhStatus WH_CALL wh_bounds(const WhShape *shape, WhAabb *bounds);

/// Where a ray first touches a solid or a triangle. In a compound, the hit names the part.
WH_NODISCARD WhStatus WH_CALL wh_cast(const WhShape *shape, const WhRay *ray, WhRayHit *hit);

/// Whether two shapes touch. Here and in the next four calls they are solids or triangles, but not two triangles.
/// Those name no part of a compound.
WH_NODISCARD WhStatus WH_CALL wh_intersects(const WhShape *a, const WhShape *b, bool *touches);

/// The signed distance from `a` to `b`, the normal, and a point on each. It is found unless a shape is empty.
WH_NODISCARD
WhStatus WH_CALL wh_separation(const WhShape *a,
                               const WhShape *b,
                               WhSeparation *separation);

/// The patch in which `a` touches `b`, or comes within `margin` of it. A compound gives only its deepest, and
/// `wh_contacts` all.
WH_NODISCARD
WhStatus WH_CALL wh_manifold(const WhShape *a,
                             const WhShape *b,
                             float margin,
                             WhManifold *manifold);

/// Where `target` stops `mover` as that moves by `motion`. If both move, pass the difference of their motions.
WH_NODISCARD
WhStatus WH_CALL wh_sweep(const WhShape *mover,
                          WhVec3 motion,
                          const WhShape *target,
                          WhShapeHit *hit);

/// Where `target` stops `mover` as that makes a `swing`. The target makes `its_swing`, or stands still if that is null.
WH_NODISCARD
WhStatus WH_CALL wh_swing(const WhShape *mover,
                          const WhSwing *swing,
                          const WhShape *target,
                          const WhSwing *its_swing,
                          WhSwingHit *hit);

/// Lists the contacts within `margin` of a level `a` with a solid `b`, or of a compound `a` with a solid or a level.
/// There is one for each triangle and part. If they are `merged`, a level gives one for each plane instead, whose ids
/// stay over seams. Only a compound that is `a` names its parts against a level.
WH_NODISCARD
WhStatus WH_CALL wh_contacts(const WhShape *a,
                             const WhShape *b,
                             float margin,
                             bool merged,
                             WhContact *contacts,
                             uint32_t capacity,
                             uint32_t *count);

/// `wh_manifold` for `count` pairs of any kinds and in any order, which it sorts into SIMD lanes.
///
/// A pair with a `kept` manifold gets that, moved along, for a fraction of the cost. Its distances are within
/// `tolerance` of the true ones. It is renewed once one shape has moved against the other by about half of that, or the
/// margin has changed by more than that. One with a compound or an endless box is renewed every time.
WH_NODISCARD
WhStatus WH_CALL wh_manifolds(const WhShapePair *pairs,
                              uint32_t count,
                              float tolerance,
                              WhManifold *manifolds);

/// Sets a bit for each shape of the batch that a volume touches: bit `i % 64` of `words[i / 64]` for shape `i`.
/// It writes `WH_WORDS(batch->count)` words, and `capacity` must be at least that.
WH_NODISCARD
WhStatus WH_CALL wh_batch_overlaps(const WhBatch *batch,
                                   const WhShape *shape,
                                   uint64_t *words,
                                   uint32_t capacity);

/// Sets a bit, in the same way, for each shape that a camera may see. None that it does see is left out.
WH_NODISCARD
WhStatus WH_CALL wh_batch_cull(const WhBatch *batch,
                               const WhFrustum *frustum,
                               uint64_t *words,
                               uint32_t capacity);

/// The first shape of the batch that a ray touches.
WH_NODISCARD WhStatus WH_CALL wh_batch_cast(const WhBatch *batch, const WhRay *ray, WhRayHit *hit);

/// Lists each pair of a shape of `a` and one of `b` that touch, with no tree. This is the fastest way for a few hundred
/// against any number. Their order is the same on every processor.
WH_NODISCARD
WhStatus WH_CALL wh_batch_pairs(const WhBatch *a,
                                const WhBatch *b,
                                WhPair *pairs,
                                uint32_t capacity,
                                uint32_t *count);

/// `wh_separation` for `count` pairs, each of a shape of `a` and one of `b`, in SIMD lanes. The two may be one batch.
WH_NODISCARD
WhStatus WH_CALL wh_batch_separations(const WhBatch *a,
                                      const WhBatch *b,
                                      const WhPair *pairs,
                                      uint32_t count,
                                      WhSeparation *separations);

/// `wh_manifold` for `count` pairs, in the same way.
WH_NODISCARD
WhStatus WH_CALL wh_batch_manifolds(const WhBatch *a,
                                    const WhBatch *b,
                                    const WhPair *pairs,
                                    uint32_t count,
                                    float margin,
                                    WhManifold *manifolds);

/// `wh_sweep` for `count` pairs, in the same way. There is a motion for each pair.
WH_NODISCARD
WhStatus WH_CALL wh_batch_sweeps(const WhBatch *movers,
                                 const WhBatch *targets,
                                 const WhPair *pairs,
                                 uint32_t count,
                                 const WhVec3 *motions,
                                 WhShapeHit *hits);

/// The memory that a tree of up to `capacity` shapes needs, or zero beyond the limit of 2^27 shapes or of
/// `size_t`. `WH_TREE_BYTES` is a constant that is at least as large.
size_t WH_CALL wh_tree_bytes(uint32_t capacity);

/// Makes an empty tree for up to `capacity` shapes. It keeps `memory`.
WH_NODISCARD WhStatus WH_CALL wh_tree_init(WhTree *tree, uint32_t capacity, void *memory, size_t bytes);

/// Builds the tree from scratch over `count` batches, with at most one of each kind, in the order of their kinds.
/// Indices run on from one batch to the next. The tree keeps the columns, and reads them in its searches.
///
/// `wh_tree_contacts` will list the shapes that are within `margin` of each other. `layers` has an entry for each
/// shape, and is copied. If it is null, all shapes meet.
WH_NODISCARD
WhStatus WH_CALL wh_tree_rebuild(WhTree *tree,
                                 const WhBatch *batches,
                                 uint32_t count,
                                 float margin,
                                 const WhLayers *layers);

/// Like `wh_tree_rebuild` for as many shapes as before, but faster, since each keeps its place in the tree. Answers
/// stay right however far shapes move. If `layers` is null, they stay as they are.
WH_NODISCARD
WhStatus WH_CALL wh_tree_refit(WhTree *tree,
                               const WhBatch *batches,
                               uint32_t count,
                               float margin,
                               const WhLayers *layers);

/// Whether refits have left the tree so loose that a rebuild soon pays for itself.
WH_NODISCARD WhStatus WH_CALL wh_tree_should_rebuild(const WhTree *tree, bool *should);

/// Lists the pairs of shapes that touch, whatever the margin, with the lower index first. `search` may be null.
/// Their order is the same on every processor, but depends on where the shapes were at the last rebuild.
WH_NODISCARD
WhStatus WH_CALL wh_tree_pairs(const WhTree *tree,
                               const WhPairSearch *search,
                               WhPair *pairs,
                               uint32_t capacity,
                               uint32_t *count);

/// Lists the pairs of shapes that are within the margin, with their manifolds. `search` may be null.
/// Between two trees, the larger margin counts.
WH_NODISCARD
WhStatus WH_CALL wh_tree_contacts(const WhTree *tree,
                                  const WhPairSearch *search,
                                  WhContact *contacts,
                                  uint32_t capacity,
                                  uint32_t *count);

/// Lists the shapes that a volume touches. Here and in the next four calls, `layers` are those of the query, and
/// null finds every shape.
WH_NODISCARD
WhStatus WH_CALL wh_tree_overlaps(const WhTree *tree,
                                  const WhLayers *layers,
                                  const WhShape *shape,
                                  uint32_t *indices,
                                  uint32_t capacity,
                                  uint32_t *count);

/// Lists the shapes whose bounds a camera may see.
WH_NODISCARD
WhStatus WH_CALL wh_tree_cull(const WhTree *tree,
                              const WhLayers *layers,
                              const WhFrustum *frustum,
                              uint32_t *indices,
                              uint32_t capacity,
                              uint32_t *count);

/// The first shape that a ray touches.
WH_NODISCARD
WhStatus WH_CALL wh_tree_cast(const WhTree *tree,
                              const WhLayers *layers,
                              const WhRay *ray,
                              WhRayHit *hit);

/// The shape that stops a volume as it moves by `motion`. If it starts inside some, that is the deepest.
WH_NODISCARD
WhStatus WH_CALL wh_tree_sweep(const WhTree *tree,
                               const WhLayers *layers,
                               const WhShape *mover,
                               WhVec3 motion,
                               WhShapeHit *hit);

/// The shapes that are nearest to a volume, from near to far, up to `max_distance`. It finds at most `capacity`,
/// which must not exceed `WH_MAX_NEAREST`.
WH_NODISCARD
WhStatus WH_CALL wh_tree_nearest(const WhTree *tree,
                                 const WhLayers *layers,
                                 const WhShape *shape,
                                 float max_distance,
                                 WhSeparation *nearest,
                                 uint32_t capacity,
                                 uint32_t *count);

/// Checks and opens the bytes that `widehit fit PROP -o PROP.hull` writes, at any alignment. Padding may follow them.
/// It keeps `data`. The time grows with the square of the vertices, so open a hull once and place it often.
WH_NODISCARD WhStatus WH_CALL wh_hull_open(WhHull *hull, const void *data, size_t bytes);

/// Opens `rounded` as the same hull, with all that is within `radius` of its faces. That replaces any earlier radius,
/// and a negative one makes it empty. Placing scales it too. It shares the hull's bytes, and may be `hull` itself.
///
/// A file holds no radius, so a hull from `widehit fit --rounded` needs this call, with the radius that it prints.
WH_NODISCARD WhStatus WH_CALL wh_hull_rounded(const WhHull *hull, float radius, WhHull *rounded);

/// Lists a hull's vertices, of which there are at most 256. They leave out its radius.
WH_NODISCARD
WhStatus WH_CALL wh_hull_vertices(const WhHull *hull,
                                  WhVec3 *vertices,
                                  uint32_t capacity,
                                  uint32_t *count);

/// Lists a hull's faces, to draw it. Each is the number of its corners, and then their indices among the vertices,
/// counter-clockwise from outside. `capacity` and `count` are in those numbers.
WH_NODISCARD
WhStatus WH_CALL wh_hull_faces(const WhHull *hull,
                               uint32_t *numbers,
                               uint32_t capacity,
                               uint32_t *count);

/// Writes the stored form of a compound of up to 262,144 volumes and hulls, with a copy of each hull. `*bytes` gets its
/// length, even if that is more than `capacity`.
WH_NODISCARD
WhStatus WH_CALL wh_compound_bake(const WhShape *parts,
                                  uint32_t count,
                                  void *data,
                                  size_t capacity,
                                  size_t *bytes);

/// Checks and opens the bytes that `wh_compound_bake` or `widehit fit --compound` writes, at any alignment. Padding may
/// follow them. It keeps `data`.
WH_NODISCARD WhStatus WH_CALL wh_compound_open(WhCompound *compound, const void *data, size_t bytes);

/// The number of a compound's parts. A result names one by its index among them.
WH_NODISCARD WhStatus WH_CALL wh_compound_part_count(const WhCompound *compound, uint32_t *count);

/// Checks and opens the bytes that `widehit bake` writes, in place. They must start at a multiple of four, and padding
/// may follow them. It keeps `data`. No bytes that it accepts can make a query hang or read out of bounds.
WH_NODISCARD WhStatus WH_CALL wh_level_open(WhLevel *level, const void *data, size_t bytes);

/// The memory that `wh_level_unpack` needs: 72 bytes a triangle, and at most 1 KiB besides.
WH_NODISCARD WhStatus WH_CALL wh_level_unpacked_bytes(const WhLevel *level, size_t *bytes);

/// Gives a baked level a copy of its triangles that is laid out for SIMD. It keeps `memory`, and its bytes too.
/// Every answer stays the same, and rays get nearly three times as fast. Without SIMD it gains nothing.
WH_NODISCARD WhStatus WH_CALL wh_level_unpack(WhLevel *level, void *memory, size_t bytes);

/// Opens `rest` as the same level, without the triangles whose tag shares a bit with `tags`: the fences, for bullets.
/// It shares the level's bytes and memory, and may be `level` itself.
WH_NODISCARD WhStatus WH_CALL wh_level_ignoring(const WhLevel *level, uint32_t tags, WhLevel *rest);

/// The number of triangles in the mesh that was baked. A height field has two for each cell, row by row.
WH_NODISCARD WhStatus WH_CALL wh_level_triangle_count(const WhLevel *level, uint32_t *count);

/// The vertices of a triangle, by its index among those. In a height field's hole it gives `WH_BAD_INDEX`.
WH_NODISCARD
WhStatus WH_CALL wh_level_triangle(const WhLevel *level,
                                   uint32_t index,
                                   WhTriangle *triangle);

/// The memory that a height field of so many samples needs: about 0.7 bytes for each. It is zero if a side is not from
/// 2 to 16,385. `WH_FIELD_BYTES` is a constant that is at least as large.
size_t WH_CALL wh_field_bytes(uint32_t width, uint32_t depth);

/// Opens a height field as a `level`, which every call on levels then takes but the two for unpacking. It keeps the
/// samples, the tags and `memory`.
WH_NODISCARD
WhStatus WH_CALL wh_field_open(WhLevel *level,
                               const WhField *field,
                               void *memory,
                               size_t bytes);

/// Gives an area of a height field's samples new `heights`, row by row, at a cost that follows the area. A height is a
/// y in the field's frame, and is rounded to a sample. Nothing else may be using the field, through this level, a copy
/// of it or a world.
///
/// Unless it is null, `changes` gets a box around what has changed. Give that to `wh_world_reshape` for each collider
/// that has the field. Do so after `WH_BAD_SAMPLE` too, since the samples before the bad one keep their new heights.
WH_NODISCARD
WhStatus WH_CALL wh_field_dig(WhLevel *level,
                              WhArea samples,
                              const float *heights,
                              WhAabb *changes);

/// Makes each of an area of cells a hole, or mends it, as `holes` says row by row. The samples may be constant. The
/// rest is as for `wh_field_dig`.
WH_NODISCARD
WhStatus WH_CALL wh_field_set_holes(WhLevel *level,
                                    WhArea cells,
                                    const bool *holes,
                                    WhAabb *changes);

/// The first triangle that a ray touches. No ray slips between two that share an edge.
WH_NODISCARD WhStatus WH_CALL wh_level_cast(const WhLevel *level, const WhRay *ray, WhRayHit *hit);

/// Lists every triangle that a ray touches, from near to far.
WH_NODISCARD
WhStatus WH_CALL wh_level_cast_all(const WhLevel *level,
                                   const WhRay *ray,
                                   WhRayHit *hits,
                                   uint32_t capacity,
                                   uint32_t *count);

/// `wh_level_cast` for `count` rays. Neighbours that run together, as a camera's or a lidar's do row by row, are cast
/// several times faster.
WH_NODISCARD
WhStatus WH_CALL wh_level_cast_many(const WhLevel *level,
                                    const WhRay *rays,
                                    uint32_t count,
                                    WhRayHit *hits);

/// Whether no triangle touches the segment between two points. It is faster than a cast.
WH_NODISCARD
WhStatus WH_CALL wh_level_line_of_sight(const WhLevel *level,
                                        WhVec3 from,
                                        WhVec3 to,
                                        bool *is_clear);

/// Whether no triangle touches each of `count` rays. Neighbours that run together are faster, as for
/// `wh_level_cast_many`. The ray from `p` to `q` is `{p, q - p, 1}`.
WH_NODISCARD
WhStatus WH_CALL wh_level_lines_of_sight(const WhLevel *level,
                                         const WhRay *rays,
                                         uint32_t count,
                                         bool *are_clear);

/// Whether a point is in the solid behind the triangles. Near a hole in the surface, that is a guess.
WH_NODISCARD WhStatus WH_CALL wh_level_is_solid(const WhLevel *level, WhVec3 point, bool *is_solid);

/// Lists the triangles that a solid touches.
WH_NODISCARD
WhStatus WH_CALL wh_level_overlaps(const WhLevel *level,
                                   const WhShape *shape,
                                   WhPart *triangles,
                                   uint32_t capacity,
                                   uint32_t *count);

/// The triangle that stops a solid as it moves by `motion`.
WH_NODISCARD
WhStatus WH_CALL wh_level_sweep(const WhLevel *level,
                                const WhShape *mover,
                                WhVec3 motion,
                                WhImpact *impact);

/// The triangle that stops a solid as it makes a `swing`.
WH_NODISCARD
WhStatus WH_CALL wh_level_swing(const WhLevel *level,
                                const WhShape *mover,
                                const WhSwing *swing,
                                WhSwingHit *hit);

/// The triangle that is nearest to a solid, or deepest in it, up to `max_distance`.
WH_NODISCARD
WhStatus WH_CALL wh_level_nearest(const WhLevel *level,
                                  const WhShape *shape,
                                  float max_distance,
                                  WhSeparation *nearest);

/// Lists a contact for each triangle within `margin` of a solid. The triangle is `a`, so normals lead away
/// from the level. None comes from an edge inside a flat or concave surface, where it would trip a sliding box.
/// `wh_contacts` can merge them.
WH_NODISCARD
WhStatus WH_CALL wh_level_contacts(const WhLevel *level,
                                   const WhShape *shape,
                                   float margin,
                                   WhContact *contacts,
                                   uint32_t capacity,
                                   uint32_t *count);

/// The memory that a world needs for so many colliders and so many pairs that touch, or zero beyond the limits of
/// 2^24 and 2^26, or of `size_t`. `WH_WORLD_BYTES` is a constant that is at least as large.
size_t WH_CALL wh_world_bytes(uint32_t colliders, uint32_t pairs);

/// Makes an empty world with room for so many colliders, and so many pairs that touch. It keeps `memory`.
WH_NODISCARD
WhStatus WH_CALL wh_world_init(WhWorld *world,
                               uint32_t colliders,
                               uint32_t pairs,
                               void *memory,
                               size_t bytes);

/// Makes `world` a copy of `other`, with its handles, pairs and pending changes: to roll back, or to move to a larger
/// one. `world` must have been initialized in memory of its own, with enough room.
WH_NODISCARD WhStatus WH_CALL wh_world_copy(WhWorld *world, const WhWorld *other);

/// Adds a solid or a level. With null `layers` it meets all others. `word` is yours: an entity's id, say.
///
/// The shape is copied. But the world keeps the bytes of a hull or a compound, and a level's `WhLevel` itself: remove
/// its colliders before you move, unpack or overwrite that, or open it again.
WH_NODISCARD
WhStatus WH_CALL wh_world_insert(WhWorld *world,
                                 const WhShape *shape,
                                 const WhLayers *layers,
                                 uint64_t word,
                                 WhHandle *collider);

/// Like `wh_world_insert`, under a handle that the collider had before or has in another world: to load a game, or
/// join one late. Set its margin and its group too. After the last one, set the generation, update, and pass over the
/// events of that update.
WH_NODISCARD
WhStatus WH_CALL wh_world_restore(WhWorld *world,
                                  WhHandle collider,
                                  const WhShape *shape,
                                  const WhLayers *layers,
                                  uint64_t word);

/// The generation of the newest handle. Save it with the colliders.
WH_NODISCARD WhStatus WH_CALL wh_world_generation(const WhWorld *world, uint32_t *generation);

/// Takes over another world's generation, so that new handles are the same in both.
WH_NODISCARD WhStatus WH_CALL wh_world_set_generation(WhWorld *world, uint32_t generation);

/// Gives a collider another shape, of any kind. That is how it moves. The same shape again is no change.
WH_NODISCARD
WhStatus WH_CALL wh_world_set(WhWorld *world,
                              WhHandle collider,
                              const WhShape *shape);

/// `wh_world_set` for `count` colliders. It is faster if volumes of one kind come together. A failure ends the call,
/// and the colliders before it keep their new shapes.
WH_NODISCARD
WhStatus WH_CALL wh_world_set_all(WhWorld *world,
                                  const WhHandle *colliders,
                                  const WhShape *shapes,
                                  uint32_t count);

/// Tells the world that a collider's height field has been dug, or has new holes. `changes` is what that call gave.
/// Do so before the world's next search or update, which will test again only what lies there.
///
/// Unless `region` is null, it gets the changes where the collider is placed: wake what that overlaps.
WH_NODISCARD
WhStatus WH_CALL wh_world_reshape(WhWorld *world,
                                  WhHandle collider,
                                  const WhAabb *changes,
                                  WhAabb *region);

/// Gives a collider other layers.
WH_NODISCARD
WhStatus WH_CALL wh_world_set_layers(WhWorld *world,
                                     WhHandle collider,
                                     WhLayers layers);

/// Gives a collider a margin of up to 2^24, for a solver that looks ahead: what it can travel in a tick. Two that are
/// within the sum of theirs get contacts, and take the room of a pair. Events and searches take no notice.
WH_NODISCARD WhStatus WH_CALL wh_world_set_margin(WhWorld *world, WhHandle collider, float margin);

/// Puts a collider in a group, whose number you choose, or with zero in none. Two of one group never pair.
WH_NODISCARD WhStatus WH_CALL wh_world_set_group(WhWorld *world, WhHandle collider, uint32_t group);

/// Removes a collider. Its index is free at once, and the next update ends its pairs.
WH_NODISCARD WhStatus WH_CALL wh_world_remove(WhWorld *world, WhHandle collider);

/// Removes every collider. The next update ends all pairs.
WH_NODISCARD WhStatus WH_CALL wh_world_clear(WhWorld *world);

/// Lists the handles of all colliders, in order.
WH_NODISCARD
WhStatus WH_CALL wh_world_handles(const WhWorld *world,
                                  WhHandle *colliders,
                                  uint32_t capacity,
                                  uint32_t *count);

/// Reads a collider back.
WH_NODISCARD
WhStatus WH_CALL wh_world_get(const WhWorld *world,
                              WhHandle collider,
                              WhCollider *found);

/// A collider's word. Between an update and the next change, it also knows those that were removed before that
/// update, since their pairs have just ended.
WH_NODISCARD WhStatus WH_CALL wh_world_word(const WhWorld *world, WhHandle collider, uint64_t *word);

/// Finds the pairs that have begun and ended, at a cost that follows what has changed. Unless `touching` is null, it
/// gets the number of pairs that touch. With `WH_TOO_MANY_PAIRS` at least so many touch or are near.
///
/// That failure loses nothing. Remove or move some colliders, or copy the world to a larger one, and update again.
WH_NODISCARD WhStatus WH_CALL wh_world_update(WhWorld *world, uint32_t *touching);

/// `wh_world_update`, whose dear part is split into `count` jobs: at least one, and best several for each thread. It
/// fills `jobs`, and hands them to `run` with your `context`, unless there is nothing to do. It runs any job that `run`
/// leaves, and the results never depend on the split.
WH_NODISCARD
WhStatus WH_CALL wh_world_update_with(WhWorld *world,
                                      WhJob *jobs,
                                      uint32_t count,
                                      WhRunJobs run,
                                      void *context,
                                      uint32_t *touching);

/// Runs a job, on any thread. One that has run, or whose update is over, gives `WH_NOT_INITIALIZED`.
WH_NODISCARD WhStatus WH_CALL wh_job_run(WhJob *job);

/// Lists the pairs that `which` names, in the order of their handles: `WH_BEGAN`, `WH_ENDED` or `WH_TOUCHING`.
/// Two levels never make a pair. This call and the next three need an update since the last change.
WH_NODISCARD
WhStatus WH_CALL wh_world_pairs(const WhWorld *world,
                                uint32_t which,
                                WhHandlePair *pairs,
                                uint32_t capacity,
                                uint32_t *count);

/// Lists the colliders that touch one, in order: all that are in a trigger, say.
WH_NODISCARD
WhStatus WH_CALL wh_world_partners(const WhWorld *world,
                                   WhHandle collider,
                                   WhHandle *partners,
                                   uint32_t capacity,
                                   uint32_t *count);

/// Lists the contacts of the pairs that touch, with points up to `margin` apart, and of those that are within their
/// colliders' margins. A level is always `a`, and has one for each triangle. A compound has one for each part.
WH_NODISCARD
WhStatus WH_CALL wh_world_contacts(const WhWorld *world,
                                   float margin,
                                   WhContact *contacts,
                                   uint32_t capacity,
                                   uint32_t *count);

/// `wh_world_contacts`, as `search` asks. That may be null.
WH_NODISCARD
WhStatus WH_CALL wh_world_contacts_with(const WhWorld *world,
                                        const WhContactSearch *search,
                                        float margin,
                                        WhContact *contacts,
                                        uint32_t capacity,
                                        uint32_t *count);

/// The first collider that a ray touches. Searches need no update, since they see every change at once. In each of
/// them `filter` may be null, and ties go to the lowest handle.
WH_NODISCARD
WhStatus WH_CALL wh_world_cast(const WhWorld *world,
                               const WhFilter *filter,
                               const WhRay *ray,
                               WhRayHit *hit);

/// Lists every hit of a ray, from near to far. A volume or a hull comes once, where the ray enters it. A level comes
/// once for each triangle, and a compound for each part.
WH_NODISCARD
WhStatus WH_CALL wh_world_cast_all(const WhWorld *world,
                                   const WhFilter *filter,
                                   const WhRay *ray,
                                   WhRayHit *hits,
                                   uint32_t capacity,
                                   uint32_t *count);

/// Whether no collider touches each of `count` rays. It is faster than casts. The ray from `p` to `q` is
/// `{p, q - p, 1}`.
WH_NODISCARD
WhStatus WH_CALL wh_world_lines_of_sight(const WhWorld *world,
                                         const WhFilter *filter,
                                         const WhRay *rays,
                                         uint32_t count,
                                         bool *are_clear);

/// The collider that stops a solid as it moves by `motion`. If it starts inside some, that is the deepest.
WH_NODISCARD
WhStatus WH_CALL wh_world_sweep(const WhWorld *world,
                                const WhFilter *filter,
                                const WhShape *mover,
                                WhVec3 motion,
                                WhShapeHit *hit);

/// The collider that stops a solid as it makes a `swing`.
WH_NODISCARD
WhStatus WH_CALL wh_world_swing(const WhWorld *world,
                                const WhFilter *filter,
                                const WhShape *mover,
                                const WhSwing *swing,
                                WhSwingHit *hit);

/// Lists the contacts of a solid with all that is within `margin` of it, in order. The collider is `a`, so normals lead
/// away from it. `merged` is as for `wh_contacts`.
WH_NODISCARD
WhStatus WH_CALL wh_world_shape_contacts(const WhWorld *world,
                                         const WhFilter *filter,
                                         const WhShape *shape,
                                         float margin,
                                         bool merged,
                                         WhContact *contacts,
                                         uint32_t capacity,
                                         uint32_t *count);

/// Lists the colliders that a solid touches, in order. A level or a compound comes once, with one of its triangles or
/// parts.
WH_NODISCARD
WhStatus WH_CALL wh_world_overlaps(const WhWorld *world,
                                   const WhFilter *filter,
                                   const WhShape *shape,
                                   WhPart *parts,
                                   uint32_t capacity,
                                   uint32_t *count);

/// The colliders that are nearest to a solid, from near to far, up to `max_distance`. It finds at most
/// `capacity`, which must not exceed `WH_MAX_NEAREST`.
WH_NODISCARD
WhStatus WH_CALL wh_world_nearest(const WhWorld *world,
                                  const WhFilter *filter,
                                  const WhShape *shape,
                                  float max_distance,
                                  WhSeparation *nearest,
                                  uint32_t capacity,
                                  uint32_t *count);

/// Lists the colliders whose bounds a camera may see, in order.
WH_NODISCARD
WhStatus WH_CALL wh_world_cull(const WhWorld *world,
                               const WhFilter *filter,
                               const WhFrustum *frustum,
                               WhHandle *colliders,
                               uint32_t capacity,
                               uint32_t *count);

/// Walking with y up, on slopes of up to 46 degrees, and with no steps.
WhWalk WH_CALL wh_default_walk(void);

/// Moves a volume through a level by `motion`, along walls and over whatever is no higher than its step.
///
/// Unless `velocity` is null, it is cut down to what the next frame should keep: walls stop what goes into them, a
/// ceiling ends a rise, and the ground a fall.
WH_NODISCARD
WhStatus WH_CALL wh_level_walk(const WhLevel *level,
                               const WhShape *body,
                               WhVec3 motion,
                               const WhWalk *walk,
                               WhVec3 *velocity,
                               WhStep *step);

/// `wh_level_walk` among all the colliders that `filter` leaves. If the character is one of them, skip it, and set its
/// shape afterwards.
///
/// Unless `foothold` is null, it rides on what that names, as on a lift, and gets the foothold for its next step.
WH_NODISCARD
WhStatus WH_CALL wh_world_walk(const WhWorld *world,
                               const WhFilter *filter,
                               const WhShape *body,
                               WhVec3 motion,
                               const WhWalk *walk,
                               WhVec3 *velocity,
                               WhFoothold *foothold,
                               WhStep *step);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

// This fails to compile under an option that overrides the packing above, such as -fpack-struct.
typedef char wh_structs_must_not_be_packed[
    sizeof(WhShape) == 56 + 2 * sizeof(void *) && sizeof(WhRayHit) == 48 && sizeof(bool) == 1 ? 1 : -1];

#pragma pack(pop)

#endif  // WIDEHIT_H
