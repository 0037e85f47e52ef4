//! The patch of a capsule that lies along another shape: the two ends of a line.
//!
//! The capsule's axis is slid along the normal until it touches the other core, and cut to the part that
//! lies over that core. From the core's points nearest to the ends of that part, lines along the normal
//! lead to the capsule's surface. So each point is exactly on both shapes, however the capsule tilts.

use super::clip::Turn;
use super::patch::{WideManifold, WidePoint, box_feature, end_feature, triangle_feature};
use super::separation::WideSeparation;
use super::triangles::{nearest_on, shadow};
use crate::kernel::facet::Facet;
use crate::kernel::line::Line;
use crate::lanes::{Lanes, Wide3, inlined, unrolled};
use crate::math::tolerance::AGREEMENT;
use crate::shape::{WideAabb, WideTriangle};

/// A capsule still counts as lying along an edge if its axis strays from the edge by up to this fraction of its
/// radius, and at up to this slope. Without that allowance, the least twist would leave one contact point, on which
/// the capsule would rock.
const STRAY: f32 = 0.125;

/// A capsule, with its axis split into components along a contact normal and across it.
pub(super) struct Rod<L> {
    start: Wide3<L>,
    axis: Wide3<L>,
    radius: L,
    normal: Wide3<L>,
    /// The component of the axis along the normal. `run` is the component across it.
    rise: L,
    run: Line<L>,
    length: L,
    grain: L,
}

impl<L: Lanes> Rod<L> {
    #[inline(always)]
    pub(super) fn new(
        start: Wide3<L>,
        axis: Wide3<L>,
        radius: L,
        cores: &WideSeparation<L>,
    ) -> Self {
        let (normal, rise) = (cores.normal, axis.dot(cores.normal));
        let run = Line::new(axis - normal * rise);
        Self { start, axis, radius, normal, rise, run, length: axis.length(), grain: cores.grain }
    }

    #[inline(always)]
    fn stray(&self) -> L {
        self.radius.scale(STRAY) + self.grain.scale(AGREEMENT)
    }

    /// The distance along the normal from `point` to the capsule's surface, and the lanes in which that line
    /// passes near the axis.
    #[inline(always)]
    fn height_above(&self, point: Wide3<L>) -> (L, L::Mask) {
        let height = (self.start - point).dot(self.normal);
        let aside = point - self.start + self.normal * height;
        let clearance =
            inlined!(|fraction: L| (aside - self.run.direction * fraction).length_squared());
        let chord = inlined!(|fraction: L| (self.radius.squared() - clearance(fraction))
            .max(L::zero())
            .sqrt());
        // The capsule is a row of balls. On a tilted one, the line first meets a ball a little downhill of the one that
        // it passes closest to.
        let over = self.run.measure(aside);
        let downhill =
            self.rise * (chord(over) + self.grain) / (self.run.direction.length() * self.length);
        let first = (over - downhill).saturate();
        (
            height + self.rise * first - chord(first),
            clearance(over.saturate()).le(self.stray().squared()),
        )
    }

    #[inline(always)]
    fn feature(&self, point: Wide3<L>) -> L {
        let slack = self.grain.scale(AGREEMENT) / self.length;
        end_feature(self.run.measure(point - self.start), [L::zero(), L::splat(1.0)], slack, 1.0)
    }

    /// Clips the capsule's axis, placed at `start`, to the space behind `planes`, and returns the two ends. Each plane
    /// is given as the height of `start` above it, and the height that the whole axis gains.
    #[inline(always)]
    fn cut<const N: usize>(&self, start: Wide3<L>, planes: [[L; 2]; N]) -> [Wide3<L>; 2] {
        let mut ends = [start; 2];
        unrolled!(end in [0, 1] {
            let (mut tight, mut loose) = (L::splat(end as f32), L::splat(end as f32));
            for [height, gain] in planes {
                let (crossing, outward) = (-height / gain, [-gain, gain][end]);
                let nearer = inlined!(|bound: L| if end == 0 { crossing.max(bound) } else { crossing.min(bound) });
                tight = L::select(outward.gt(L::zero()), nearer(tight), tight);
                loose = L::select(outward.gt(self.length.scale(STRAY)), nearer(loose), loose);
            }
            let mut beyond = L::zero();
            for [height, gain] in planes {
                beyond = (height + gain * loose).max(beyond);
            }
            ends[end] = start + self.axis * L::select(beyond.le(self.stray()), loose, tight).saturate();
        });
        ends
    }

