// Checks, and the level, hull and compound that the tests share. Run the tests from the repository's root.
#pragma once

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <widehit.h>

#define CHECK(condition) check(condition, #condition, __FILE__, __LINE__)
#define EXPECT(status, call) expect(status, call, #call, __FILE__, __LINE__)
#define OK(call) EXPECT(WH_OK, call)
#define LENGTH(array) ((uint32_t)(sizeof(array) / sizeof *(array)))
#define V(x, y, z) ((WhVec3){x, y, z})
#define ORIGIN V(0, 0, 0)
#define UNTURNED ((WhQuat){0, 0, 0, 1})

static long checks;

static inline void check(bool holds, const char *text, const char *file, int line) {
    checks++;
    if (holds) return;
    fprintf(stderr, "%s:%d: not so: %s\n", file, line, text);
    exit(1);
}

static inline void expect(WhStatus wanted, WhStatus found, const char *text, const char *file, int line) {
    if (found != wanted) fprintf(stderr, "\"%s\", and not \"%s\"\n", wh_status_text(found), wh_status_text(wanted));
    check(found == wanted, text, file, line);
}

typedef struct File {
    uint8_t *data;
    size_t bytes;
} File;

// The block is just as long as the file, so that a memory checker sees a read past its end.
static inline File read_file(const char *path) {
    static uint8_t buffer[4096];
    FILE *stream = fopen(path, "rb");
    CHECK(stream != NULL);
    const size_t bytes = fread(buffer, 1, sizeof buffer, stream);
    CHECK(feof(stream) && fclose(stream) == 0);
    return (File){memcpy(malloc(bytes), buffer, bytes), bytes};
}

// The level is a room from -6 to 6 along x and z, and from 0 to 5 along y. A ramp rises by 2 from x = 0 to 4 around
// z = 0, and four slabs hang at x < 0. Each of its triangles has its index plus one as its tag.
// The hull is a cone of six sides and radius 1, from y = -0.25 to its tip at y = 0.25.
enum { TRIANGLES = 72 };
static File level_file, hull_file;
static WhLevel level;
static WhHull hull;

// The compound is a table. Part 0 is its top, from -1 to 1 along x and z and from 0.75 to 1 along y. Parts 1 and 2 are
// round legs at x = -0.5 and 0.5, which stand on y = 0. Part 3 is the cone, on the top.
static WhCompound table;
static File table_file;

static inline void bake_table(void) {
    static uint8_t stored[2048];
    const WhShape parts[] = {
        wh_aabb(V(-1, 0.75f, -1), V(1, 1, 1)),
        wh_cylinder(V(-0.5f, 0.375f, 0), V(0, 1, 0), 0.375f, 0.125f),
        wh_cylinder(V(0.5f, 0.375f, 0), V(0, 1, 0), 0.375f, 0.125f),
        wh_hull(&hull, V(0, 1.125f, 0), UNTURNED, 0.5f),
    };
    table_file.data = stored;
    OK(wh_compound_bake(parts, LENGTH(parts), stored, sizeof stored, &table_file.bytes));
    OK(wh_compound_open(&table, stored, table_file.bytes));
}

static inline void open_files(void) {
    level_file = read_file("tests/data/version-1.bsp");
    hull_file = read_file("tests/data/version-1.hull");
    OK(wh_level_open(&level, level_file.data, level_file.bytes));
    OK(wh_hull_open(&hull, hull_file.data, hull_file.bytes));
    bake_table();
}

// It looks along z, and sees from -2 to 2 along x and y and from 0 to 4 along z.
static const float CAMERA[16] = {0.5f, 0, 0, 0, 0, 0.5f, 0, 0, 0, 0, 0.25f, 0, 0, 0, 0, 1};
