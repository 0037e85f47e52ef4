// Writes a world to a file by the manual's recipe, and loads it over other assets. Every answer must keep its bits.
// It prints their hash, which every target must share.

#include <inttypes.h>

#include "scene.h"

typedef struct Record {
    WhHandle handle;
    // Where its hull, compound or level is among the assets.
    size_t asset;
    WhCollider collider;
} Record;

static const void *object_of(const WhShape *shape) {
    switch (shape->kind) {
        case WH_HULL: return shape->as.hull.hull;
        case WH_COMPOUND: return shape->as.compound.compound;
        case WH_LEVEL: return shape->as.level.level;
        default: return NULL;
    }
}

static void point_to(WhShape *shape, const void *object) {
    if (shape->kind == WH_HULL) shape->as.hull.hull = object;
    if (shape->kind == WH_COMPOUND) shape->as.compound.compound = object;
    if (shape->kind == WH_LEVEL) shape->as.level.level = object;
}

static void save(const WhWorld *world, const Assets *assets, FILE *file) {
    WhHandle handles[COLLIDERS];
    uint32_t count, generation;
    OK(wh_world_generation(world, &generation));
    CHECK(fwrite(&generation, sizeof generation, 1, file) == 1);
    OK(wh_world_handles(world, handles, COLLIDERS, &count));
    for (uint32_t i = 0; i < count; i++) {
        Record record;
        memset(&record, 0, sizeof record);
        OK(wh_world_get(world, record.handle = handles[i], &record.collider));
        const char *object = object_of(&record.collider.shape);
        record.asset = object ? (size_t)(object - (const char *)assets) : 0;
        point_to(&record.collider.shape, NULL);
        CHECK(fwrite(&record, sizeof record, 1, file) == 1);
    }
}

static void load(WhWorld *world, const Assets *assets, FILE *file) {
    uint32_t generation;
    CHECK(fread(&generation, sizeof generation, 1, file) == 1);
    for (Record record; fread(&record, sizeof record, 1, file) == 1;) {
        WhCollider *it = &record.collider;
        point_to(&it->shape, (const char *)assets + record.asset);
        OK(wh_world_restore(world, record.handle, &it->shape, &it->layers, it->word));
        OK(wh_world_set_margin(world, record.handle, it->margin));
        OK(wh_world_set_group(world, record.handle, it->group));
    }
    OK(wh_world_set_generation(world, generation));
    OK(wh_world_update(world, NULL));
}

// Some go, and the rest take the shapes of others, of other kinds.
static void play(WhWorld *world, const Assets *assets, uint32_t round) {
    WhHandle handles[COLLIDERS];
    WhShape shapes[COLLIDERS];
    WhCollider read;
    uint32_t count;
    OK(wh_world_handles(world, handles, COLLIDERS, &count));
    for (uint32_t i = 2; i < count; i++) shapes[i] = solid_number(assets, (i + round) % 32);
    OK(wh_world_set_all(world, handles + 2, shapes + 2, count - 2));
    for (uint32_t i = 2; i < count; i++) {
        OK(wh_world_get(world, handles[i], &read));
        CHECK(memcmp(&read.shape, &shapes[i], sizeof read.shape) == 0);
    }
    OK(wh_world_remove(world, handles[count - 1]));
    OK(wh_world_remove(world, handles[4 + round]));
    OK(wh_world_insert(world, &shapes[count - 1], NULL, round, &handles[0]));
    OK(wh_world_insert(world, &shapes[4 + round], NULL, round, &handles[0]));
    OK(wh_world_remove(world, handles[3]));
    OK(wh_world_insert(world, &shapes[3], NULL, round, &handles[0]));
    OK(wh_world_update(world, NULL));
}

int main(void) {
    static Assets assets, other_assets;
    static Scene host, copy, joiner;
    open_assets(&assets);
    fill_scene(&host, &assets);
    play(&host.world, &assets, 1);

    // The file is written from a copy, which must know as much.
    FILE *file = tmpfile();
    CHECK(file != NULL);
    init_scene(&copy);
    OK(wh_world_copy(&copy.world, &host.world));
    save(&copy.world, &assets, file);
    rewind(file);
    other_assets = assets;
    init_scene(&joiner);
    load(&joiner.world, &other_assets, file);
    CHECK(fclose(file) == 0);

    uint32_t hash = 0;
    for (uint32_t round = 2; round < 5; round++) {
        const uint32_t answers = hash_of_answers(&host.world, &assets);
        CHECK(hash_of_answers(&joiner.world, &other_assets) == answers);
        mix_bytes(&hash, &answers, sizeof answers);
        play(&host.world, &assets, round);
        play(&joiner.world, &other_assets, round);
    }
    printf("saving: %" PRIu32 "\n", hash);
}
