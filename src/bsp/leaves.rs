//! A leaf's triangles in lanes: gathered through their indices, or loaded from an unpacked copy.

use core::ops::ControlFlow;

use super::Bsp;
use super::format::Node;
use crate::lanes::Lanes;
use crate::shape::{Layout, Triangle, Twin, WideTriangle};

impl Bsp<'_> {
    #[inline(always)]
    pub(super) fn referenced(&self, reference: usize) -> Option<Triangle> {
        self.triangle(self.references.get(reference)?)
    }

    /// Visits a leaf a group at a time: its first reference, its triangles, and the lanes in use.
    #[inline(always)]
    pub(super) fn groups<L: Lanes, T>(
        &self,
        leaf: Node,
        mut visit: impl FnMut(usize, &WideTriangle<L>, L::Mask) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let (start, len) = (leaf.value as usize, leaf.link as usize);
        let mut row = 0;
        while row < len {
            let columns = self
                .unpacked
                .columns
                .get(start * Triangle::FIELDS + row..)
                .filter(|_| !L::SHORT_CIRCUIT);
            let triangles = match columns.and_then(|rest| rest.get(..8 * len + L::WIDTH)) {
                Some(columns) => Twin::read(
                    #[inline(always)]
                    |column| L::load(columns, column * len),
                ),
                None => Triangle::gather::<L>(
                    #[inline(always)]
                    |lane| {
                        if row + lane < len { self.referenced(start + row + lane) } else { None }
                    },
                ),
            };
            visit(start + row, &triangles, L::first(len - row))?;
            row += L::WIDTH;
        }
        ControlFlow::Continue(())
    }
}
