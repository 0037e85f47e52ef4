//! The triangles that a shape at rest touches.
//!
//! Their order must not depend on which tree is searched, and there is no heap to sort in. So there are
//! three ways, each linear in what the search meets.
//!
//! - A short answer is gathered on the stack, through either tree, and sorted.
//! - If the search meets much of the level, every triangle is tested in turn.
//! - Otherwise they come in the order of the stored tree. There a triangle can lie in several leaves, and
//!   is reported by the one that holds a chosen point of it. This is the reference point method of
//!   spatial joins.

use core::mem::MaybeUninit;
use core::ops::ControlFlow;

use super::candidates::{Candidates, Interest, Order};
use super::path::Path;
use super::traverse::Exact;
use super::{Bsp, Face};
use crate::batch::{Batch, Bits, Hits, Soa, Storage};
use crate::error::{Error, collectors, prefix};
use crate::fixed::sort_by_key;
use crate::kernel::{Bounded, Intersects};
use crate::lanes::{Mask, Stack, dispatch};
use crate::math::tolerance::TRIANGLE_SLACK;
use crate::math::{Vec3, middle_within};
use crate::precompiled::precompiled;
use crate::shape::{Aabb, Capsule, Obb, Ray, Sphere, Triangle};

/// The most triangles in an answer that is sorted.
const SORTED: usize = 256;
/// Choosing among a triangle's references costs as much for each as testing this many triangles.
const DENSE: usize = 8;

/// The triangles of a level that a shape touches. Nothing runs until you ask for them.
///
/// Each comes once, in an order that is the same on every back end, in place or unpacked. It may change
/// between releases.
///
/// ```
/// # use widehit::*;
/// # let floor = [[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
/// # let baked = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2]])?).build()?;
/// # let level = baked.bsp();
/// let mut indices = [0; 8];
/// assert_eq!(level.query(&Sphere::new([0.0, 0.75, 0.0], 1.0)).fill(&mut indices)?, [0]);
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "this only describes a search"]
pub struct Faces<'a, S> {
    level: &'a Bsp<'a>,
    shape: S,
}

impl Bsp<'_> {
    /// The triangles that a sphere, AABB, OBB, capsule or hull touches.
    ///
    /// ```
    /// # use widehit::*;
    /// # let floor = [[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
    /// # let baked = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2]])?).build()?;
    /// # let level = baked.bsp();
    /// assert!(level.query(&Sphere::new([0.0, 0.75, 0.0], 1.0)).any());
    /// # Ok::<(), widehit::Error>(())
    /// ```
    pub fn query<S: TouchesLevel>(&self, shape: &S) -> Faces<'_, S> {
        Faces { level: self, shape: *shape }
    }

    /// Sets a bit for each shape of a batch that touches the level.
    ///
    /// # Errors
    /// If there are fewer `words` than [`Hits::words_for`] the batch's length.
    pub fn overlaps<'w, S: Bounded + Intersects<Triangle>>(
        &self,
        shapes: &Soa<S, impl Storage<S>>,
        words: &'w mut [u64],
    ) -> Result<Hits<'w>, Error> {
        let words = prefix(words, Hits::words_for(shapes.len()))?;
        precompiled!(mark::<S> as fn(&Bsp, &Batch<S>, &mut [u64]), for [Sphere] [Aabb] [Obb] [Capsule])(
            self,
            &shapes.view(),
            words,
        );
        Ok(Hits::new(words, shapes.len()))
    }
}

fn mark<S: Bounded + Intersects<Triangle>>(level: &Bsp, shapes: &Batch<S>, words: &mut [u64]) {
    mark_each(shapes.iter().map(|shape| level.query(&shape).any()), words);
}

#[inline]
pub(super) fn mark_each(mut touches: impl Iterator<Item = bool>, words: &mut [u64]) {
    for word in words {
        let bits = (0..64).zip(&mut touches);
        *word = bits.fold(0, |word, (bit, touch)| word | u64::from(touch) << bit);
    }
}

impl<S: TouchesLevel> Faces<'_, S> {
    /// Calls `visit` with each triangle until it breaks.
    pub fn try_for_each<T>(&self, mut visit: impl FnMut(Face) -> ControlFlow<T>) -> ControlFlow<T> {
        let mut result = ControlFlow::Continue(());
        self.shape.search(
            self.level,
            Some(&mut |face| {
                result = visit(face);
                result.is_break()
            }),
        );
        result
    }

    collectors!("triangles", |face: Face| -> u32 { face.index as u32 });

    /// Whether there is any triangle.
    pub fn any(&self) -> bool {
        self.shape.search(self.level, None)
    }
}

/// What [`Bsp::query`] takes.
#[diagnostic::on_unimplemented(message = "widehit cannot test `{Self}` against a level")]
pub(super) trait TouchesLevel: Copy {
    /// Tells whether it stopped early. Without a `stop`, any triangle is enough.
    fn search(&self, level: &Bsp, stop: Option<StopAtFace>) -> bool;
}

