//! The cells near a path or a box.
//!
//! Most queries are small, and their cells follow from their bounds by a multiplication. Any other goes down the
//! pyramid from near to far, starting at the smallest block that holds it.

use core::ops::ControlFlow;

use super::HeightField;
use super::cells::STRIP;
use super::pyramid::{Block, LEAF_SIDE, Patch, Subtree, TIERS};
use super::storage::with_samples;
use crate::batch::Bits;
use crate::bsp::Bsp;
use crate::bsp::path::Path;
use crate::bsp::source::{TriangleSource, VisitGroup};
use crate::fixed::Assured;
use crate::kernel::{Interval, least_distance};
use crate::lanes::{Lanes, Mask, OCTET, WHOLE, Wide3, inlined, prefetch, prefetch_lines};
use crate::math::tolerance::TRIANGLE_SLACK;
use crate::math::{self, Vec3};
use crate::shape::{Aabb, Layout, WideAabb};
use crate::tree::{crossing, nearest_first};

/// A path that covers at most this many strips tests them all, which is faster than descending the pyramid.
const FEW_STRIPS: usize = 6;

/// The cells from one corner to another, both included.
#[derive(Clone, Copy)]
struct Cells {
    low: [usize; 2],
    high: [usize; 2],
}

impl Cells {
    #[inline(always)]
    fn are_few(&self) -> bool {
        let beyond_first =
            |axis: usize| self.high[axis].wrapping_sub(self.low[axis]) as u16 as usize;
        (beyond_first(0) / STRIP + 1) * (beyond_first(1) + 1) <= FEW_STRIPS
    }
}

impl HeightField<'_> {
    /// The slack of a field with these `bounds`: that of its farthest triangle, with room for the rounding
    /// of a cell's bounds.
    #[inline(always)]
    pub(super) fn slack_of(bounds: &Aabb) -> f32 {
        bounds.max_abs() * (2.0 * TRIANGLE_SLACK)
    }

    /// The cells under the box from `min` to `max`, clamped to the field. A NaN side reaches the field's rim.
    #[inline(always)]
    fn cells_under(&self, min: Vec3, max: Vec3) -> Cells {
        // Adding `WHOLE` rounds to the nearest integer, so subtracting a half first gives the floor. The
        // slack covers a tie.
        let scaled = |place: f32, axis: usize| place * self.cells_per_unit[axis] - 0.5;
        let last = |axis: usize| (self.cells[axis] as i32 - 1) as f32;
        let whole = |value: f32| ((value + WHOLE).to_bits() as u16).into();
        let low = |place, axis| whole(math::min(math::max(scaled(place, axis), 0.0), last(axis)));
        let high = |place, axis| whole(math::max(math::min(scaled(place, axis), last(axis)), 0.0));
        Cells { low: [low(min.x, 0), low(min.z, 1)], high: [high(max.x, 0), high(max.z, 1)] }
    }

    #[inline(always)]
    fn cells_along(&self, path: &Path, Interval { enter, exit }: Interval<f32>) -> Cells {
        let (start, end) =
            (path.origin + path.direction * enter, path.origin + path.direction * exit);
        let reach = path.reach + Vec3::splat(self.slack);
        self.cells_under(start.min(end) - reach, start.max(end) + reach)
    }

    #[inline(always)]
    fn visit_cells<L: Lanes, T>(
        &self,
        Cells { low, high }: Cells,
        visit: &mut impl VisitGroup<L, T>,
    ) -> ControlFlow<T> {
        let [mut x, mut z] = low;
        // Prefetch the later rows of samples. The first two are about to be read anyway.
        for row in z + 2..high[1] + 2 {
            self.fetch_rows::<1>([x, row]);
        }
        while z <= high[1] {
            self.visit_strip([x, z], (high[0] + 1).wrapping_sub(x), visit)?;
            (x, z) = if x + STRIP <= high[0] { (x + STRIP, z) } else { (low[0], z + 1) };
        }
        ControlFlow::Continue(())
    }

    /// Descends the pyramid from the smallest block that holds `cells`, and visits the strips that the query reaches
    /// within `bound`, a time or a distance. `reach` tests boxes, as for [`nearest_first`].
    #[inline(always)]
    fn descend<L: Lanes, T>(
        &self,
        cells: Cells,
        mut bound: f32,
        reach: impl Fn(&WideAabb<L>, L) -> (L::Mask, L),
        visit: &mut impl VisitGroup<L, T>,
    ) -> ControlFlow<T> {
        let (tiers, blocks, spacing) = (&self.tiers, self.blocks(), [self.scale.x, self.scale.z]);
        nearest_first::<TIERS, 0, L, _, T>(
            &Subtree { tiers, blocks, root: Patch::around(cells.low, cells.high) },
            None,
            bound,
            inlined!(|node, block: &Block, first, bound| {
                let bounds = Patch::of_node(node).children::<L>(block, first, spacing);
                let (reached, when) = reach(&bounds, bound);
                let reached = reached & bounds.min.y.is_number();
                Bits(reached.bits().into())
                    .for_each(|lane| self.fetch_patch(Patch::of_node(node).child(first + lane)));
                (reached, when)
            }),
            inlined!(|node| {
                let leaf = Patch::of_node(node);
                let (x, z) = (leaf.x * LEAF_SIDE, leaf.z * LEAF_SIDE);
                let mut rows = 0;
                for first in (0..LEAF_SIDE).step_by(L::WIDTH) {
                    rows |=
                        reach(&self.rows_of::<L>(leaf, first), L::splat(bound)).0.bits() << first;
                }
                let in_field = Bits::below(self.cells[1].wrapping_sub(z).min(LEAF_SIDE));
                let mut nearer = None;
                for row in Bits(u64::from(rows) & in_field.0) {
                    nearer = self
                        .visit_strip([x, z + row], self.cells[0].wrapping_sub(x), visit)?
                        .or(nearer);
                }
                bound = nearer.unwrap_or(bound);
                ControlFlow::Continue(nearer)
            }),
        )
    }

    /// Prefetches a strip's width of samples in `ROWS` rows, from `cell` on. Each row is a separate cache miss.
    #[inline(always)]
    fn fetch_rows<const ROWS: usize>(&self, cell: [usize; 2]) {
        let (first, width) = (self.position(cell), self.cells[0] + 1);
        with_samples!(&self.samples, samples => for row in 0..ROWS {
            let start = samples.get().as_ptr().wrapping_add(first + row * width);
            prefetch(start);
            prefetch(start.wrapping_add(STRIP));
        });
    }

    #[inline(always)]
    fn fetch_patch(&self, patch: Patch) {
        match patch.tier {
            0 => self.fetch_rows::<{ LEAF_SIDE + 1 }>([patch.x * LEAF_SIDE, patch.z * LEAF_SIDE]),
            _ => prefetch_lines::<2, _>(
                self.blocks().as_ptr().wrapping_add(self.tiers.position(patch)),
            ),
        }
    }

    /// The bounds of the strips of a `leaf`, from the `first` on. Each has the heights of the whole leaf.
    #[inline(always)]
    fn rows_of<L: Lanes>(&self, leaf: Patch, first: usize) -> WideAabb<L> {
        let ((parent, lane), Vec3 { x: width, z: depth, .. }) = (leaf.parent(), self.scale);
        let block = self.blocks().get(self.tiers.position(parent));
        let [low, high] =
            block.map(|[lows, highs]| [lows.0[lane % OCTET], highs.0[lane % OCTET]]).assured();
        let x = L::splat((leaf.x * LEAF_SIDE) as i32 as f32 * width);
        let z = L::splat((leaf.z * LEAF_SIDE + first) as i32 as f32) + L::from_fn(|row| row as f32);
        WideAabb {
            min: Wide3::new(x, L::splat(low), z.scale(depth)),
            max: Wide3::new(
                x + L::splat(width * STRIP as f32),
                L::splat(high),
                (z + L::splat(1.0)).scale(depth),
            ),
        }
    }
}

