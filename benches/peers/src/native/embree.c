// The timed loops for Embree, written against its own headers.

#include <embree4/rtcore.h>
#include <stdlib.h>
#include <string.h>

// The layout of widehit's `Ray`.
typedef struct {
    float origin[3], direction[3], max_distance;
} Ray;

// Only in robust mode are its rays watertight, as widehit's are.
RTCScene embree_scene(const float *corners, size_t triangles, bool high_quality, bool is_robust) {
    enum RTCBuildQuality quality = high_quality ? RTC_BUILD_QUALITY_HIGH : RTC_BUILD_QUALITY_MEDIUM;
    RTCDevice device = rtcNewDevice("threads=1");
    RTCScene scene = rtcNewScene(device);
    rtcSetSceneFlags(scene, is_robust ? RTC_SCENE_FLAG_ROBUST : RTC_SCENE_FLAG_NONE);
    rtcSetSceneBuildQuality(scene, quality);

    RTCGeometry mesh = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetGeometryBuildQuality(mesh, quality);
    float *vertices = rtcSetNewGeometryBuffer(
        mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, 3 * sizeof(float), 3 * triangles);
    unsigned *indices = rtcSetNewGeometryBuffer(
        mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, 3 * sizeof(unsigned), triangles);
    memcpy(vertices, corners, 9 * sizeof(float) * triangles);
    for (unsigned corner = 0; corner < 3 * triangles; corner++) indices[corner] = corner;
    rtcCommitGeometry(mesh);
    rtcAttachGeometry(scene, mesh);
    rtcCommitScene(scene);
    rtcReleaseGeometry(mesh);
    rtcReleaseDevice(device);
    return scene;
}

static struct RTCRay single(const Ray *ray) {
    const float *o = ray->origin, *d = ray->direction;
    return (struct RTCRay){o[0], o[1], o[2], 0, d[0], d[1], d[2], 0, ray->max_distance, ~0u, 0, 0};
}

size_t embree_nearest(RTCScene scene, const Ray *rays, size_t len) {
    RTCTraversable level = rtcGetSceneTraversable(scene);
    size_t hits = 0;
    for (size_t index = 0; index < len; index++) {
        struct RTCRayHit query;
        query.ray = single(&rays[index]);
        query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
        rtcTraversableIntersect1(level, &query, NULL);
        hits += query.hit.geomID != RTC_INVALID_GEOMETRY_ID;
    }
    return hits;
}

size_t embree_any(RTCScene scene, const Ray *rays, size_t len) {
    RTCTraversable level = rtcGetSceneTraversable(scene);
    size_t hits = 0;
    for (size_t index = 0; index < len; index++) {
        struct RTCRay ray = single(&rays[index]);
        rtcTraversableOccluded1(level, &ray, NULL);
        hits += ray.tfar < 0;
    }
    return hits;
}

// Packets are laid out before the timing. A cast only resets the two fields that the last one wrote.
#define PACKETS(N)                                                                                 \
    void *embree_pack##N(const Ray *rays, size_t len) {                                            \
        struct RTCRayHit##N *packets = aligned_alloc(64, len / N * sizeof *packets);               \
        memset(packets, 0, len / N * sizeof *packets);                                             \
        for (size_t index = 0; index < len / N * N; index++) {                                     \
            struct RTCRay##N *packet = &packets[index / N].ray;                                    \
            const float *o = rays[index].origin, *d = rays[index].direction;                       \
            size_t lane = index % N;                                                               \
            packet->org_x[lane] = o[0], packet->org_y[lane] = o[1], packet->org_z[lane] = o[2];    \
            packet->dir_x[lane] = d[0], packet->dir_y[lane] = d[1], packet->dir_z[lane] = d[2];    \
            packet->mask[lane] = ~0u;                                                              \
        }                                                                                          \
        return packets;                                                                            \
    }                                                                                              \
                                                                                                   \
    size_t embree_packets##N(RTCScene scene, void *packed, size_t len, bool coherent) {            \
        RTCTraversable level = rtcGetSceneTraversable(scene);                                      \
        struct RTCIntersectArguments arguments;                                                    \
        rtcInitIntersectArguments(&arguments);                                                     \
        if (coherent) arguments.flags = RTC_RAY_QUERY_FLAG_COHERENT;                               \
        _Alignas(64) int valid[N];                                                                 \
        memset(valid, -1, sizeof valid);                                                           \
        size_t hits = 0;                                                                           \
        for (struct RTCRayHit##N *packet = packed; len >= N; packet++, len -= N) {                 \
            for (int lane = 0; lane < N; lane++) {                                                 \
                packet->ray.tfar[lane] = __builtin_inff();                                         \
                packet->hit.geomID[lane] = RTC_INVALID_GEOMETRY_ID;                                \
            }                                                                                      \
            rtcTraversableIntersect##N(valid, level, packet, &arguments);                          \
            for (int lane = 0; lane < N; lane++) {                                                 \
                hits += packet->hit.geomID[lane] != RTC_INVALID_GEOMETRY_ID;                       \
            }                                                                                      \
        }                                                                                          \
        return hits;                                                                               \
    }

PACKETS(8)
PACKETS(16)
