//! One manifold for each plane, over all the triangles that have its normal.
//!
//! A shape that lies on a plane is clipped against one large triangle there. If the real triangles bear all the points
//! of that manifold, it is the answer, and no seam can show in it. Otherwise the shape is over a rim. Then each
//! triangle is clipped, and of their points those are kept that lie farthest out.

use core::mem::MaybeUninit;

use bytemuck::Zeroable;

use super::block::{Block, PieceId, groups_of, is_alike, lanes_of};
use super::neighborhood::Neighborhood;
use super::patch::{Patch, axes_across};
use super::planes::{ContactPlane, PLANES, Solution};
use super::report::StopAtPiece;
use super::shapes::{Clip, ContactShape};
use crate::contact::{Manifold, ManifoldPoint};
use crate::lanes::{Lanes, Mask, OCTET, Stack, Wide3, dispatch};
use crate::math::tolerance::FEATURE;
use crate::math::{self, Vec3};
use crate::shape::{Layout, Triangle};

/// The [`Report`](super::Report) that has a manifold for each plane, with the piece of its deepest point.
pub(crate) fn each_plane(near: &mut Neighborhood, solution: &Solution, stop: StopAtPiece) -> bool {
    let (shape, size) = (near.shape, near.size);
    let mut finish = |id: PieceId, manifold: &Manifold| {
        stop(id, &solution.measured(&renamed(manifold, shape, solution)))
    };
    let mut memory = [MaybeUninit::uninit(); PLANES];
    let mut patches = Stack::<Patch>::new(&mut memory);
    let Some(borne) = whole_planes(near, solution, &mut patches, &mut finish) else { return true };
    let is_enough = solution.each_manifold(near, borne, &mut |id, manifold| {
        let Some(patch) = patch_for(&mut patches, manifold) else { return finish(id, manifold) };
        manifold.points().iter().for_each(|point| patch.add(id, point, solution.lift));
        false
    });
    is_enough
        || patches.items().iter().any(|patch| {
            let (id, manifold) = patch.manifold(size * FEATURE, solution.lift / 4.0);
            !repeats(solution, borne, &manifold) && finish(id, &manifold)
        })
}

/// Whether `manifold` adds nothing to one already reported for a plane in the set `borne`. A round shape a hair beside
/// a seam is as near to the edge as to the face. The edge then gives a second plane, which leans just too much to hide
/// the first.
fn repeats(solution: &Solution, borne: u32, manifold: &Manifold) -> bool {
    solution.real().any(|(index, plane)| {
        borne >> (index % PLANES) & 1 == 1
            && is_alike(plane.normal, manifold.normal)
            && manifold.distance() >= plane.distance - solution.lift
    })
}

/// Finds the patch with the normal of `manifold`, or makes one if there is room. The caller must add a point to a new
/// one.
fn patch_for<'p>(patches: &'p mut Stack<Patch>, manifold: &Manifold) -> Option<&'p mut Patch> {
    let (len, known) = (
        patches.len(),
        patches.items().iter().position(|patch| is_alike(patch.normal, manifold.normal)),
    );
    if known.is_none() && len < PLANES {
        patches.push_if(true, Patch::new(manifold.normal, manifold.deepest().point_a));
    }
    patches.items().get_mut(known.unwrap_or(len))
}

