//! The rays of a packet that share a register.

use crate::batch::Bits;
use crate::bsp::{Bsp, Face};
use crate::kernel::{Beam, RayHit, RelativeTriangle, ShearedRay, WideRayHit};
use crate::lanes::{Lanes, Mask, Wide3};
use crate::shape::Ray;

/// The most bundles in a packet. One bit for each bundle and each of a leaf's eight triangles then fits in 64 bits.
pub(super) const BUNDLES: usize = 8;
/// A lane holds a triangle's index as the float whose bits are the index plus this. Such floats sort as the indices do.
const INDEX_BIAS: u32 = f32::MIN_POSITIVE.to_bits();
/// The most triangles in a level that packets can search. Up to this many, an index plus `INDEX_BIAS`
/// is a finite float.
pub(super) const MAX_TRIANGLES: usize = 1 << 30;

/// A ray in each lane, and their nearest hits so far.
#[derive(Clone, Copy)]
pub(super) struct Bundle<L: Lanes> {
    pub sheared: ShearedRay<L>,
    pub beam: Beam<L>,
    pub distance: L,
    /// An upper bound on every lane of `distance`.
    pub latest: L,
    /// The triangle that each ray has hit, encoded with `INDEX_BIAS`. It is infinite where there is no hit.
    index: L,
    normal: Wide3<L>,
}

impl<L: Lanes> Bundle<L> {
    #[inline(always)]
    pub(super) fn new(sheared: ShearedRay<L>, beam: Beam<L>) -> Self {
        let (distance, none) = (sheared.ray().max_distance, L::splat(f32::INFINITY));
        let normal = Wide3::all(L::splat(1.0));
        Self { sheared, beam, distance, latest: none, index: none, normal }
    }

    /// Tests the rays against one triangle, and keeps the nearer hits. A hit's distance is limited to `cap`, so a
    /// negative `cap` retires a ray at its first hit.
    #[inline(always)]
    pub(super) fn offer(
        &mut self,
        triangle: &RelativeTriangle<L>,
        index: usize,
        live: L::Mask,
        cap: L,
    ) {
        let Some((hit, distance)) = self.sheared.cast(triangle, live) else { return };
        let index = L::splat(f32::from_bits(index as u32 + INDEX_BIAS));
        let wins_tie = distance.le(self.distance) & index.lt(self.index);
        let is_nearer = hit & (distance.lt(self.distance) | wins_tie);
        self.distance = L::select(is_nearer, distance.min(cap), self.distance);
        self.index = L::select(is_nearer, index, self.index);
        self.normal = Wide3::select(is_nearer, triangle.normal, self.normal);
        self.latest = self.distance.greatest();
    }

    /// The lanes that have a hit.
    #[inline(always)]
    pub(super) fn hits(&self) -> u32 {
        self.index.lt(L::splat(f32::INFINITY)).bits()
    }

    #[inline(always)]
    pub(super) fn write_hits(&self, level: &Bsp, out: &mut [Option<(Face, RayHit)>]) {
        let ((unit, is_plain), rays) = (self.normal.normalized(), self.sheared.ray());
        WideRayHit::new(&rays, self.distance, unit).scatter(self.index, out, |out, hit, index| {
            // A miss has an infinite index, which decodes to one beyond the last triangle, and so gives `None`.
            let index = index.to_bits().wrapping_sub(INDEX_BIAS) as usize;
            *out = level.tag(index).map(|tag| (Face { index, tag }, hit));
        });
        for lane in Bits((!is_plain).bits().into()) {
            if let Some(Some((_, hit))) = out.get_mut(lane) {
                let ray = Ray::new(rays.origin.lane(lane), rays.direction.lane(lane));
                *hit = RayHit::new(&ray, self.distance.lane(lane), self.normal.lane(lane));
            }
        }
    }
}