impl<S: Bounded + Intersects<Triangle>> TouchesLevel for S {
    #[inline]
    fn search(&self, level: &Bsp, stop: Option<StopAtFace>) -> bool {
        precompiled!(search::<S> as fn(&Bsp, &S, Option<StopAtFace>) -> bool, for [Sphere] [Aabb] [Obb] [Capsule])(
            level, self, stop,
        )
    }
}

/// Takes each triangle in turn, and tells whether that was enough.
pub(super) type StopAtFace<'a> = &'a mut dyn FnMut(Face) -> bool;
/// The positions of the candidates that a shape touches.
type Touched<'a> = &'a dyn Fn(&Candidates) -> Bits;

#[inline(never)]
fn search<S: Bounded + Intersects<Triangle>>(
    level: &Bsp,
    shape: &S,
    stop: Option<StopAtFace>,
) -> bool {
    let touched = |candidates: &Candidates| {
        let mut touched = 0;
        dispatch!(level.backend, L => candidates.for_each_group::<L>(
            #[inline(always)]
            |triangles, live, first| {
                touched |= (S::overlap(&shape.wide(), triangles) & live).bits() << first;
            },
        ));
        Bits(touched.into())
    };
    level.find_touched(&shape.aabb(), &touched, stop)
}

impl Bsp<'_> {
    /// The search for a shape with these `bounds`.
    #[inline(always)]
    pub(super) fn find_touched(
        &self,
        bounds: &Aabb,
        touched: Touched,
        stop: Option<StopAtFace>,
    ) -> bool {
        let path = Path::at_rest(self, bounds);
        match stop {
            Some(stop) => self.list(&path, touched, stop),
            None => self.each_touched(&path, Order::Any, touched, |_, _| true),
        }
    }

    /// Offers `stop` the index and the reference of each touched triangle, and tells whether it took one.
    #[inline(always)]
    fn each_touched(
        &self,
        path: &Path,
        order: Order,
        touched: Touched,
        mut stop: impl FnMut(u32, u32) -> bool,
    ) -> bool {
        let test = &mut |candidates: &Candidates| {
            if touched(candidates).any(|at| stop(candidates.index(at), candidates.reference(at))) {
                return ControlFlow::Break(());
            }
            ControlFlow::Continue(Interest { latest: path.end, inset: 0.0 })
        };
        self.candidates(path, order, test).is_break()
    }

    #[inline(never)]
    fn list(&self, path: &Path, touched: Touched, stop: StopAtFace) -> bool {
        let mut offer = |index: u32| self.face_of(index as usize).is_some_and(&mut *stop);
        // In place a triangle may come again. The spare room spaces out the sorts that remove repeats.
        const ROOM: usize = SORTED + SORTED / 4;
        let mut memory = [MaybeUninit::uninit(); ROOM];
        let mut found = Stack::<u32>::new(&mut memory);
        let is_long = self.each_touched(path, Order::Any, touched, |index, _| {
            found.push_if(true, index);
            found.len() == ROOM && sort_distinct(&mut found) > SORTED
        });
        if !is_long && sort_distinct(&mut found) <= SORTED {
            return found.items().iter().any(|&index| offer(index));
        }
        if self.references_near(path) >= self.triangle_count / DENSE {
            return self.each_touched(path, Order::Index, touched, |index, _| offer(index));
        }
        self.each_touched(path, Order::Stored, touched, |index, reference| {
            self.reports(path, index, reference) && offer(index)
        })
    }

    /// The number of references in the stored leaves that `path` meets.
    fn references_near(&self, path: &Path) -> usize {
        let mut count = 0;
        let _ = self.traverse::<Exact, ()>(path, &self.padded_bounds(), 1.0, |leaf| {
            count += leaf.references().len();
            ControlFlow::Continue(None)
        });
        count
    }

    /// Whether this is the reference by which a search along `path` reports a triangle that it touches.
    fn reports(&self, path: &Path, index: u32, reference: u32) -> bool {
        let Some(triangle) = self.triangle(index as usize) else { return false };
        // With one slack to reach the triangle and one around the point, the first search covers this one.
        let near = path.grown(triangle.aabb().max_abs() * TRIANGLE_SLACK).aabb();
        let point = middle_within(triangle.corners(), [near.min, near.max]);
        let point = Path::new(&Ray::new(point, Vec3::ZERO), Vec3::ZERO);
        self.is_first(&point, &self.padded_bounds(), reference as usize)
    }
}

/// Sorts the indices, drops the repeats, and returns how many are left.
#[inline(never)]
fn sort_distinct(found: &mut Stack<u32>) -> usize {
    let items = found.items();
    sort_by_key(items, |&index| index.into());
    let (mut len, mut last) = (0, None);
    for next in 0..items.len() {
        let item = items[next];
        items[len.min(next)] = item;
        len += usize::from(last.replace(item) != Some(item));
    }
    found.truncate(len);
    len
}
