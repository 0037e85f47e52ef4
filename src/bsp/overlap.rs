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
//!
//! A surface has only one walk, which visits no triangle twice. So a long answer simply comes in its order.

use core::mem::MaybeUninit;
use core::ops::ControlFlow;

use super::candidates::{Candidates, Interest, Order};
use super::path::Path;
use super::traverse::Exact;
use super::{Bsp, Face};
use crate::batch::Bits;
use crate::fixed::sort_by_key;
use crate::lanes::Stack;
use crate::math::tolerance::TRIANGLE_SLACK;
use crate::math::{Vec3, middle_within};
use crate::shape::{Aabb, Ray};

/// The most triangles in an answer that is gathered on the stack and sorted.
const SORTED: usize = 256;
/// The cost of deciding whether a reference is the one that reports its triangle, in triangle tests. A search that
/// meets at least `triangle_count / DENSE` references tests every triangle instead.
const DENSE: usize = 8;

/// A callback for each triangle, which returns true to stop the search.
pub(crate) type StopAtFace<'a> = &'a mut dyn FnMut(Face) -> bool;
/// A shape's overlap test, which gives a bit for each of the candidates that the shape touches.
type Touched<'a> = &'a dyn Fn(&Candidates) -> Bits;

impl Bsp<'_> {
    /// Gives `stop` each triangle that `touched` accepts near `bounds`, and returns whether `stop` ended the search.
    /// Without a `stop`, returns whether there is any.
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

    /// Gives `stop` the index and the reference of each touched triangle, and returns whether `stop` ended the search.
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
        // The stored tree may give a triangle more than once. The spare room spaces out the sorts that remove repeats.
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
        if self.surface.is_some() {
            return self.each_touched(path, Order::Any, touched, |index, _| offer(index));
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

    /// Whether `reference` is the one that reports the touched triangle `index`, so that a search along `path`
    /// reports it only once.
    fn reports(&self, path: &Path, index: u32, reference: u32) -> bool {
        let Some(triangle) = self.triangle(index as usize) else { return false };
        // This search needs one slack to reach the triangle and one around the point. `stored::THICK`, which found the
        // reference, has enough to reach every leaf that this one can.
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