    /// The capsule's manifold with another shape, given their `separation` and its witness point on that shape's
    /// `core`. `ends` are the two candidate points on that core, and `surface` tells how far the shape reaches from a
    /// point of its core along the normal.
    #[inline(always)]
    fn manifold(
        &self,
        (separation, core): (WideSeparation<L>, Wide3<L>),
        ends: [Wide3<L>; 2],
        margin: L,
        surface: impl Fn(Wide3<L>) -> L,
        feature: impl Fn(Wide3<L>) -> L,
    ) -> WideManifold<L> {
        let id = inlined!(|point| self.feature(point) + feature(point).scale(3.0));
        // A capsule that is nearer to standing than to lying gets only its deepest point, if the
        // separation has found one.
        let is_lying =
            self.rise.squared().lt(self.run.direction.length_squared()) | !separation.is_known();
        let mut points = [WidePoint::absent(); 2];
        for end in 0..2 {
            let ((height, is_near), lift) = (self.height_above(ends[end]), surface(ends[end]));
            let distance = L::select(is_lying & is_near, height - lift, points[end].distance);
            points[end] =
                WidePoint { position: ends[end] + self.normal * lift, distance, id: id(ends[end]) };
        }
        let [first, second] = points;
        let is_reversed = second.distance.lt(first.distance);
        let deeper = WidePoint::select(is_reversed, &second, &first);
        let other = WidePoint::select(is_reversed, &first, &second);

        // Where the capsule lies flat, the separation's point is anywhere on the line, and an end is better.
        let is_end = deeper.is_present()
            & deeper.distance.le(separation.distance + separation.grain.scale(AGREEMENT));
        let at_end = separation.at(deeper.position, deeper.distance);
        let id = L::select(is_end, deeper.id, id(core));
        WideManifold::new(&separation.or_else(is_end, &at_end), id, [deeper, other], margin)
    }

    /// The manifold with a capsule from the origin along `axis`. `cores` is the separation of the two axes.
    #[inline(always)]
    pub(super) fn on_capsule(
        &self,
        axis: Wide3<L>,
        radius: L,
        cores: WideSeparation<L>,
        margin: L,
    ) -> WideManifold<L> {
        let (line, start) = (Line::new(axis), self.start - self.normal * cores.distance);
        let ends = [
            axis * line.measure(start).saturate(),
            axis * line.measure(start + self.axis).saturate(),
        ];
        let below = Self::new(Wide3::all(L::zero()), axis, radius, &cores.swapped());
        self.manifold(
            (cores.rounded(Some(radius), self.radius), cores.on_a),
            ends,
            margin,
            inlined!(|point| -below.height_above(point).0),
            inlined!(|point| {
                let slack = self.grain.scale(AGREEMENT) / below.length;
                end_feature(line.measure(point), [L::zero(), L::splat(1.0)], slack, 1.0)
            }),
        )
    }

    /// The manifold with a box about the origin. `cores` is the separation of the box and the capsule's axis.
    #[inline(always)]
    pub(super) fn on_box(
        &self,
        half: Wide3<L>,
        cores: WideSeparation<L>,
        margin: L,
    ) -> WideManifold<L> {
        let (turn, start) = (Turn::toward(self.normal), self.start - self.normal * cores.distance);
        let (from, axis, face) = (turn.apply(start), turn.apply(self.axis), turn.apply(half));
        let [first, second] = self.cut(
            start,
            [
                [from.x - face.x, axis.x],
                [-from.x - face.x, -axis.x],
                [from.y - face.y, axis.y],
                [-from.y - face.y, -axis.y],
            ],
        );
        let bounds = WideAabb { min: -half, max: half };
        self.manifold(
            (cores.rounded(None, self.radius), cores.on_a),
            [bounds.clamp(first), bounds.clamp(second)],
            margin,
            inlined!(|_| L::zero()),
            inlined!(|point| box_feature(&bounds, point, self.grain)),
        )
    }

    /// The manifold with a triangle. `cores` is the separation of the triangle and the capsule's axis. Its distance may
    /// be infinite, which asks for the patch along its normal.
    #[inline(always)]
    pub(super) fn on_triangle(
        &self,
        triangle: &WideTriangle<L>,
        cores: WideSeparation<L>,
        margin: L,
    ) -> WideManifold<L> {
        let (facet, [_, top]) = (Facet::new(triangle), shadow(triangle, self.normal));
        let gap = self.start.dot(self.normal) + self.rise.min(L::zero()) - top;
        let (start, mut planes) = (self.start - self.normal * gap, [[L::zero(); 2]; 3]);
        for index in 0..3 {
            let edge = &facet.edges[index];
            let outward = edge.direction.cross(facet.normal) * edge.inverse_squared.sqrt();
            planes[index] = [outward.dot(start - facet.corners[index]), outward.dot(self.axis)];
        }
        let mut ends = self.cut(start, planes);
        for end in &mut ends {
            *end = nearest_on(&facet, *end).on_a;
        }
        self.manifold(
            (cores.rounded(None, self.radius), cores.on_a),
            ends,
            margin,
            inlined!(|_| L::zero()),
            inlined!(|point| triangle_feature(&facet, point, self.length, self.grain)),
        )
    }
}
