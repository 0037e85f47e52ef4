//! A hull and another body, in the hull's frame.

use super::convex::{PosedCore, ZERO};
use super::polytope::{Polytope, Vector};
use super::simplex::Corner;
use crate::lanes::{Lanes, Wide3};
use crate::math::tolerance::GRAIN;

/// A hull `a` and another core `b`, in the frame of `a`.
///
/// Lengths are in a unit of the pair's own, a power of two near its extent. So their fourth powers neither
/// overflow nor underflow, and scaling a scene changes no bit.
#[derive(Clone, Copy)]
pub(super) struct Pair<'a> {
    pub a: &'a Polytope<'a>,
    pub b: &'a Polytope<'a>,
    pub scales: [f32; 2],
    pub reaches: [f32; 2],
    /// The origin and the axes of `b`.
    pub center: Vector,
    pub axes: [Vector; 3],
    /// The rounding radii of `a` and of `b`.
    pub radii: [f32; 2],
    /// A length of the order of the rounding errors.
    pub grain: f32,
    /// The unit, as a length in the world.
    pub unit: f32,
}

/// The place and the size of the [`Pair`] in each lane.
pub(super) struct Frames<P> {
    pub scales: [P; 2],
    pub reaches: [P; 2],
    pub center: Wide3<P>,
    pub axes: [Wide3<P>; 3],
    pub radii: [P; 2],
    pub grain: P,
}

/// Builds a register from one field of what a function returns for each of the lanes `P`, as in `gather!(pair.grain)`.
macro_rules! gather {
    (axes $($field:tt)*) => {
        [gather!(vector $($field)*[0]), gather!(vector $($field)*[1]), gather!(vector $($field)*[2])]
    };
    (vector $($field:tt)*) => { Wide3::new(gather!($($field)*.x), gather!($($field)*.y), gather!($($field)*.z)) };
    ($source:ident.$($field:tt)*) => { P::from_fn($crate::lanes::inlined!(|lane| $source(lane).$($field)*)) };
}
pub(super) use gather;

impl<P: Lanes> Frames<P> {
    #[inline(always)]
    pub(super) fn new<'a>(pair: impl Fn(usize) -> &'a Pair<'a>) -> Self {
        Self {
            scales: [gather!(pair.scales[0]), gather!(pair.scales[1])],
            reaches: [gather!(pair.reaches[0]), gather!(pair.reaches[1])],
            center: gather!(vector pair.center),
            axes: gather!(axes pair.axes),
            radii: [gather!(pair.radii[0]), gather!(pair.radii[1])],
            grain: gather!(pair.grain),
        }
    }

    /// The point of the Minkowski difference that is lowest along `direction`: a vertex of `b` minus one of `a`.
    /// Its height is the gap of the cores, and they touch where the difference holds the origin.
    ///
    /// `supports` gives the vertex of each polytope that lies farthest along a direction in its own frame.
    #[inline(always)]
    pub(super) fn lowest(
        &self,
        direction: Wide3<P>,
        supports: impl FnOnce([Wide3<P>; 2]) -> [Wide3<P>; 2],
    ) -> Corner<P> {
        let [of_a, of_b] = supports([direction, (-direction).along(&self.axes)]);
        let on_a = of_a * self.scales[0];
        Corner { point: self.center - on_a + of_b.combine(&self.axes) * self.scales[1], on_a }
    }
}

impl<'a> Pair<'a> {
    /// The filler for a lane that has no pair, which is recognized by its `unit` of zero.
    pub(super) const NONE: Self = Self {
        a: &Polytope::EMPTY,
        b: &Polytope::EMPTY,
        scales: [0.0; 2],
        reaches: [0.0; 2],
        center: ZERO,
        axes: [ZERO; 3],
        radii: [0.0; 2],
        grain: 0.0,
        unit: 0.0,
    };

    /// Brings `b` into the frame of `a`; `None` if either is empty, or too large to measure.
    #[inline(always)]
    pub(super) fn new(a: &'a PosedCore<'a>, b: &'a PosedCore<'a>) -> Option<Self> {
        let center = ((b.anchor - a.anchor) + (b.offset - a.offset)).along(&a.axes);
        let (extent, radius) = (a.reach + b.reach + center.max_abs(), a.radius + b.radius);
        if !(extent + center.sum().abs() + radius).lt(1e37) {
            return None;
        }
        // Two points that coincide have no extent of their own.
        let exponent = (extent + radius * GRAIN).to_bits() >> 23 & 0xff;
        let exponent = if exponent == 0 { 127 } else { exponent };
        let (unit, inverse) =
            (f32::from_bits(exponent << 23), f32::from_bits((254 - exponent) << 23));
        Some(Self {
            a: &a.polytope,
            b: &b.polytope,
            scales: [a.scale * inverse, b.scale * inverse],
            reaches: [a.reach * inverse, b.reach * inverse],
            center: center * inverse,
            axes: [b.axes[0].along(&a.axes), b.axes[1].along(&a.axes), b.axes[2].along(&a.axes)],
            radii: [a.radius * inverse, b.radius * inverse],
            grain: extent * inverse * GRAIN,
            unit,
        })
    }

    /// The sum of the radii.
    #[inline(always)]
    pub(super) fn radius(&self) -> f32 {
        self.radii[0] + self.radii[1]
    }

    /// This pair with `b` moved.
    #[inline(always)]
    pub(super) fn shifted(&self, shift: Vector) -> Self {
        let center = self.center + shift;
        Self {
            center,
            grain: (self.reaches[0] + self.reaches[1] + center.max_abs()) * GRAIN,
            ..*self
        }
    }

    #[inline(always)]
    pub(super) fn vertex_a(&self, index: usize) -> Vector {
        self.a.vertex(index) * self.scales[0]
    }

    #[inline(always)]
    pub(super) fn vertex_b(&self, index: usize) -> Vector {
        self.center + (self.b.vertex(index) * self.scales[1]).combine(&self.axes)
    }

    /// Converts a `point` of the pair's frame to the frame of `b`.
    #[inline(always)]
    pub(super) fn in_frame_of_b(&self, point: Vector) -> Vector {
        (point - self.center).along(&self.axes)
    }

    /// The vertex of `b` that is lowest along `direction`.
    #[inline(always)]
    pub(super) fn lowest_of_b<L: Lanes>(&self, direction: Vector) -> usize {
        self.b.support::<L>((-direction).along(&self.axes))
    }
}
