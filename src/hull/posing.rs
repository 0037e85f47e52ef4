//! What a hull needs to meet many pieces as one surface.

use super::Hull;
use super::convex::PosedCore;
use crate::lanes::dispatch;
use crate::math::Vec3;
use crate::math::tolerance::{FEATURE, SEAM};
use crate::shape::Layout;

impl Hull<'_> {
    #[inline]
    pub(crate) fn shifted(&self, by: Vec3) -> Self {
        Self { body: PosedCore { offset: self.body.offset + by.wide(), ..self.body }, ..*self }
    }

    /// This hull scaled about the point `middle`.
    #[inline]
    pub(crate) fn shrunk_to(&self, middle: Vec3, factor: f32) -> Self {
        let PosedCore { anchor, offset, scale, reach, .. } = self.body;
        let offset = offset + (middle.wide() - anchor - offset) * (1.0 - factor);
        let body = PosedCore { offset, scale: scale * factor, reach: reach * factor, ..self.body };
        Self { body, ..*self }
    }

    /// The vertex that lies farthest along `direction`.
    #[inline(never)]
    pub(crate) fn support(&self, direction: Vec3) -> Vec3 {
        let PosedCore { polytope, axes, scale, .. } = &self.body;
        let local = direction.wide::<f32>().along(axes);
        let vertex = dispatch!(self.backend, L => polytope.support::<L>(local));
        self.body.to_world(polytope.vertex(vertex), *scale).into()
    }

    /// A number for the corner or the edge on which a `point` of its surface lies; `None` within a face.
    #[inline(never)]
    pub(crate) fn corner_or_edge(&self, point: Vec3) -> Option<u32> {
        let PosedCore { polytope, scale, reach, .. } = self.body;
        let (local, slack) =
            (self.body.to_local(point.wide()), reach * FEATURE + point.max_abs() * SEAM);
        let corner =
            polytope.best_vertex::<f32>(|vertex| -(vertex * scale - local).length_squared());
        if (polytope.vertex(corner) * scale - local).length() <= 2.0 * slack {
            return Some(corner as u32);
        }
        let mut faces = (0..polytope.face_count())
            .filter(|&face| polytope.height(face, local, scale) >= -slack);
        let (first, second) = (faces.next()?, faces.next()?);
        // `second` is at least one, so this is more than any corner's number.
        Some((second << 12 | first) as u32)
    }
}
