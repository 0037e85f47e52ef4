// Starts a Cortex-M4F, plays a game, and reports its hash and its stack by semihosting.

#include "game.h"

enum { WRITE_TEXT = 0x04, EXIT = 0x18, HAS_FINISHED = 0x20026, HAS_FAILED = 0x20023 };
#define PAINT 0xccccccccu
#define COPROCESSOR_ACCESS (*(volatile uint32_t *)0xe000ed88)

// From board.ld. qemu loads the statics straight into RAM.
extern uint32_t stack_bottom[], stack_top[];

static void semihost(uintptr_t operation, uintptr_t argument) {
    register uintptr_t r0 __asm__("r0") = operation, r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}

static void report(const char *name, uint32_t value) {
    char text[] = ": 4294967295\n", *start = text + sizeof text - 2;
    do *--start = (char)('0' + value % 10);
    while (value /= 10);
    semihost(WRITE_TEXT, (uintptr_t)name);
    semihost(WRITE_TEXT, (uintptr_t)memcpy(start - 2, ": ", 2));
}

static void fault(void) { semihost(EXIT, HAS_FAILED); }

void reset(void) {
    // This turns on the floating-point unit.
    COPROCESSOR_ACCESS |= 0xf << 20;
    __asm__ volatile("dsb\n\tisb" ::: "memory");

    volatile uint32_t *word = stack_bottom;
    while ((uintptr_t)word < (uintptr_t)stack_top - 256) *word++ = PAINT;
    uint32_t hash = 0;
    const WhStatus status = open_and_play(&hash);
    for (word = stack_bottom; *word == PAINT;) word++;

    report(HASH_NAME, hash);
    report("stack bytes", (uint32_t)(stack_top - word) * sizeof *word);
    semihost(EXIT, status == WH_OK ? HAS_FINISHED : HAS_FAILED);
}

__attribute__((section(".vectors"), used)) static void (*const VECTORS[])(void) = {reset, fault, fault};