/// Clips the shape against each real plane of a triangle's face, and offers `stop` each manifold whose points all lie
/// on real triangles. Returns a bit for each such *borne* plane, or `None` if `stop` returned true. For any other
/// plane, the points that do lie on triangles go to its patch, since a triangle's own four may miss a corner.
fn whole_planes(
    near: &mut Neighborhood,
    solution: &Solution,
    patches: &mut Stack<Patch>,
    stop: StopAtPiece,
) -> Option<u32> {
    let (center, mut block, mut planes) =
        (near.shape.bounds().center() + solution.pose.offset, Block::zeroed(), [0; OCTET]);
    for (index, plane) in solution.real().filter(|(_, plane)| plane.is_on_triangle()).take(OCTET) {
        let (foot, lane) =
            (center - plane.normal * plane.height_of(center), block.len as usize % OCTET);
        let [u, v] = axes_across(plane.normal);
        let (u, v) = (u * (4.0 * near.size + solution.lift), v * (4.0 * near.size + solution.lift));
        block.push(
            plane.id,
            Some(&Triangle::new(foot + u, foot - u * 0.5 + v, foot - u * 0.5 - v)),
            0.0,
        );
        block.gaps.point.set(lane, plane.point);
        block.gaps.normal.set(lane, plane.normal);
        // The large triangle's corners are rounded as those of the real ones are.
        (block.gaps.distance[lane], block.gaps.grain[lane]) =
            (plane.distance, math::max(plane.grain, plane.seam / 4.0));
        planes[lane] = index;
    }
    if block.len == 0 {
        return Some(0);
    }
    let (margin, mut found, mut borne) =
        (near.margin + solution.pose.travel(near.size), [None; OCTET], 0);
    let clip = Clip { block: &block, gaps: &block.gaps, wanted: block.all(), margin };
    near.shape.clip(&solution.pose, &clip, near.backend, &mut found);
    for lane in lanes_of(block.all()) {
        let (index, Some(plane)) = (planes[lane], solution.planes().get(planes[lane])) else {
            continue;
        };
        let limit = near.margin + 2.0 * plane.seam;
        let Some(manifold) = found[lane].and_then(|whole| solution.within(&whole, limit)) else {
            continue;
        };
        let (points, under) =
            (manifold.points(), bearers(near, solution, (index, plane), manifold.points()));
        if let [Some(deepest), ..] = under
            && under.iter().flatten().count() == points.len()
        {
            if !repeats(solution, borne, &manifold) && stop(deepest, &manifold) {
                return None;
            }
            borne |= 1 << (index % PLANES);
            continue;
        }
        for (point, piece) in
            points.iter().zip(under).filter_map(|(point, piece)| Some((point, piece?)))
        {
            if let Some(patch) = patch_for(patches, &manifold) {
                patch.add(piece, point, solution.lift);
            }
        }
    }
    Some(borne)
}

/// The triangle that each of the `points` lies on, among those that the plane with this index hides.
fn bearers(
    near: &mut Neighborhood,
    solution: &Solution,
    (index, plane): (usize, &ContactPlane),
    points: &[ManifoldPoint],
) -> [Option<PieceId>; 4] {
    let (backend, mut left, mut found) =
        (near.backend, (1_u32 << points.len().min(4)) - 1, [None; 4]);
    solution.each_block(near, &mut |block| {
        let hidden = block.hidden_by(index) & !block.solids;
        dispatch!(backend, L => for first in groups_of::<L>(hidden) {
            let (triangles, front) = (block.triangles::<L>(first), block.front.load::<L>(first));
            let seam = L::load(&block.seam, first) + L::splat(plane.seam + solution.slack);
            for (slot, point) in lanes_of(left).filter_map(|slot| Some((slot, points.get(slot)?))) {
                let around = triangles.relative_to(point.position.wide());
                let (bounds, [a, b, c]) = (around.bounds(), [around.a, around.b, around.c]);
                let areas = front.along(&[a.cross(b), b.cross(c), c.cross(a)]);
                let lengths = Wide3::new((b - a).max_abs(), (c - b).max_abs(), (a - c).max_abs());
                // The bounds test rejects a point that is on the line of a sliver, but beyond its tip.
                let is_on = front.dot(a).abs().le(seam)
                    & (lengths * -seam).le(areas)
                    & bounds.min.max(-bounds.max).le(Wide3::all(seam));
                if let Some(lane) = lanes_of(is_on.bits() << first & hidden).next() {
                    left &= !(1 << slot);
                    found[slot % 4] = Some(block.ids[lane]);
                }
            }
        });
        left == 0
    });
    found
}

/// Gives the points of `manifold` the ids of the shape's own corners and edges, which do not change across a seam. A
/// point within a face of the shape is a corner of the surface, and takes its id from the one that it has.
fn renamed(manifold: &Manifold, shape: &dyn ContactShape, solution: &Solution) -> Manifold {
    let (normal, points, mut features) = (manifold.normal, manifold.points(), [None; 4]);
    for (feature, point) in features.iter_mut().zip(points) {
        *feature = shape.feature(&solution.pose, point.position + normal * point.distance);
    }
    // Points on one edge are told apart by their order along a direction that is unlikely to be perpendicular to it.
    let place = |slot: usize| {
        points.get(slot).map(|point| (point.position.dot(Vec3::new(0.31, 0.83, 0.47)), slot))
    };
    let name =
        |slot: usize| features[slot % 4].or(points.get(slot).map(|point| point.id | 1 << 29));
    manifold.with_ids(|slot| {
        let before = (0..points.len())
            .filter(|&other| name(other) == name(slot) && place(other) < place(slot));
        name(slot).unwrap_or(0) << 2 | before.count() as u32
    })
}
