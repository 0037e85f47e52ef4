//! Changes to a field's samples and holes, at a cost that follows the rectangle which has changed.

use core::ops::Range;

use super::HeightField;
use super::pyramid::{Block, LEAF_SIDE, Patch};
use super::storage::{StoredHeight, with_samples};
use crate::bsp::format::MAX_COORDINATE;
use crate::error::Error;
use crate::fixed::Assured;
use crate::lanes::{Chunk, OCTET};
use crate::math::{self, Vec3};
use crate::shape::Aabb;

/// A range of columns, and a range of rows.
type Rectangle = [Range<usize>; 2];

/// The least and the greatest of some heights.
type Span = [f32; 2];

const NO_SPAN: Span = [f32::INFINITY, f32::NEG_INFINITY];

/// The union of two spans. A `new` span that is NaN is ignored.
#[inline(always)]
fn joined([low, high]: Span, new: Span) -> Span {
    [math::min(new[0], low), math::max(new[1], high)]
}

#[inline(always)]
fn is_allowed(height: f32) -> bool {
    height.abs() <= MAX_COORDINATE
}

fn check_within(rectangle: &Rectangle, sides: [usize; 2]) -> Result<(), Error> {
    rectangle.iter().zip(sides).try_for_each(|(&Range { start, end }, len)| match () {
        _ if start > end => Err(Error::BackwardRange { start, end }),
        _ if end > len => Err(Error::IndexOutOfRange { index: end, len }),
        _ => Ok(()),
    })
}

/// The region of a field that has changed since `take_changes` was last called.
pub(super) struct Changes {
    region: Aabb,
    /// Whether `changed_by` is running an edit, and `region` still covers all that the edit has done.
    #[cfg_attr(not(all(feature = "alloc", target_has_atomic = "ptr")), allow(dead_code))]
    is_watched: bool,
}

impl Changes {
    pub(super) const ALL: Self = Self { region: Aabb::EVERYWHERE, is_watched: false };
}

impl Clone for Changes {
    /// Marks everything as changed: a clone may replace a field that has been dug since, as in a rollback.
    fn clone(&self) -> Self {
        Self::ALL
    }
}

/// A guard that refits the pyramid above `cells` when an edit ends, even by an error or a panic in
/// the caller's closure.
struct Edit<'f, 'a> {
    field: &'f mut HeightField<'a>,
    cells: Rectangle,
}

impl Drop for Edit<'_, '_> {
    #[inline]
    fn drop(&mut self) {
        if !self.cells.iter().any(Range::is_empty) {
            self.field.refit(self.cells.clone());
        }
    }
}

