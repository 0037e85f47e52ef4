// What the two games share. They are those of examples/firmware, operation for operation, and must end with its hashes.
#pragma once

#include <string.h>
#include <widehit.h>

enum { FRAMES = 300 };
#define TICK (1.0f / 30.0f)

#define TRY(call)                             \
    do {                                      \
        const WhStatus status_ = (call);      \
        if (status_ != WH_OK) return status_; \
    } while (0)

WhStatus open_and_play(uint32_t *hash);

// Each game has these.
extern const char HASH_NAME[];
WhStatus play(const WhLevel *level, uint32_t *hash);

static inline uint32_t mix(uint32_t *hash, uint32_t value) {
    return *hash = ((*hash << 13 | *hash >> 19) ^ value) * 0x9e3779b1u + 1;
}

static inline uint32_t bits(float value) {
    uint32_t word;
    memcpy(&word, &value, sizeof word);
    return word;
}

static inline void mix_point(uint32_t *hash, WhVec3 point) {
    mix(hash, bits(point.x));
    mix(hash, bits(point.y));
    mix(hash, bits(point.z));
}

static inline WhVec3 add(WhVec3 a, WhVec3 b) { return (WhVec3){a.x + b.x, a.y + b.y, a.z + b.z}; }
static inline WhVec3 sub(WhVec3 a, WhVec3 b) { return (WhVec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
static inline WhVec3 times(WhVec3 a, float factor) { return (WhVec3){a.x * factor, a.y * factor, a.z * factor}; }
static inline WhVec3 up(float height) { return times((WhVec3){0, 1, 0}, height); }
static inline float dot(WhVec3 a, WhVec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

static inline WhVec3 cross(WhVec3 a, WhVec3 b) {
    return (WhVec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline float random_float(uint32_t *hash) { return (float)(int16_t)(mix(hash, 0) >> 16) / 32768.0f; }

static inline WhVec3 random_point(uint32_t *hash) {
    const float x = random_float(hash), y = random_float(hash), z = random_float(hash);
    return (WhVec3){x, y, z};
}

static inline WhShape body_at(WhVec3 feet) { return wh_capsule(add(feet, up(0.35f)), add(feet, up(1.45f)), 0.35f); }
