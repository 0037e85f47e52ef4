//! Four points that span those of many triangles in one plane.

use bytemuck::Zeroable;

use super::block::PieceId;
use crate::contact::{Manifold, ManifoldPoint};
use crate::kernel::across;
use crate::math::{self, Vec3};
use crate::shape::Layout;

#[inline]
pub(super) fn axes_across(normal: Vec3) -> [Vec3; 2] {
    let [u, v] = across::<f32>(normal.wide());
    [u.into(), v.into()]
}

#[derive(Clone, Copy)]
struct Corner {
    point: ManifoldPoint,
    piece: PieceId,
    /// How far it lies along the direction for which it is kept.
    score: f32,
}

/// The contact points of one plane that lie farthest along each of eight directions in it, followed by the deepest
/// point.
#[derive(Clone, Copy)]
pub(super) struct Patch {
    pub normal: Vec3,
    origin: Vec3,
    axes: [Vec3; 2],
    corners: [Corner; 9],
}

impl Patch {
    /// An empty patch. The points to be added must lie near `origin`.
    pub(super) fn new(normal: Vec3, origin: Vec3) -> Self {
        let none = Corner {
            point: Zeroable::zeroed(),
            piece: PieceId::default(),
            score: f32::NEG_INFINITY,
        };
        Self { normal, origin, axes: axes_across(normal), corners: [none; 9] }
    }

    #[inline]
    fn flat(&self, point: &ManifoldPoint) -> [f32; 2] {
        let offset = point.position - self.origin;
        [offset.dot(self.axes[0]), offset.dot(self.axes[1])]
    }

    /// Keeps `point` for each direction in which it is the farthest, and if it is the deepest. Of points equally far
    /// out within `slack`, the deeper one stays, or else the first. So a corner of several triangles keeps one id, and
    /// the side of a block does not take the place of its top.
    pub(super) fn add(&mut self, piece: PieceId, point: &ManifoldPoint, slack: f32) {
        let ([x, y], [outer @ .., deepest]) = (self.flat(point), &mut self.corners);
        // Every triangle numbers its corners alike, so the piece's index is hashed into the id.
        let id = (point.id ^ piece.part.rotate_left(12)).wrapping_mul(0x9e37_79b1) >> 3;
        let new = |score: f32| Corner { point: ManifoldPoint { id, ..*point }, piece, score };
        for (corner, score) in outer.iter_mut().zip([x, x + y, y, y - x, -x, -x - y, -y, x - y]) {
            let is_deeper = point.distance < corner.point.distance - slack;
            if score > corner.score + slack || is_deeper && score > corner.score - slack {
                *corner = new(score);
            }
        }
        if -point.distance > deepest.score {
            *deepest = new(-point.distance);
        }
    }

    /// Reduces the patch to the deepest point and up to three that span the most area with it, as in
    /// `kernel/contact/clip.rs`. Points are at least `spacing` apart, and depths within `slack` are equal. Also returns
    /// the deepest point's piece.
    pub(super) fn manifold(&self, spacing: f32, slack: f32) -> (PieceId, Manifold) {
        let best = |least: f32, score: &dyn Fn(&Corner) -> f32| {
            let better = |best: (f32, Option<Corner>), corner: &Corner| {
                if score(corner) > best.0 { (score(corner), Some(*corner)) } else { best }
            };
            self.corners.iter().fold((least, None), better)
        };
        let between = |from: &Corner, to: &Corner| {
            let ([x, y], [to_x, to_y]) = (self.flat(&from.point), self.flat(&to.point));
            Vec3::new(to_x - x, to_y - y, 0.0)
        };
        // Where the shape lies flat the deepest point may be on a seam, and a corner of the patch is as good.
        let [.., deepest] = &self.corners;
        let spread = |corner: &Corner| {
            self.corners.iter().map(|other| between(corner, other).length()).fold(0.0, math::max)
        };
        let is_deep = |corner: &Corner| corner.point.distance <= deepest.point.distance + slack;
        let mut first = best(-1.0, &|corner| if is_deep(corner) { spread(corner) } else { -1.0 })
            .1
            .unwrap_or(*deepest);
        first.point.distance = deepest.point.distance;

        let (length, second) = best(spacing, &|corner| between(&first, corner).length());
        let area = |from: &Corner, to: &Corner, corner: &Corner| {
            between(from, to).cross(between(from, corner)).z
        };
        let third = second.and_then(|second| {
            best(spacing * length, &|corner| area(&first, &second, corner).abs()).1
        });
        let fourth = second.zip(third).and_then(|(second, third)| {
            let (a, b) =
                if area(&first, &second, &third) < 0.0 { (second, third) } else { (third, second) };
            let outside = |it: &Corner| {
                math::max(math::max(area(&first, &a, it), area(&a, &b, it)), area(&b, &first, it))
            };
            best(spacing * length, &outside).1
        });
        let others = [second, third, fourth].into_iter().flatten().map(|corner| corner.point);
        (deepest.piece, Manifold::from_points(self.normal, first.point, others))
    }
}
