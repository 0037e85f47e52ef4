// Usage: engine FIRST SECOND. Both are copies of module.c. The first makes a game in the engine's memory and is
// unloaded. The second, which is at another address, must go on with it.

#include <stdint.h>

#include "modules.h"

int main(int count, char **arguments) {
    static uint8_t memory[1 << 18];
    uint8_t *game = memory + -(uintptr_t)memory % 64;
    void (*start)(void *, size_t);
    uint32_t (*play)(void *);

    REQUIRE(count == 3);
    const Module first = open_module(arguments[1]), second = open_module(arguments[2]);
    REQUIRE(first != NULL && second != NULL && first != second);
    find_function(first, "game_start", &start);
    find_function(first, "game_play", &play);
    start(game, sizeof memory - 64);
    const uint32_t before = play(game);
    close_module(first);
    REQUIRE(!is_loaded(arguments[1]));

    find_function(second, "game_play", &play);
    REQUIRE(play(game) == before);
    REQUIRE(find_symbol(second, "wh_version") == NULL && find_symbol(second, "wh_world_cast") == NULL);
    printf("reloaded: %lu\n", (unsigned long)before);
}
