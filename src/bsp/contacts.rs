//! The triangles around a shape, as the pieces of one surface.

use super::overlap::StopAtFace;
use super::{Bsp, Face};
use crate::contact::Manifold;
use crate::seamless::{AddPiece, ContactShape, PieceId, Report, Scene, Search, each_piece};

/// Takes each contact in turn, and tells whether that was enough.
pub(crate) type StopAtContact<'a> = &'a mut dyn FnMut(Face, &Manifold) -> bool;

/// Offers the triangles that may be within a distance of a shape, and tells whether one was taken.
type Near<'a> = &'a dyn Fn(f32, StopAtFace) -> bool;

/// Which manifolds a search is for.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wanted {
    pub margin: f32,
    pub report: Report,
}

impl Wanted {
    /// One for each triangle. A negative or NaN `margin` counts as zero.
    #[inline]
    pub(crate) fn within(margin: f32) -> Self {
        Self { margin: crate::math::max(margin, 0.0), report: each_piece }
    }

    /// One for each plane.
    #[inline]
    pub(crate) fn merged(self) -> Self {
        Self { report: crate::seamless::each_plane, ..self }
    }
}

struct Triangles<'a> {
    level: &'a Bsp<'a>,
    near: Near<'a>,
}

impl Scene for Triangles<'_> {
    fn list(&self, reach: f32, add: AddPiece) -> bool {
        (self.near)(reach, &mut |face| {
            let id = PieceId { collider: 0, triangle: face.index as u32 };
            self.level.triangle(face.index).is_some_and(|triangle| add(id, Some(&triangle), 0.0))
        })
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
        let search = Search {
            scene: &Triangles { level: self, near },
            shape,
            margin: wanted.margin,
            backend: self.backend,
        };
        search.run(wanted.report, &mut |id, manifold| {
            self.face_of(id.triangle as usize).is_some_and(|face| stop(face, manifold))
        })
    }
}
