//! A shape's contacts with many pieces, as with one surface. A piece is a triangle or a convex solid.
//!
//! A piece alone may push a shape off one of its edges, although the surface goes on there. Such a normal is a *ghost*.
//! Engines detect ghosts by storing the angle at each edge, which fails at T-junctions and overlaps. Penetration depths
//! cannot detect them either, since the depth in one piece says nothing about a neighbour. But a distance can: the
//! plane between a free shape and a piece really has all of each on one side. So the shape is freed first.
//!
//! 1. `way_out` finds the shortest move that frees the shape. Most shapes need no search for that. One that is
//!    `buried` in a height field must get out on top.
//! 2. `planes` takes the pieces from near to far at that pose. A piece that stays below a nearer piece's plane takes
//!    that plane.
//! 3. `report` clips each piece along its normal there, and measures the points from where the shape really is. So no
//!    contact is deeper than that move is long.
//!
//! Each step is a bounded number of passes over the pieces, however many there are.

mod best_planes;
mod block;
mod buried;
mod crossing;
mod expand;
mod headings;
mod landing;
mod limits;
mod merge;
mod neighborhood;
mod patch;
mod planes;
mod pose;
mod report;
mod shapes;
mod shrunk;
mod stay;
mod way_out;

use core::mem::MaybeUninit;

pub(crate) use block::{Block, PieceId, is_alike};
pub(crate) use buried::{Burial, Overhead, WayUp};
pub(crate) use landing::{Landing, Surrounding};
pub(crate) use merge::each_plane;
use neighborhood::Neighborhood;
pub(crate) use neighborhood::{AddPiece, Scene};
pub(crate) use planes::{SLIGHT_TURN, Solution};
pub(crate) use pose::{Pose, Zone};
pub(crate) use report::{Report, StopAtPiece, each_piece};
pub(crate) use shapes::{ContactShape, Posable};

use crate::lanes::{Backend, Lanes};

/// How many blocks of pieces a search caches on the stack, unless its caller gives more memory. Targets without SIMD
/// keep fewer, as their stacks are small.
pub(crate) const BLOCKS: usize = if f32::SHORT_CIRCUIT { 3 } else { 12 };

/// A search for the contacts of a shape with the pieces of a scene.
#[derive(Clone, Copy)]
pub(crate) struct Search<'a> {
    pub scene: &'a dyn Scene,
    pub shape: &'a dyn ContactShape,
    pub margin: f32,
    pub backend: Backend,
}

impl Search<'_> {
    /// Calls `stop` with each contact of the shape with one level, until it returns true. Tells whether it did. More
    /// `memory` only saves time.
    #[inline(never)]
    pub(crate) fn run(
        &self,
        memory: &mut [MaybeUninit<Block>],
        report: Report,
        stop: StopAtPiece,
    ) -> bool {
        let mut near = Neighborhood::new(self, memory);
        if near.is_empty() {
            return false;
        }
        let mut solution = Solution::NONE;
        way_out::solve(&mut near, &mut solution);
        !matches!(solution.burial, Burial::Whole(_)) && report(&mut near, &solution, stop)
    }

    /// The first half of [`run`](Self::run): frees the shape and finds its contact planes. The `solution` can then be
    /// used to report the contacts of any subset of the scene's pieces.
    #[inline(never)]
    pub(crate) fn solve(&self, solution: &mut Solution) {
        let mut memory = [MaybeUninit::uninit(); BLOCKS];
        way_out::solve(&mut Neighborhood::new(self, &mut memory), solution);
    }

    /// The second half of [`run`](Self::run): offers `stop` the manifolds of this scene's pieces. `solution` comes from
    /// `solve` on a scene that includes them all. A height field that wholly buries the shape gives no contact.
    #[inline(never)]
    pub(crate) fn report(&self, solution: &Solution, report: Report, stop: StopAtPiece) -> bool {
        let mut memory = [MaybeUninit::uninit(); BLOCKS];
        let mut near = Neighborhood::new(self, &mut memory);
        near.place_in(solution.pose, solution.zone);
        let is_muted = |id: PieceId| match solution.burial {
            Burial::Whole(overhead) => overhead.has_piece(self.scene, id),
            Burial::None | Burial::HeldDown => false,
        };
        report(&mut near, solution, &mut |id, manifold| !is_muted(id) && stop(id, manifold))
    }
}
