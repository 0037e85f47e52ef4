//! Points of any type behind one interface, so that each algorithm is compiled once.

use super::check_finite;
use crate::error::Error;
use crate::math::{DVec3, Vec3};

/// The number of points that are converted for each dynamic call.
const BLOCK: usize = 32;

pub(super) trait Blocks {
    fn for_each_block(&self, visit: &mut dyn FnMut(&[Vec3]));
}

impl<P: Copy + Into<Vec3>> Blocks for &[P] {
    fn for_each_block(&self, visit: &mut dyn FnMut(&[Vec3])) {
        let mut block = [Vec3::ZERO; BLOCK];
        for points in self.chunks(BLOCK) {
            block.iter_mut().zip(points).for_each(|(slot, &point)| *slot = point.into());
            visit(&block[..points.len()]);
        }
    }
}

/// The points to be fitted, with their type erased. There is at least one, and all are finite.
#[derive(Clone, Copy)]
pub(super) struct Cloud<'a> {
    points: &'a dyn Blocks,
    pub len: usize,
    /// One of the points. Sums are taken relative to it, to stay precise far from the origin.
    pub anchor: DVec3,
}

impl<'a> Cloud<'a> {
    /// A cloud of `len` finite points, of which `anchor` is one.
    pub(super) fn new(points: &'a dyn Blocks, len: usize, anchor: Vec3) -> Self {
        Self { points, len, anchor: anchor.into() }
    }

    /// Checks the points, and fits a volume if there are any. The default volume is the empty one.
    pub(super) fn fit<V: Default>(
        points: &[impl Copy + Into<Vec3>],
        method: impl FnOnce(Cloud<'_>) -> V,
    ) -> Result<V, Error> {
        check_finite(points)?;
        let Some(&first) = points.first() else { return Ok(V::default()) };
        Ok(method(Cloud::new(&points, points.len(), first.into())))
    }

    /// Folds the points in order.
    #[inline]
    pub(super) fn fold<T: Copy>(self, mut state: T, step: impl Fn(T, DVec3) -> T) -> T {
        self.points.for_each_block(&mut |block| {
            state = block.iter().fold(state, |state, &point| step(state, point.into()));
        });
        state
    }

    #[inline]
    pub(super) fn for_each(self, mut visit: impl FnMut(DVec3)) {
        self.points
            .for_each_block(&mut |block| block.iter().for_each(|&point| visit(point.into())));
    }

    pub(super) fn centroid(self) -> DVec3 {
        let sum = self.fold(DVec3::default(), |sum, point| sum + (point - self.anchor));
        self.anchor + sum * (1.0 / self.len as f64)
    }

    /// The first of the points farthest from `center`.
    pub(super) fn farthest_from(self, center: DVec3) -> DVec3 {
        let (mut farthest, mut reach) = (self.anchor, 0.0);
        self.for_each(|point| {
            let squared = (point - center).length_squared();
            if squared > reach {
                (farthest, reach) = (point, squared);
            }
        });
        farthest
    }

    /// The lowest and the highest point along each direction, relative to the anchor.
    pub(super) fn extremes<const N: usize>(self, directions: &[DVec3; N]) -> [[DVec3; 2]; N] {
        let mut extremes = [[DVec3::default(); 2]; N];
        let (mut low, mut high) = ([0.0; N], [0.0; N]);
        self.for_each(|point| {
            let point = point - self.anchor;
            for i in 0..N {
                let height = point.dot(directions[i]);
                if height < low[i] {
                    (low[i], extremes[i][0]) = (height, point);
                } else if height > high[i] {
                    (high[i], extremes[i][1]) = (height, point);
                }
            }
        });
        extremes
    }
}
