//! The triangles along a path, a group of lanes at a time.

use core::ops::ControlFlow;

use super::format::Indices;
use super::traverse::Path;
use super::{Bsp, Face};
use crate::lanes::Lanes;
use crate::shape::{Layout, Triangle, WideTriangle};

/// Some triangles of one leaf.
pub(super) struct Group<'a, L: Lanes> {
    pub triangles: WideTriangle<L>,
    /// The lanes that hold one.
    pub live: L::Mask,
    /// The position of the first lane's triangle among the `indices`.
    pub first: usize,
    pub indices: Indices<'a>,
}

impl Bsp<'_> {
    /// The triangle in a lane, unless it is ignored.
    #[inline(always)]
    pub(super) fn face_in<L: Lanes>(&self, group: &Group<L>, lane: usize) -> Option<Face> {
        self.face_of(group.indices.get(group.first + lane)?)
    }

    /// Visits the stored leaves that `path` meets, in the order in which it enters them.
    ///
    /// `visit` returns the time after which nothing is of interest any more.
    #[inline(always)]
    pub(super) fn groups_in_order<L: Lanes, T>(
        &self,
        path: &Path,
        mut visit: impl FnMut(&Group<L>) -> ControlFlow<T, f32>,
    ) -> ControlFlow<T> {
        self.traverse(
            path,
            #[inline(always)]
            |leaf| {
                let (mut first, end, mut latest) =
                    (leaf.references().start, leaf.references().end, f32::MAX);
                while first < end {
                    let triangles = Triangle::gather::<L>(
                        #[inline(always)]
                        |lane| {
                            self.triangle(
                                self.references.get(first + lane).filter(|_| first + lane < end)?,
                            )
                        },
                    );
                    let (live, indices) = (L::first(end - first), self.references);
                    latest = visit(&Group { triangles, live, first, indices })?;
                    first += L::WIDTH;
                }
                ControlFlow::Continue(latest)
            },
        )
    }

    /// The same in any order, and so through the unpacked copy if there is one.
    #[inline(always)]
    pub(super) fn groups<L: Lanes, T>(
        &self,
        path: &Path,
        visit: impl FnMut(&Group<L>) -> ControlFlow<T, f32>,
    ) -> ControlFlow<T> {
        if !L::SHORT_CIRCUIT && self.unpacked.exists() {
            self.unpacked.traverse(path, visit)
        } else {
            self.groups_in_order(path, visit)
        }
    }
}
