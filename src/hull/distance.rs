//! The distance between two cores, by the method of Gilbert, Johnson and Keerthi (1988).
//!
//! It keeps a simplex in their Minkowski difference. Each step adds the difference that lies farthest toward the
//! origin, and keeps the face that is then nearest.
//!
//! In `f32` that goes astray on thin and nearly parallel shapes, so the result checks itself. The gap along the
//! normal bounds the distance from below, and the two weighted points bound it from above. If the bounds
//! disagree, the search runs again in `f64`.
//!
//! Each step waits for the last, so one pair leaves most of a processor idle. The search therefore takes a pair in
//! each of the lanes `P`. A lane that has ended keeps its direction, and so its last vertices.

use core::mem::MaybeUninit;

use super::pair::{Frames, Pair};
use super::polytope::{Polytope, Vector, splat};
use super::simplex::{Corner, Simplex};
use super::supports::Difference;
use crate::kernel::WideSeparation;
use crate::lanes::{Double, Lanes, Mask, Wide3, inlined};

/// The most steps of the fast `f32` search. `CAREFUL_STEPS` is the same limit for the `f64` one.
const FAST_STEPS: usize = 32;
const CAREFUL_STEPS: usize = 128;

/// The result of a distance search: the nearest point of each core, with an upper and a lower bound on their distance.
#[derive(Clone, Copy)]
pub(super) struct Nearest<P = f32> {
    pub on_a: Wide3<P>,
    /// The vector from `on_a` to the point of `b`.
    pub offset: Wide3<P>,
    pub distance: P,
    /// The unit normal from `a` toward `b`. It and the `gap` along it mean nothing if the search ended within
    /// `Enough::near`.
    pub normal: Wide3<P>,
    pub gap: P,
}

/// The floats in a [`Nearest`].
pub(super) const COLUMNS: usize = 11;

impl<P: Lanes> Nearest<P> {
    /// Whether the result can be trusted: its two bounds agree, or one of them already settles what `enough` asks.
    #[inline(always)]
    pub(super) fn is_sure(&self, enough: Enough<P>, grain: P) -> P::Mask {
        self.gap.gt(enough.far)
            | self.distance.le(enough.near + grain)
            | (self.distance - self.gap).le(grain + grain)
    }

    /// The separation of the cores, and the lanes in which it is valid because they are surely apart.
    #[inline(always)]
    pub(super) fn separation(&self, grain: P) -> (WideSeparation<P>, P::Mask) {
        let &Self { on_a, offset, distance, normal, .. } = self;
        (
            WideSeparation { distance, normal, on_a, on_b: on_a + offset, grain },
            distance.gt(grain + grain),
        )
    }

    #[inline(always)]
    pub(super) fn read(column: impl Fn(usize) -> P) -> Self {
        let [on_a, offset, normal] =
            [Wide3::read(&column, 0), Wide3::read(&column, 3), Wide3::read(&column, 6)];
        Self { on_a, offset, normal, distance: column(9), gap: column(10) }
    }

    /// Passes each of the [`COLUMNS`] floats to `column`, with its index.
    #[inline(always)]
    pub(super) fn write(&self, mut column: impl FnMut(usize, P)) {
        self.on_a.write(&mut column, 0);
        self.offset.write(&mut column, 3);
        self.normal.write(&mut column, 6);
        column(9, self.distance);
        column(10, self.gap);
    }
}

/// Distances at which a search can end early.
#[derive(Clone, Copy)]
pub(super) struct Enough<P = f32> {
    /// The search stops at any two points that are this near.
    pub near: P,
    /// The search gives no result if the cores are farther apart than this.
    pub far: P,
}

