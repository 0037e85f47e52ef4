//! The triangles around a shape, as the pieces of one surface.

use core::cell::RefCell;
use core::mem::MaybeUninit;

use super::overlap::StopAtFace;
use super::{Bsp, Face};
use crate::contact::Manifold;
use crate::fixed::broken;
use crate::lanes::{Lanes, Stack};
use crate::math::Vec3;
use crate::seamless::{
    AddPiece, BLOCKS, Block, ContactShape, PieceId, Report, Scene, Search, WayUp, Zone, each_piece,
};
use crate::shape::{Ray, Triangle};

/// The triangles whose indices are kept. With more, each pass searches the level again, which changes no result.
/// Without SIMD the stack is short.
const LISTED: usize = if f32::SHORT_CIRCUIT { 128 } else { 512 };
/// The blocks and the indices that are kept by a search which has the stack to itself.
const MANY_BLOCKS: usize = 32;
const MANY_LISTED: usize = 1024;

/// Takes each contact in turn, and tells whether that was enough.
pub(crate) type StopAtContact<'a> = &'a mut dyn FnMut(Face, &Manifold) -> bool;

/// Offers the triangles that may be in a zone around a shape, and tells whether one was taken.
type Near<'a> = &'a dyn Fn(Zone, StopAtFace) -> bool;

type WithRoom<'a> = &'a mut dyn FnMut(&mut [MaybeUninit<Block>], &mut [MaybeUninit<u32>]) -> bool;

/// Which manifolds a search is for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wanted {
    pub margin: f32,
    pub report: Report,
    /// Whether no other search lies under it on the stack.
    pub is_outermost: bool,
}

impl Wanted {
    /// One for each triangle. A negative or NaN `margin` counts as zero.
    #[inline]
    pub(crate) fn within(margin: f32) -> Self {
        Self { margin: crate::math::max(margin, 0.0), report: each_piece, is_outermost: false }
    }

    /// One for each plane.
    #[inline]
    pub(crate) fn merged(self) -> Self {
        Self { report: crate::seamless::each_plane, ..self }
    }
}

struct Triangles<'a, 'm> {
    level: &'a Bsp<'a>,
    near: Near<'a>,
    /// The indices of the triangles in the last zone, if they fit. A long answer is slow to put in order, and a
    /// neighbourhood that cannot keep it asks again for each pass.
    last: RefCell<(Option<Zone>, Stack<'m, u32>)>,
}

impl Scene for Triangles<'_, '_> {
    fn list(&self, zone: Zone, skipped: usize, add: AddPiece) -> bool {
        let mut add = |index: u32| {
            let id = PieceId { collider: 0, part: index };
            self.level
                .triangle(index as usize)
                .is_some_and(|triangle| add(id, Some(&triangle), 0.0))
        };
        let Ok(mut last) = self.last.try_borrow_mut() else { return broken() };
        let (known, indices) = &mut *last;
        if *known == Some(zone) {
            return indices.items().iter().skip(skipped).any(|&index| add(index));
        }
        indices.truncate(0);
        let (room, mut count) = (indices.capacity(), 0_usize);
        let is_enough = (self.near)(zone, &mut |face| {
            count += 1;
            indices.push_if(count <= room, face.index as u32);
            count > skipped && add(face.index as u32)
        });
        *known = (!is_enough && count <= room).then_some(zone);
        is_enough
    }

    fn is_blocked(&self, segment: &Ray, blocks: &dyn Fn(&Triangle) -> bool) -> bool {
        let first = Bsp { ignores_backs: false, ..*self.level }.cast(segment);
        first
            .and_then(|(face, _)| self.level.triangle(face.index))
            .is_some_and(|triangle| blocks(&triangle))
    }

    fn has_ground(&self) -> bool {
        self.level.is_height_field()
    }

    fn is_ground(&self, _: PieceId) -> bool {
        self.has_ground()
    }

    fn way_up(&self, point: Vec3, size: f32) -> Option<WayUp> {
        self.level.way_up(point, size)
    }
}

impl Bsp<'_> {
    /// Offers `stop` the contacts of a `shape` that is not empty, and tells whether that took one.
    #[inline(never)]
    pub(super) fn find_contacts(
        &self,
        shape: &dyn ContactShape,
        near: Near,
        wanted: Wanted,
        stop: StopAtContact,
    ) -> bool {
        let search = &mut |blocks: &mut [MaybeUninit<Block>], indices: &mut [MaybeUninit<u32>]| {
            let scene =
                &Triangles { level: self, near, last: RefCell::new((None, Stack::new(indices))) };
            let search = Search { scene, shape, margin: wanted.margin, backend: self.backend };
            search.run(blocks, wanted.report, &mut |id, manifold| {
                self.face_of(id.part as usize).is_some_and(|face| stop(face, manifold))
            })
        };
        if wanted.is_outermost && !f32::SHORT_CIRCUIT {
            with_room::<MANY_BLOCKS, MANY_LISTED>(search)
        } else {
            with_room::<BLOCKS, LISTED>(search)
        }
    }
}

/// Lends a `search` room for so many blocks and indices. It is out of line, so that only that room takes up stack.
#[inline(never)]
fn with_room<const BLOCKS: usize, const INDICES: usize>(search: WithRoom) -> bool {
    search(&mut [MaybeUninit::uninit(); BLOCKS], &mut [MaybeUninit::uninit(); INDICES])
}