impl HeightField<'_> {
    /// The columns and the rows of the samples that lie over, in or under `region`. There may be none.
    pub fn samples_within(&self, region: &Aabb) -> [Range<usize>; 2] {
        let along = |low: f32, high: f32, spacing: f32, len: usize| {
            let count = |is_before: &dyn Fn(f32) -> bool, place: f32| {
                // The quotient can round to either side of a sample, so compare the positions of the samples around it.
                let near = ((place / spacing) as usize).min(len);
                let first = near.saturating_sub(1);
                first
                    + (first..len.min(near + 2))
                        .filter(|&at| is_before(at as f32 * spacing))
                        .count()
            };
            let start = count(&|at| at < low, low);
            if region.is_empty() { 0..0 } else { start..count(&|at| at <= high, high).max(start) }
        };
        let (Aabb { min, max }, [width, depth]) = (*region, self.sides());
        [along(min.x, max.x, self.scale.x, width), along(min.z, max.z, self.scale.z, depth)]
    }

    /// Gives the `samples` in some columns and rows new heights, higher or lower.
    ///
    /// `height` gets each one's column and row, and its point. Its result is rounded to the nearest that the samples'
    /// type can store. A `u16` stores nothing below zero, so end a crater in those with `.max(0.0)`.
    ///
    /// ```
    /// use widehit::{HeightField, Sphere};
    ///
    /// let mut field = HeightField::new(vec![0.0; 64 * 64], [64, 64], [1.0; 3])?;
    /// let blast = Sphere::new([20.0, 0.0, 20.0], 4.0);
    /// field.dig(field.samples_within(&blast.aabb()), |_, point| {
    ///     point.y - (blast.radius - (point - blast.center).length()).max(0.0)
    /// })?;
    /// assert_eq!(field.height_at(20.0, 20.0), Some(-4.0));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the samples are read-only, or the ranges reach beyond them. A height that cannot be stored ends the call, and
    /// the samples before it keep their new ones.
    pub fn dig(
        &mut self,
        samples: [Range<usize>; 2],
        mut height: impl FnMut([usize; 2], Vec3) -> f32,
    ) -> Result<(), Error> {
        self.set_heights(samples, &mut height)
    }

    fn set_heights(
        &mut self,
        samples: Rectangle,
        height: &mut dyn FnMut([usize; 2], Vec3) -> f32,
    ) -> Result<(), Error> {
        fn set<T: StoredHeight>(
            sample: &mut T,
            scale: f32,
            height: impl FnOnce(f32) -> f32,
        ) -> Option<()> {
            let old: f32 = sample.times(scale);
            let new: f32 = height(old);
            // Leave an unchanged height alone, since dividing by the scale could round its sample to another value.
            if new != old {
                *sample =
                    T::nearest_sample(new / scale).filter(|&it| is_allowed(it.times(scale)))?;
            }
            Some(())
        }
        check_within(&samples, self.sides())?;
        let ([columns, rows], [width, _], scale) = (samples, self.sides(), self.scale);
        with_samples!(&mut self.samples, values => values.get_mut().map(drop))?;
        if columns.is_empty() || rows.is_empty() {
            return Ok(());
        }
        let around = |samples: &Range<usize>, cells: usize| {
            samples.start.saturating_sub(1)..samples.end.min(cells)
        };
        let edit = Edit {
            cells: [around(&columns, self.cells[0]), around(&rows, self.cells[1])],
            field: self,
        };
        with_samples!(&mut edit.field.samples, values => {
            let values = values.get_mut()?;
            rows.into_iter().try_for_each(|z| {
                let row = values.get_mut(z * width + columns.start..).assured();
                columns.clone().zip(row).try_for_each(|(x, sample)| {
                    let point = |y: f32| Vec3::new(x as f32 * scale.x, y, z as f32 * scale.z);
                    set(sample, scale.y, |y| height([x, z], point(y))).ok_or(Error::BadSample { x, z })
                })
            })
        })
    }

    /// Makes each of the `cells` in some columns and rows a hole, or mends it, as `is_hole` says.
    ///
    /// A hole has no triangles, and no solid below it. The samples may be read-only.
    ///
    /// ```
    /// # use widehit::{HeightField, Ray, Vec3};
    /// let mut field = HeightField::new(&[0.0; 12], [4, 3], [1.0; 3])?;
    /// field.set_holes([2..3, 0..2], |[_, z]| z == 1)?;
    /// assert!(field.bsp().cast(&Ray::new([2.5, 9.0, 1.5], -Vec3::Y)).is_none());
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If the ranges reach beyond the cells. There is one cell fewer than samples along each side.
    pub fn set_holes(
        &mut self,
        cells: [Range<usize>; 2],
        mut is_hole: impl FnMut([usize; 2]) -> bool,
    ) -> Result<(), Error> {
        check_within(&cells, self.cells)?;
        let ([columns, rows], width) = (cells.clone(), self.cells[0]);
        let edit = Edit { field: self, cells };
        for z in rows {
            for x in columns.clone() {
                let (cell, is_new) = (z * width + x, is_hole([x, z]));
                let Some(byte) = edit.field.sections_mut().1.get_mut(cell / 8) else { continue };
                let was: u8 = *byte >> (cell % 8) & 1;
                *byte ^= (was ^ u8::from(is_new)) << (cell % 8);
                edit.field.hole_count =
                    edit.field.hole_count + usize::from(is_new) - usize::from(was);
            }
        }
        Ok(())
    }

    /// A box around all that has changed since the last call, as it was and as it is. A new field or a clone
    /// first gives all space.
    ///
    /// It is what a [`Loan`](crate::Loan::changed_within) needs, and tells a renderer what to make again.
    pub fn take_changes(&mut self) -> Aabb {
        core::mem::replace(&mut self.changes, Changes { region: Aabb::EMPTY, is_watched: false })
            .region
    }

    /// Runs `edit`, and gives a box around what that has changed. That is all space if `edit` has taken the changes
    /// itself, or has put another field in this one's place.
    #[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
    pub(crate) fn changed_by<R>(&mut self, edit: impl FnOnce(&mut Self) -> R) -> (R, Aabb) {
        self.changes = Changes { region: Aabb::EMPTY, is_watched: true };
        // A field that an earlier edit swapped out still has `is_watched` set, so compare the memory's address too.
        let (memory, result) = (self.memory.get().as_ptr(), edit(self));
        let is_same =
            core::mem::take(&mut self.changes.is_watched) && self.memory.get().as_ptr() == memory;
        (result, if is_same { self.changes.region } else { Aabb::EVERYWHERE })
    }

    /// Checks the samples of a new field, clears its holes, and builds its pyramid.
    pub(super) fn open(&mut self) -> Result<(), Error> {
        let ([width, _], scale) = (self.sides(), self.scale.y);
        with_samples!(&self.samples, samples => {
            let is_bad = |sample: &_| !is_allowed(StoredHeight::times(*sample, scale));
            for (z, row) in samples.get().chunks(width.max(1)).enumerate() {
                // The fold has no early exit, so that the compiler can vectorise it.
                if row.iter().fold(false, |any, sample| any | is_bad(sample)) {
                    return Err(Error::BadSample { x: row.iter().position(is_bad).assured(), z });
                }
            }
        });
        let (blocks, holes) = self.sections_mut();
        blocks.fill([Chunk([f32::NAN; OCTET]); 2]);
        holes.fill(0);
        self.refit([0..self.cells[0], 0..self.cells[1]]);
        Ok(())
    }

    /// Brings the pyramid up to date above some `cells`, of which there is at least one, and notes them as changed.
    fn refit(&mut self, [columns, rows]: Rectangle) {
        let corners = [[columns.start, rows.start], [columns.end - 1, rows.end - 1]];
        let mut changed = NO_SPAN;
        for tier in 0..self.tiers.top {
            let [first, last] = corners.map(|cell| Patch::holding(cell, tier));
            for z in first.z..last.z + 1 {
                for x in first.x..last.x + 1 {
                    let patch = Patch { tier, x, z };
                    let (span, (parent, lane)) = (self.span_of(patch), patch.parent());
                    let position = self.tiers.position(parent);
                    let Some([lows, highs]) = self.sections_mut().0.get_mut(position) else {
                        continue;
                    };
                    let (low, high) = (&mut lows.0[lane % OCTET], &mut highs.0[lane % OCTET]);
                    if tier == 0 {
                        changed = joined(joined(changed, span), [*low, *high]);
                    }
                    [*low, *high] = span;
                }
            }
        }
        let point = |[x, z]: [usize; 2], y: f32| {
            Vec3::new(x as f32 * self.scale.x, y, z as f32 * self.scale.z)
        };
        let [low, high] = self.span_of(Patch { tier: self.tiers.top, x: 0, z: 0 });
        let bounds = Aabb::new(point([0; 2], low), point(self.cells, high));
        let changes =
            Aabb::new(point(corners[0], changed[0]), point([columns.end, rows.end], changed[1]));
        (self.bounds, self.slack) = (bounds, Self::slack_of(&bounds));
        self.changes.region = self.changes.region.merge(&changes);
    }

    /// The least and greatest heights in `patch`: from its samples if it is a leaf, and otherwise from its children.
    #[inline]
    fn span_of(&self, patch: Patch) -> Span {
        if patch.tier > 0 {
            let of_block = |[lows, highs]: &Block| {
                (0..OCTET).map(|lane| [lows.0[lane], highs.0[lane]]).fold(NO_SPAN, joined)
            };
            return self.blocks().get(self.tiers.position(patch)).map(of_block).assured();
        }
        let ([x, z], [mut lows, mut highs]) =
            ([patch.x * LEAF_SIDE, patch.z * LEAF_SIDE], NO_SPAN.map(|end| [end; _]));
        with_samples!(&self.samples, samples => for row in z..(z + LEAF_SIDE).min(self.cells[1]) + 1 {
            // Each column keeps its own least and greatest, so that the compiler can vectorise this.
            let edge: [f32; LEAF_SIDE + 1] = self.edge(samples.get(), [x, row]);
            lows = core::array::from_fn::<_, { LEAF_SIDE + 1 }, _>(|at| math::min(edge[at], lows[at]));
            highs = core::array::from_fn::<_, { LEAF_SIDE + 1 }, _>(|at| math::max(edge[at], highs[at]));
        });
        let columns = lows.into_iter().zip(highs).take((self.cells[0] + 1).wrapping_sub(x));
        let span = columns.map(<Span>::from).fold(NO_SPAN, joined);
        span.map(|sample| sample * self.scale.y)
    }
}
