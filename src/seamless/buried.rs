//! The way out of ground that is solid all the way down, as a height field is.
//!
//! A surface sends a shape to the side that more of it is on, and the ground must send it up. So a shape whose middle
//! is below the ground starts from where that would be just above, and settles from there. A pose counts as a way out
//! if it is free, its middle is above the ground, and the move to it does not lead down.

use super::block::PieceId;
use super::limits::Limits;
use super::neighborhood::{Neighborhood, Scene};
use super::planes::Solution;
use super::pose::{Pose, Zone};
use super::shrunk::largest_free_copy;
use super::way_out::WayOut;
use crate::math::Vec3;

/// The number of steps in which a shape is raised by twice its size, if it is not free just above the ground.
const RISES: usize = 8;
/// How far below a shape the ground is looked for, in sizes of the shape.
const PROBE: f32 = 64.0;

/// Whether a shape is left below the ground, and why.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Burial {
    None,
    /// The shape is wholly below some height fields, which then give it no contact.
    Whole(Overhead),
    /// The shape has no room just above the ground. Its planes are those of a shrunk copy placed there.
    HeldDown,
}

/// The height fields that a shape is below.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Overhead {
    /// All nearby fields. They are tiles of one ground, and the shape may reach from below one to another.
    All,
    /// Only the collider with this index. The shape is in a cave or far down, so any other field is a floor to it.
    Only(u32),
}

impl Overhead {
    /// Whether the shape is below `collider`, which must be a height field.
    #[inline]
    pub(crate) fn has(self, collider: u32) -> bool {
        self == Self::All || self == Self::Only(collider)
    }

    #[inline]
    pub(super) fn has_piece(self, scene: &dyn Scene, id: PieceId) -> bool {
        self.has(id.collider) && scene.is_ground(id)
    }
}

/// How the middle of a shape gets out from below the ground.
#[derive(Clone, Copy)]
pub(crate) struct WayUp {
    /// The move that takes the middle to the nearest point of the ground, and a little farther.
    pub offset: Vec3,
    pub up: Vec3,
    pub overhead: Overhead,
    /// The search is reached only through this pointer, so the linker drops it from a program without height fields.
    raise: fn(&Self, &mut Neighborhood, &mut Solution),
}

impl WayUp {
    /// The part of the shape's size by which its middle is put above the ground. A shrunk copy must fit there.
    pub(crate) const CLEARANCE: f32 = 1.0 / 16.0;

    #[inline]
    pub(crate) fn new(offset: Vec3, up: Vec3) -> Self {
        Self { offset, up, overhead: Overhead::All, raise }
    }
}

/// Frees the shape and finds its planes like `WayOut::solve_as_surface`, but sends it upward if its middle is, or would
/// end up, below a height field.
#[inline(never)]
pub(super) fn solve_on_ground(near: &mut Neighborhood, solution: &mut Solution) {
    let (scene, middle, size) = (near.scene, near.shape.middle(), near.size);
    if let Some(way) = scene.way_up(middle, size) {
        return (way.raise)(&way, near, solution);
    }
    WayOut::solve_as_surface(near, solution);
    // The middle of a lopsided shape can be above the ground while most of it is below. But one that is over a hole or
    // beyond the rim may pass under the edge.
    if let Some(way) =
        push_across(solution, middle).and_then(|push| scene.way_up(middle + push, size))
        && scene.way_up(middle - way.up * (PROBE * size), size).is_some()
    {
        (way.raise)(&WayUp { offset: Vec3::ZERO, ..way }, near, solution);
    }
}

/// Whether a move by `offset` leaves the middle of the shape in the ground, and in no cave.
#[inline(never)]
pub(super) fn is_underground(near: &Neighborhood, offset: Vec3) -> bool {
    near.scene
        .way_up(near.shape.middle() + offset, near.size)
        .is_some_and(|way| way.overhead == Overhead::All)
}

/// The move that `solution` asks for: its pose's offset, or in the true pose the shortest push out of the real planes.
/// `None` if there is no such push, or if the pose is true and `middle` is above all those planes.
#[inline]
fn push_across(solution: &Solution, middle: Vec3) -> Option<Vec3> {
    if solution.pose != Pose::TRUE {
        return Some(solution.pose.offset);
    }
    let is_across = solution.real().any(|(_, plane)| plane.height_of(middle) <= solution.lift);
    is_across.then(|| Limits::of_real(solution).shortest(solution.lift))?
}

/// Whether resolving the contacts of `solution` takes the shape's middle above the ground. In a narrow gully the pose
/// may rest on one wall alone, and that wall's push ends under the floor or in the other wall.
#[inline]
fn leads_out(near: &Neighborhood, solution: &Solution) -> bool {
    let mut limits = Limits::NONE;
    for (_, plane) in
        solution.real().filter(|(_, plane)| solution.true_distance(plane) <= near.margin)
    {
        limits.push(plane.normal, -solution.true_distance(plane));
    }
    limits.shortest(solution.lift).is_none_or(|push| !is_underground(near, push))
}

/// Finds the best pose above the ground for a shape whose middle is below it, and the planes there. If the shape is
/// wholly buried or has no room above, `solution.burial` says so.
#[inline]
fn raise(
    &WayUp { offset, up, overhead, .. }: &WayUp,
    near: &mut Neighborhood,
    solution: &mut Solution,
) {
    near.place(Pose::TRUE, near.zone_at(Vec3::ZERO));
    let (scene, step) = (near.scene, 2.0 * near.size / RISES as f32);
    if !near.each_near(|block, lane| {
        block.gaps.distance[lane] <= 0.0 && overhead.has_piece(scene, block.ids[lane])
    }) {
        WayOut::solve_as_surface(near, solution);
        solution.burial = Burial::Whole(overhead);
        return;
    }
    let starts = (0..RISES + 1).map(|rise| offset + up * (step * rise as f32));
    if !WayOut::solve_upward(near, solution, up, starts.clone()) || !leads_out(near, solution) {
        // At the bottom of a gully there is no room even for the smallest copy.
        let grown = starts.map(|start| largest_free_copy(near, start)).find(|copy| !copy.is_seed());
        let shrunk = grown.unwrap_or_else(|| largest_free_copy(near, offset));
        solution.find_shrunk(
            near,
            shrunk,
            Zone { offset: shrunk.offset, ..near.zone_at(Vec3::ZERO) },
        );
        solution.burial = Burial::HeldDown;
    }
}
