//! The triangles near a path, gathered until they fill the lanes.
//!
//! A shape's exact test is costly, and most triangles of a leaf are nowhere near the shape. So triangles are first
//! screened by their bounds, and those that pass are buffered. This step is the same for every shape.

use core::ops::ControlFlow;

use super::path::Path;
use super::source::{Group, TriangleSource, with_source};
use super::{Bsp, stored};
use crate::batch::Bits;
use crate::lanes::{Lanes, Mask, OCTET, dispatch, inlined};
use crate::math::Vec3;
use crate::shape::{Layout, Triangle, Twin, WideTriangle};
use crate::tree::AxisMotion;

/// The slots in the cache of triangles already seen, which is addressed by index modulo this. An evicted triangle is
/// only tested again. Targets without SIMD have little stack, and get fewer slots.
const MEMORY: usize = if f32::SHORT_CIRCUIT { 16 } else { 64 };

/// The number of triangles that are buffered and tested together. Without SIMD, each is tested at once.
const ROOM: usize = if f32::SHORT_CIRCUIT { 1 } else { OCTET };

/// Up to eight triangles that wait for the full test.
#[derive(Default)]
pub(crate) struct Candidates {
    corners: [[f32; ROOM]; Triangle::FIELDS],
    indices: [u32; ROOM],
    references: [u32; ROOM],
    len: usize,
}

impl Candidates {
    /// Writes a triangle to the first free slot. It is kept only if the caller then increments `len`.
    #[inline(always)]
    fn set_next(&mut self, index: u32, reference: u32, corners: impl Fn(usize) -> f32) {
        let next = self.len % ROOM;
        (self.indices[next], self.references[next]) = (index, reference);
        for column in 0..Triangle::FIELDS {
            self.corners[column][next] = corners(column);
        }
    }

    #[inline(always)]
    pub(super) fn index(&self, position: usize) -> u32 {
        self.indices[position % ROOM]
    }

    #[inline(always)]
    pub(super) fn indices(&self) -> impl Iterator<Item = usize> {
        self.indices.iter().take(self.len).map(|&index| index as usize)
    }

    /// The position of this candidate among the stored tree's references. It has meaning only in [`Order::Stored`].
    #[inline(always)]
    pub(super) fn reference(&self, position: usize) -> u32 {
        self.references[position % ROOM]
    }

    /// Gives `test` each group of triangles, its live lanes, and the position of its first lane.
    #[inline(always)]
    pub(super) fn for_each_group<L: Lanes>(
        &self,
        mut test: impl FnMut(&WideTriangle<L>, L::Mask, usize),
    ) {
        for first in (0..self.len.min(ROOM)).step_by(L::WIDTH) {
            let triangles = Twin::read(inlined!(|column| L::load(&self.corners[column], first)));
            test(&triangles, L::first(self.len - first), first);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Order {
    /// Through the level's fastest source. A triangle may come more than once.
    Any,
    /// Through the stored tree, and once for every leaf that lists it.
    Stored,
    /// Every triangle of the level, near the path or not, by rising index.
    Index,
}

/// How a test narrows the rest of the search.
#[derive(Clone, Copy)]
pub(super) struct Interest {
    /// Triangles that the path reaches after this time no longer matter.
    pub latest: f32,
    /// The path's box may shrink by this much on every side. Triangles that it then misses no longer matter.
    pub inset: f32,
}

pub(super) type Test<'a> = &'a mut dyn FnMut(&Candidates) -> ControlFlow<(), Interest>;

struct Screen<'a> {
    level: &'a Bsp<'a>,
    path: &'a Path,
    /// The path's motion on each axis, with its box shrunk by the last test's `inset`.
    axes: [AxisMotion; 3],
    latest: f32,
    skips_repeats: bool,
    seen: [u32; MEMORY],
    waiting: Candidates,
}

pub(super) trait Screens {
    /// Gives `test` the triangles whose bounds `path` meets. With `skips_repeats`, few triangles come twice.
    fn screen(&self, level: &Bsp, path: &Path, skips_repeats: bool, test: Test) -> ControlFlow<()>;
}

impl<S: TriangleSource> Screens for S {
    #[inline(never)]
    fn screen(&self, level: &Bsp, path: &Path, skips_repeats: bool, test: Test) -> ControlFlow<()> {
        self.fetch(path.origin);
        let (seen, waiting) = ([u32::MAX; MEMORY], Candidates::default());
        let mut screen =
            Screen { level, path, axes: path.axes, latest: path.end, skips_repeats, seen, waiting };
        if S::IS_SPECIALISED && path.direction == Vec3::ZERO {
            dispatch!(level.backend, L => {
                self.all_along(level, path, inlined!(|group: &Group<L>| screen.offer(group, test)))
            })?;
        } else {
            dispatch!(level.backend, L => {
                self.along(level, path, inlined!(|group: &Group<L>| screen.offer(group, test)))
            })?;
        }
        if screen.waiting.len > 0 {
            test(&screen.waiting)?;
        }
        ControlFlow::Continue(())
    }
}

impl Bsp<'_> {
    /// Gives `test` the triangles whose bounds `path` meets, until it breaks.
    #[inline(always)]
    pub(super) fn candidates(&self, path: &Path, order: Order, test: Test) -> ControlFlow<()> {
        match order {
            Order::Any => self.any_candidates(path, test),
            Order::Stored => self.stored_candidates(path, test),
            Order::Index => self.all_candidates(test),
        }
    }

    #[inline(never)]
    fn any_candidates(&self, path: &Path, test: Test) -> ControlFlow<()> {
        with_source!(self, stored::ROUGH, source => source.screen(self, path, true, test))
    }

    #[inline(never)]
    fn stored_candidates(&self, path: &Path, test: Test) -> ControlFlow<()> {
        stored::THICK.screen(self, path, false, test)
    }

    #[inline(never)]
    fn all_candidates(&self, test: Test) -> ControlFlow<()> {
        let mut waiting = Candidates::default();
        for (face, triangle) in self.triangles() {
            waiting.set_next(face.index as u32, 0, |column| triangle.fields()[column]);
            waiting.len += 1;
            if waiting.len == ROOM {
                test(&waiting)?;
                waiting.len = 0;
            }
        }
        test(&waiting).map_continue(drop)
    }
}

impl Screen<'_> {
    #[inline(always)]
    fn offer<L: Lanes>(&mut self, group: &Group<L>, test: Test) -> ControlFlow<(), Option<f32>> {
        let ((near, _), corners) = (group.near(&self.axes, L::splat(self.latest)), group.corners());
        for lane in Bits(near.bits().into()) {
            let listed = group.indices.get(group.first + lane);
            let Some(index) = listed.filter(|&index| !self.level.ignores(index)) else { continue };
            let (waiting, index) = (&mut self.waiting, index as u32);
            waiting.set_next(
                index,
                (group.first + lane) as u32,
                inlined!(|column| corners[column].as_ref()[lane % L::WIDTH]),
            );
            let is_repeat =
                core::mem::replace(&mut self.seen[index as usize % MEMORY], index) == index;
            waiting.len += usize::from(!(is_repeat & self.skips_repeats));
            if waiting.len == ROOM {
                let Interest { latest, inset } = test(waiting)?;
                (self.latest, self.axes, waiting.len) = (latest, self.path.grown(-inset).axes, 0);
            }
        }
        ControlFlow::Continue(Some(self.latest))
    }
}
