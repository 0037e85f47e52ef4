// The baked level, as a constant. The build writes level.inc, a list of its bytes.

#include "game.h"

WH_ALIGNED static const uint8_t BYTES[] = {
#include "level.inc"
};

WhStatus open_and_play(uint32_t *hash) {
    static WhLevel level;
    TRY(wh_level_open(&level, BYTES, sizeof BYTES));
    return play(&level, hash);
}
