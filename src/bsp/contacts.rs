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

/// The most triangle indices that a contact search caches. If more are near, each pass searches the level again, which
/// changes no result. Targets without SIMD have little stack, and cache fewer.
const LISTED: usize = if f32::SHORT_CIRCUIT { 128 } else { 512 };
/// The larger caches, of blocks and of triangle indices, for a search that is not nested in another.
const MANY_BLOCKS: usize = 32;
const MANY_LISTED: usize = 1024;

/// A callback for each contact, which returns true to stop the search.
pub(crate) type StopAtContact<'a> = &'a mut dyn FnMut(Face, &Manifold) -> bool;

/// Gives the callback the triangles that may be in a zone around the shape. Returns whether the callback stopped it.
type Near<'a> = &'a dyn Fn(Zone, StopAtFace) -> bool;

type WithRoom<'a> = &'a mut dyn FnMut(&mut [MaybeUninit<Block>], &mut [MaybeUninit<u32>]) -> bool;

/// The options of a contact search: its margin, and how it reports manifolds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wanted {
    pub margin: f32,
    pub report: Report,
    /// Whether the search is not nested in another, and so can afford larger caches on the stack.
    pub is_outermost: bool,
}

impl Wanted {
    /// Asks for one manifold for each triangle within `margin`. A negative or NaN `margin` counts as zero.
    #[inline]
    pub(crate) fn within(margin: f32) -> Self {
        Self { margin: crate::math::max(margin, 0.0), report: each_piece, is_outermost: false }
    }

    /// Asks for one manifold for each plane, in place of one for each triangle.
    #[inline]
    pub(crate) fn merged(self) -> Self {
        Self { report: crate::seamless::each_plane, ..self }
    }
}

struct Triangles<'a, 'm> {
    level: &'a Bsp<'a>,
    near: Near<'a>,
    /// The last zone that was listed, and its triangles' indices, if they all fit. A long list is slow to put in order,
    /// and a contact search that has no room for all the triangles asks for the same zone in each pass.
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
    /// Gives `stop` the contacts of `shape`, which must not be empty. Returns whether `stop` ended the search.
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

/// Runs `search` with stack buffers for `BLOCKS` blocks and `INDICES` indices. It is not inlined, so that only the size
/// which is chosen takes up stack.
#[inline(never)]
fn with_room<const BLOCKS: usize, const INDICES: usize>(search: WithRoom) -> bool {
    search(&mut [MaybeUninit::uninit(); BLOCKS], &mut [MaybeUninit::uninit(); INDICES])
}
