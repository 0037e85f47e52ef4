// Usage: ray LIBRARY LEVEL. Loads the shared library as Unity or C# would, and casts a ray down onto the level's floor.

#include <widehit.h>

#include "modules.h"

int main(int count, char **arguments) {
    REQUIRE(count == 3);
    const Module library = open_module(arguments[1]);
    REQUIRE(library != NULL);
    uint32_t(WH_CALL * version)(void);
    WhStatus(WH_CALL * open_level)(WhLevel *, const void *, size_t);
    WhStatus(WH_CALL * cast)(const WhLevel *, const WhRay *, WhRayHit *);
    find_function(library, "wh_version", &version);
    find_function(library, "wh_level_open", &open_level);
    find_function(library, "wh_level_cast", &cast);
    REQUIRE(version() / 100 == WH_VERSION / 100);

    WH_ALIGNED static uint8_t sectors[1 << 16];
    FILE *file = fopen(arguments[2], "rb");
    REQUIRE(file != NULL && fread(sectors, 1, sizeof sectors, file) > 0);
    WhLevel level;
    WhRayHit hit;
    REQUIRE(open_level(&level, sectors, sizeof sectors) == WH_OK);
    REQUIRE(cast(&level, &(WhRay){{-3, 2, 5.25f}, {0, -1, 0}, 9}, &hit) == WH_OK);
    REQUIRE(hit.found && hit.distance == 2 && hit.normal.y == 1);
    printf("the ray hits triangle %u\n", (unsigned)hit.part.index);
}
