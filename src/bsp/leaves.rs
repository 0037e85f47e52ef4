//! The triangles along a path, a group of lanes at a time.

use core::ops::ControlFlow;

use super::format::{Indices, Node};
use super::path::{Path, padded};
use super::traverse::Waiting;
use super::{Bsp, Face};
use crate::kernel::{RelativeTriangle, ShearedRay};
use crate::lanes::{Lanes, OCTET};
use crate::shape::{Layout, Triangle, Twin, WideAabb, WideTriangle};
use crate::tree::{AxisMotion, crossing};

/// Some triangles of one leaf.
pub(super) struct Group<'a, L: Lanes> {
    pub source: Source<'a, L>,
    /// The lanes that hold one.
    pub live: L::Mask,
    /// The position of the first lane's triangle among the `indices`.
    pub first: usize,
    pub indices: Indices<'a>,
}

/// The values that can be read from the start of an unpacked leaf. The spare column saves bounds checks.
pub(super) const LEAF_WINDOW: usize = (Triangle::FIELDS + 1) * OCTET;

pub(super) enum Source<'a, L> {
    /// Gathered from the stored level.
    Registers(WideTriangle<L>),
    /// Columns of an unpacked leaf, and the distance between them.
    Columns(&'a [f32; LEAF_WINDOW], usize),
}

impl<L: Lanes> Group<'_, L> {
    #[inline(always)]
    pub(super) fn triangles(&self) -> WideTriangle<L> {
        match self.source {
            Source::Registers(triangles) => triangles,
            Source::Columns(columns, len) => Twin::read(
                #[inline(always)]
                |column| L::load(columns, column * len),
            ),
        }
    }

    /// The triangles as a ray sees them whose view has these `axes`.
    #[inline(always)]
    pub(super) fn relative_to(
        &self,
        sheared: &ShearedRay<L>,
        axes: [usize; 3],
    ) -> RelativeTriangle<L> {
        let view = match self.source {
            // One lane can be indexed, which is cheaper than selecting.
            Source::Registers(_) if L::WIDTH == 1 => {
                let corners = self.corners();
                Twin::read(
                    #[inline(always)]
                    |column| L::from_array(corners[(column / 3 * 3 + axes[column % 3]).min(8)]),
                )
            }
            Source::Registers(triangles) => sheared.view(&triangles),
            Source::Columns(columns, len) => {
                let starts = [axes[0] * len, axes[1] * len, axes[2] * len];
                Twin::read(
                    #[inline(always)]
                    |column| L::load(&columns[starts[column % 3]..], column / 3 * 3 * len),
                )
            }
        };
        sheared.project(&self.triangles(), &view)
    }

    /// The lanes in which a box meets a triangle's bounds by the time `end`, and when.
    #[inline(always)]
    pub(super) fn near(&self, motions: &[AxisMotion; 3], end: L) -> (L::Mask, L) {
        let WideAabb { min, max } = padded(self.triangles().bounds());
        let columns = [min.x, min.y, min.z, max.x, max.y, max.z];
        let during = crossing(
            motions,
            #[inline(always)]
            |column| columns[column],
            end,
        );
        (during.enter.le(during.exit) & self.live, during.enter)
    }

    /// The triangles' columns, to pick single lanes from.
    #[inline(always)]
    pub(super) fn corners(&self) -> [L::Array; Triangle::FIELDS] {
        let mut corners = [L::Array::default(); Triangle::FIELDS];
        self.triangles().write(
            #[inline(always)]
            |column, values| corners[column] = values.to_array(),
        );
        corners
    }
}

impl Bsp<'_> {
    /// The triangle in a lane, unless it is ignored.
    #[inline(always)]
    pub(super) fn face_in<L: Lanes>(&self, group: &Group<L>, lane: usize) -> Option<Face> {
        self.face_of(group.indices.get(group.first + lane)?)
    }

    /// Visits the stored leaves that `path` meets, in the order in which it enters them.
    ///
    /// `slacks` and what `visit` returns are as for [`traverse`](Self::traverse).
    #[inline(always)]
    pub(super) fn groups_in_order<L: Lanes, W: Waiting, T>(
        &self,
        path: &Path,
        slacks: f32,
        mut visit: impl FnMut(&Group<L>) -> ControlFlow<T, Option<f32>>,
    ) -> ControlFlow<T> {
        self.traverse::<W, T>(
            path,
            &self.padded_bounds(),
            slacks,
            #[inline(always)]
            |leaf| self.groups(leaf, &mut visit),
        )
    }

    /// Visits the triangles of a stored leaf, and gives the last value that `visit` gave.
    #[inline(always)]
    pub(super) fn groups<L: Lanes, T>(
        &self,
        leaf: Node,
        visit: &mut impl FnMut(&Group<L>) -> ControlFlow<T, Option<f32>>,
    ) -> ControlFlow<T, Option<f32>> {
        let (references, indices, mut latest) = (leaf.references(), self.references, None);
        let (mut first, end) = (references.start, references.end);
        while first < end {
            let triangles = if L::WIDTH == 1 {
                let Some(index) = indices.get(first) else { break };
                let Some(triangle) = self.triangle(index) else { break };
                triangle.wide()
            } else {
                Triangle::gather::<L>(
                    #[inline(always)]
                    |lane| self.triangle(indices.get(first + lane).filter(|_| first + lane < end)?),
                )
            };
            let (source, live) = (Source::Registers(triangles), L::first(end - first));
            latest = visit(&Group { source, live, first, indices })?.or(latest);
            first += L::WIDTH;
        }
        ControlFlow::Continue(latest)
    }
}
