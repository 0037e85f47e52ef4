//! Where a level's triangles come from, a group of lanes at a time.
//!
//! A [`TriangleSource`] only finds the triangles that may be near something. Each search is written once over that, as
//! a trait which every source has. The stored tree and the unpacked one are named directly, and any other source is a
//! [`Surface`](super::Surface), which a level reaches through a pointer. So a program links only the sources that it
//! has.

use core::ops::ControlFlow;

use super::format::Indices;
use super::path::{Path, padded};
use super::{Bsp, Face};
use crate::kernel::{RelativeTriangle, ShearedRay};
use crate::lanes::{Lanes, OCTET, inlined};
use crate::math::Vec3;
use crate::shape::{Aabb, Layout, Triangle, Twin, WideAabb, WideTriangle};
use crate::tree::{AxisMotion, crossing};

/// A callback for each group of triangles. It may break, or return a time or a distance beyond which the
/// walk need not search.
pub(super) trait VisitGroup<L: Lanes, T>:
    FnMut(&Group<L>) -> ControlFlow<T, Option<f32>>
{
}

impl<L: Lanes, T, F: FnMut(&Group<L>) -> ControlFlow<T, Option<f32>>> VisitGroup<L, T> for F {}

/// A way to walk the triangles of a level.
///
/// A walk must reach every triangle whose [`padded`] bounds it asks for, and may reach others. Their order is the same
/// for every `L`.
pub(super) trait TriangleSource {
    /// Whether searches compile specialised copies of their loops for this source, which are faster and cost flash.
    const IS_SPECIALISED: bool = true;

    /// Prefetches the memory that a walk from `start` will read first, so that it arrives while the search is set up.
    #[inline(always)]
    fn fetch(&self, _start: Vec3) {}

    /// Visits the triangles that the `axes` of `path` meet by its `end`, roughly from near to far.
    fn along<L: Lanes, T>(
        &self,
        level: &Bsp,
        path: &Path,
        visit: impl VisitGroup<L, T>,
    ) -> ControlFlow<T>;

    /// Visits the triangles of [`along`](Self::along) in any order, for a search that no hit cuts short.
    #[inline(always)]
    fn all_along<L: Lanes, T>(
        &self,
        level: &Bsp,
        path: &Path,
        visit: impl VisitGroup<L, T>,
    ) -> ControlFlow<T> {
        self.along(level, path, visit)
    }

    /// Visits the triangles that are within `limit` of `own`, roughly from near to far.
    fn around<L: Lanes>(&self, level: &Bsp, own: &Aabb, limit: f32, visit: impl VisitGroup<L, ()>);

    /// Whether this visit to the triangle in `lane` is the one that counts. A walk along `path` may visit a triangle
    /// several times, and just one of those counts.
    #[inline(always)]
    fn counts<L: Lanes>(
        &self,
        _level: &Bsp,
        _path: &Path,
        _group: &Group<L>,
        _lane: usize,
    ) -> bool {
        true
    }
}

/// Evaluates `$work` with `$source` as the fastest source that a level has. The last resort is the `$stored` tree.
macro_rules! with_source {
    ($level:expr, $stored:expr, $source:ident => $work:expr) => {
        if $level.unpacked.is_used() {
            let $source = &$crate::bsp::unpack::UnpackedTree;
            $work
        } else if let Some($source) = $level.surface() {
            $work
        } else {
            let $source = &$stored;
            $work
        }
    };
}

pub(super) use with_source;

/// A register of triangles from one leaf.
pub(super) struct Group<'a, L: Lanes> {
    pub corners: Corners<'a, L>,
    /// The lanes that hold a triangle.
    pub live: L::Mask,
    /// The position of the first lane's triangle among the `indices`.
    pub first: usize,
    pub indices: Indices<'a>,
}

/// The number of floats that can be read from the start of an unpacked leaf. The spare column saves bounds checks.
pub(super) const LEAF_WINDOW: usize = (Triangle::FIELDS + 1) * OCTET;

pub(super) enum Corners<'a, L> {
    /// Triangles already in registers: gathered from the stored level, or made from a height field's samples.
    Registers(WideTriangle<L>),
    /// Columns of an unpacked leaf, and the distance between them.
    Columns(&'a [f32; LEAF_WINDOW], usize),
}

impl<L: Lanes> Group<'_, L> {
    #[inline(always)]
    pub(super) fn triangles(&self) -> WideTriangle<L> {
        match self.corners {
            Corners::Registers(triangles) => triangles,
            Corners::Columns(columns, len) => {
                Twin::read(inlined!(|column| L::load(columns, column * len)))
            }
        }
    }

    /// The triangles in the sheared frame of a ray. `axes` is that frame's order of the coordinate axes.
    #[inline(always)]
    pub(super) fn relative_to(
        &self,
        sheared: &ShearedRay<L>,
        axes: [usize; 3],
    ) -> RelativeTriangle<L> {
        let view = match self.corners {
            // With one lane, the axes can be permuted by indexing, which is cheaper than selecting.
            Corners::Registers(_) if L::WIDTH == 1 => {
                let corners = self.corners();
                Twin::read(inlined!(|column| L::from_array(
                    corners[(column / 3 * 3 + axes[column % 3]).min(8)]
                )))
            }
            Corners::Registers(triangles) => sheared.view(&triangles),
            Corners::Columns(columns, len) => {
                let starts = [axes[0] * len, axes[1] * len, axes[2] * len];
                Twin::read(inlined!(|column| L::load(
                    &columns[starts[column % 3]..],
                    column / 3 * 3 * len
                )))
            }
        };
        sheared.project(&self.triangles(), &view)
    }

    /// The lanes in which a box meets a triangle's bounds by the time `end`, and when.
    #[inline(always)]
    pub(super) fn near(&self, motions: &[AxisMotion; 3], end: L) -> (L::Mask, L) {
        let WideAabb { min, max } = padded(self.triangles().bounds());
        let columns = [min.x, min.y, min.z, max.x, max.y, max.z];
        let during = crossing(motions, inlined!(|column| columns[column]), end);
        (during.enter.le(during.exit) & self.live, during.enter)
    }

    /// The triangles' columns, to pick single lanes from.
    #[inline(always)]
    pub(super) fn corners(&self) -> [L::Array; Triangle::FIELDS] {
        let mut corners = [L::Array::default(); Triangle::FIELDS];
        self.triangles().write(inlined!(|column, values| corners[column] = values.to_array()));
        corners
    }
}

impl Bsp<'_> {
    /// The triangle in a lane, unless it is ignored.
    #[inline(always)]
    pub(super) fn face_in<L: Lanes>(&self, group: &Group<L>, lane: usize) -> Option<Face> {
        self.face_of(group.indices.get(group.first + lane)?)
    }
}
