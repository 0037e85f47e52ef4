// Plays a game on this machine, and prints its hash.

#include <float.h>
#include <inttypes.h>
#include <stdio.h>

#include "game.h"

int main(void) {
    uint32_t hash = 0;
    const WhStatus status = open_and_play(&hash);
    const volatile float least = FLT_MIN, half = least / 2;
    printf("%s: %" PRIu32 "\n", HASH_NAME, hash);
    printf("flush to zero: %s\n", half == 0 ? "on" : "off");
    printf("%s, on %s\n", wh_status_text(status), wh_backend());
    return status != WH_OK;
}
