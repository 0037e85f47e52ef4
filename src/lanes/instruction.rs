//! Single instructions that portable `no_std` Rust does not offer.
//!
//! This imports nothing from the crate, so `math` can take its square root from here.

#[cfg(all(target_arch = "x86", target_feature = "sse2"))]
pub(super) use core::arch::x86;
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
pub(super) use core::arch::x86_64 as x86;

/// The correctly rounded square root, and so the same bits in hardware as in software.
///
/// `libm` has this instruction too, but as assembly in the old encoding, which stalls amid AVX.
#[cfg(target_feature = "sse2")]
#[inline(always)]
pub(crate) fn sqrt(value: f32) -> f32 {
    // SAFETY: these touch no memory, and the target has SSE2.
    unsafe { x86::_mm_cvtss_f32(x86::_mm_sqrt_ss(x86::_mm_set_ss(value))) }
}

/// The correctly rounded square root, by the instruction of a Cortex-M4F and its kin. `libm` would compute it
/// in integers there.
#[cfg(all(target_arch = "arm", target_abi = "eabihf"))]
#[inline(always)]
pub(crate) fn sqrt(mut value: f32) -> f32 {
    // SAFETY: it touches only the registers that it names, and a hard-float target has the unit.
    unsafe {
        // Rust has operands in floating-point registers only for units with double precision.
        core::arch::asm!(
            "vmov s14, {0}",
            "vsqrt.f32 s14, s14",
            "vmov {0}, s14",
            inout(reg) value,
            out("s14") _,
            options(pure, nomem, nostack),
        );
    }
    value
}

#[cfg(not(any(target_feature = "sse2", all(target_arch = "arm", target_abi = "eabihf"))))]
pub(crate) use libm::sqrtf as sqrt;

/// The bytes in a cache line of most processors.
pub(crate) const CACHE_LINE: usize = 64;

/// Prefetches the cache line at an address, which need not be valid. It does nothing except on x86.
#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T) {
    // SAFETY: it is a hint, and cannot fault.
    #[cfg(target_feature = "sse2")]
    unsafe {
        x86::_mm_prefetch::<{ x86::_MM_HINT_T0 }>(address.cast());
    }
    let _ = address;
}

/// Prefetches `LINES` consecutive cache lines from `start`.
#[inline(always)]
pub(crate) fn prefetch_lines<const LINES: usize, T>(start: *const T) {
    for line in 0..LINES {
        prefetch(start.wrapping_byte_add(CACHE_LINE * line));
    }
}

/// Marks the calling branch as rare, so that the compiler keeps its registers for the common branch.
#[cold]
#[inline(always)]
pub(crate) fn rarely() {}
