//! Which of a world's height fields a shape is below.

use core::ops::ControlFlow;

use super::{AnyShape, WorldView};
use crate::kernel::Body;
use crate::math::Vec3;
use crate::seamless::{Overhead, WayUp};
use crate::shape::Aabb;

/// A height field within this many times a shape's size may be its floor, or a tile of the ground that it touches.
const REACH: f32 = 2.0;

impl WorldView<'_> {
    #[inline]
    pub(crate) fn may_have_ground(&self) -> bool {
        self.contents.state.has_had_ground
    }

    /// The way out for a shape whose middle is at `point` below a height field, as from
    /// [`Bsp::way_up`](crate::Bsp::way_up). It is the shortest among the fields that are `admitted` and are near the
    /// shape's bounds, `own`. Ties go to the lowest index.
    #[inline(never)]
    pub(crate) fn way_up(
        &self,
        own: &Aabb,
        (point, size): (Vec3, f32),
        admitted: &dyn Fn(usize) -> bool,
    ) -> Option<WayUp> {
        let (mut nearest, mut has_floor, reach) =
            (None::<(f32, usize, WayUp)>, false, REACH * size);
        let _ = self.each_near(&own.inflated(reach), &mut |index, _| {
            self.ask(index, |shape| {
                let AnyShape::Level(level) = shape else { return None };
                if !level.is_height_field() || !admitted(index) {
                    return None;
                }
                match level.way_up(point, size).map(|way| (way.offset.length(), index, way)) {
                    Some(new)
                        if nearest.is_none_or(|known| (new.0, index) < (known.0, known.1)) =>
                    {
                        nearest = Some(new)
                    }
                    Some(_) => {}
                    None => has_floor = has_floor || level.has_ground_below(point, reach),
                }
                None::<(_, ())>
            });
            ControlFlow::Continue(())
        });
        let (distance, index, mut way) = nearest?;
        if has_floor || distance > reach {
            way.overhead = Overhead::Only(index as u32);
        }
        Some(way)
    }
}