impl Pair<'_> {
    /// The nearest points, if they are not too far apart. The search starts along `guess`.
    #[inline(always)]
    pub(super) fn nearest<L: Lanes>(&self, guess: Vector, enough: Enough) -> Option<Nearest> {
        L::outlined(inlined!(|| {
            let found = Frames::new(|_| self).search::<L>(|_| self, true, guess, enough, || ());
            self.checked(found, enough)
        }))
    }

    /// Returns what the fast search has `found` if that is sure, and otherwise searches again in `f64`. `None` if the
    /// gap is beyond `enough.far`.
    #[inline(always)]
    pub(super) fn checked(&self, mut found: Nearest, enough: Enough) -> Option<Nearest> {
        if !found.is_sure(enough, self.grain) {
            found = self.nearest_in_double(enough);
        }
        (found.gap <= enough.far).then_some(found)
    }

    #[cold]
    #[inline(never)]
    fn nearest_in_double(&self, Enough { near, far }: Enough) -> Nearest {
        let frames = Frames { grain: Double::splat(self.grain / 2.0), ..Frames::new(|_| self) };
        let support = |polytope: &Polytope, direction: Wide3<Double>| {
            let (mut farthest, mut greatest) = (0, f64::NEG_INFINITY);
            for index in 0..polytope.vertex_count {
                let Double(height) = splat(polytope.vertex(index)).dot(direction);
                (farthest, greatest) =
                    if height > greatest { (index, height) } else { (farthest, greatest) };
            }
            splat(polytope.vertex(farthest))
        };
        let enough = Enough { near: Double::splat(near), far: Double::splat(far) };
        let lowest = |direction, _| {
            frames.lowest(direction, |[of_a, of_b]| [support(self.a, of_a), support(self.b, of_b)])
        };
        let mut rounded = [0.0; COLUMNS];
        frames
            .descend(true, frames.center, enough, CAREFUL_STEPS, lowest)
            .write(|column, value| rounded[column] = value.lane(0));
        Nearest::read(|column| rounded[column])
    }
}

impl<P: Lanes> Frames<P> {
    /// Runs the fast `f32` search in the `lanes`. Its results have yet to be [checked](Pair::checked).
    #[inline(always)]
    pub(super) fn search<'a, L: Lanes>(
        &self,
        pair: impl Fn(usize) -> &'a Pair<'a>,
        lanes: P::Mask,
        guess: Wide3<P>,
        enough: Enough<P>,
        mut each_step: impl FnMut(),
    ) -> Nearest<P> {
        let mut memory = [[MaybeUninit::uninit(); _]; 2];
        let mut difference = Difference::new(self, pair, &mut memory);
        let lowest = inlined!(|direction, lanes| {
            each_step();
            difference.lowest::<L>(direction, lanes)
        });
        self.descend(lanes, guess, enough, FAST_STEPS, lowest)
    }

    #[inline(always)]
    fn descend(
        &self,
        mut active: P::Mask,
        guess: Wide3<P>,
        Enough { near, far }: Enough<P>,
        steps: usize,
        mut lowest: impl FnMut(Wide3<P>, P::Mask) -> Corner<P>,
    ) -> Nearest<P> {
        let mut new = lowest(guess, active);
        let (mut simplex, mut encloses, mut gap) =
            (Simplex::point(new), !P::everywhere(), P::splat(f32::NEG_INFINITY));
        for step in 1..=steps {
            let length = simplex.nearest.length();
            active = active & length.gt(near);
            if active.none() {
                break;
            }
            new = lowest(simplex.nearest, active);
            gap = P::select(active, simplex.nearest.dot(new.point) / length, gap);
            active = active & gap.le(far) & (length - gap).gt(self.grain);
            if active.none() || step == steps {
                break;
            }
            let enclosed = simplex.add(&new, active);
            (encloses, active) = (encloses | enclosed, active & !enclosed);
        }
        let Corner { point: offset, on_a } = simplex.witness(&new, encloses);
        let length = simplex.nearest.length();
        // A search that has reached the origin has a gap from an earlier direction, which vouches for no normal.
        let gap = P::select(encloses | length.le(near), P::splat(f32::NEG_INFINITY), gap);
        let normal = simplex.nearest * length.inverse();
        Nearest { on_a, offset, distance: offset.length(), normal, gap }
    }
}