const _: () = assert!(LEAF_SIDE == STRIP, "a row of a leaf is one strip");

impl TriangleSource for HeightField<'_> {
    const IS_SPECIALISED: bool = !f32::SHORT_CIRCUIT;

    #[inline(always)]
    fn fetch(&self, start: Vec3) {
        self.fetch_rows::<2>(self.cells_under(start, start).low);
    }

    #[inline(always)]
    fn along<L: Lanes, T>(
        &self,
        _: &Bsp,
        path: &Path,
        mut visit: impl VisitGroup<L, T>,
    ) -> ControlFlow<T> {
        if path.end < 0.0 {
            return ControlFlow::Continue(());
        }
        let mut cells = self.cells_along(path, Interval { enter: 0.0, exit: path.end });
        if !cells.are_few() {
            // A long path may still cross few cells while it is between the field's least height and its greatest.
            let (axes, all) = (path.grown(self.slack).axes, self.bounds.fields());
            let during = crossing::<f32>(&axes, |column| all[column % 6], path.end);
            if during.enter > during.exit {
                return ControlFlow::Continue(());
            }
            cells = self.cells_along(path, during);
            if !cells.are_few() {
                let reach = inlined!(|&WideAabb { min, max }: &WideAabb<L>, end: L| {
                    let columns = [min.x, min.y, min.z, max.x, max.y, max.z];
                    let during = crossing(&axes, inlined!(|column| columns[column]), end);
                    (during.enter.le(during.exit), during.enter)
                });
                return self.descend(cells, path.end, reach, &mut visit);
            }
        }
        self.visit_cells(cells, &mut visit)
    }

    #[inline(always)]
    fn around<L: Lanes>(&self, _: &Bsp, own: &Aabb, limit: f32, mut visit: impl VisitGroup<L, ()>) {
        let (slack, own) = (Vec3::splat(self.slack), own);
        let own = Aabb::new(own.min - slack, own.max + slack);
        let farthest = Vec3::splat(limit * (1.0 + TRIANGLE_SLACK));
        let reach = inlined!(|bounds: &WideAabb<L>, limit: L| {
            let distance = least_distance(&own.wide(), bounds, L::zero());
            (distance.le(limit), distance)
        });
        let _ = self.descend(
            self.cells_under(own.min - farthest, own.max + farthest),
            limit,
            reach,
            &mut visit,
        );
    }
}
