// C++ can call the library, in a program that has another Rust static library too.

#include <widehit.h>

extern "C" bool neighbour_catches_its_panic();

int main() {
    const WhShape ball = wh_sphere({1, 2, 3}, 0.5f);
    WhAabb bounds{};
    const WhStatus status = wh_bounds(&ball, &bounds);
    return status == WH_OK && bounds.max.z >= 3.5f && neighbour_catches_its_panic() ? 0 : 1;
}
