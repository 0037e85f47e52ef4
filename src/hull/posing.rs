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
        let PosedCore { anchor, offset, scale, reach, radius, .. } = self.body;
        let offset = offset + (middle.wide() - anchor - offset) * (1.0 - factor);
        let (scale, reach, radius) = (scale * factor, reach * factor, radius * factor);
        let body = PosedCore { offset, scale, reach, radius, ..self.body };
        Self { body, ..*self }
    }

    /// The point that lies farthest along a unit `direction`.
    #[inline(never)]
    pub(crate) fn support(&self, direction: Vec3) -> Vec3 {
        let PosedCore { polytope, axes, scale, .. } = &self.body;
        let local = direction.wide::<f32>().along(axes);
        let vertex = dispatch!(self.backend, L => polytope.support::<L>(local));
        self.body.to_world(polytope.vertex(vertex) * *scale + local * self.body.radius, 1.0).into()
    }

    /// A number for the corner or the edge of its core at a `point` of its surface; `None` within a face.
    #[inline(never)]
    pub(crate) fn corner_or_edge(&self, point: Vec3) -> Option<u32> {
        let PosedCore { polytope, scale, reach, .. } = self.body;
        let (mut local, slack) =
            (self.body.to_local(point.wide()), reach * FEATURE + point.max_abs() * SEAM);
        if self.body.radius > 0.0 {
            let (away, gap) = self.offset_to(local, [0.0, f32::INFINITY])?;
            local = local - away * gap;
        }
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
