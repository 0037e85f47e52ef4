//! A step in a world, where the ground may have moved.
//!
//! The walker keeps no state, so the game hands it a foothold: what it stood on, and where that was. It is first
//! carried as the ground under its feet has gone since, sliding along all but that collider and its group. Then it
//! takes an ordinary step, which pushes it out of whatever has moved into it.

use super::glide::{NEVER, NO_TREADS};
use super::surroundings::Surroundings;
use super::walker::{Place, Walker};
use super::{Foothold, Moved, Walk, step};
use crate::bsp::Face;
use crate::kernel::{Motion, Mover};
use crate::math::{Affine, Vec3};
use crate::precompiled::precompiled;
use crate::shape::{Aabb, Capsule, Sphere};
use crate::world::{Handle, WorldView};

/// A collider that a walker rests on, ran into or was pushed by.
///
/// ```
/// # use widehit::{Aabb, Layers, Sphere, VecWorld, Walk};
/// # let mut world = VecWorld::new();
/// let floor = world.insert(Aabb::new([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]), Layers::ALL, 0)?;
/// let body = Sphere::new([0.0, 0.6, 0.0], 0.5);
/// let ground = world.view().walk(&body, [0.0, -0.2, 0.0], &Walk::Y_UP, None).moved.ground.unwrap();
/// assert_eq!((ground.collider, ground.face), (floor, None)); // Only a level has faces.
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct WorldContact {
    /// The collider.
    pub collider: Handle,
    /// Its triangle, if it is a level.
    pub face: Option<Face>,
    /// The index of its part, if it is a compound.
    pub part: Option<usize>,
    /// The unit normal, toward the mover.
    pub normal: Vec3,
    /// A point of the collider that the mover touched.
    pub point: Vec3,
}

/// The result of a step in a world; see [`WorldView::walk`].
///
/// ```
/// # use widehit::{Aabb, Layers, Sphere, Vec3, VecWorld, Walk};
/// # let mut world = VecWorld::new();
/// let floor = world.insert(Aabb::new([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]), Layers::ALL, 0)?;
/// let body = Sphere::new([0.0, 0.6, 0.0], 0.5);
/// let first = world.view().walk(&body, [0.0, -0.2, 0.0], &Walk::Y_UP, None);
///
/// // The floor moves by one along x, and takes the body along.
/// world.set(floor, Aabb::new([-8.0, -1.0, -9.0], [10.0, 0.0, 9.0]))?;
/// let body = Sphere::new(body.center + first.moved.offset, 0.5);
/// let second = world.view().walk(&body, [0.0, -0.2, 0.0], &Walk::Y_UP, first.foothold);
/// assert!(second.carried.abs_diff_eq(&Vec3::X, 1e-3));
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Step {
    /// The same report as in a level. Its offset includes what was `carried`.
    pub moved: Moved<WorldContact>,
    /// Pass this to the next step, to ride on the ground.
    pub foothold: Option<Foothold>,
    /// How far the ground took it along. To keep that speed in a jump, add this over the frame's time to the velocity.
    pub carried: Vec3,
    /// What it started deepest in: a door that has closed on it, say. If it is also [`stuck`](Moved::stuck), it is
    /// crushed, and this is one of those that hold it.
    pub pusher: Option<WorldContact>,
    /// How the ground has turned, or else the identity. Use it on the direction that the character faces.
    pub turn: Affine,
}

impl Default for Step {
    /// A step that went nowhere, and met nothing.
    fn default() -> Self {
        Self {
            moved: Moved::NOT,
            foothold: None,
            carried: Vec3::ZERO,
            pusher: None,
            turn: Affine::IDENTITY,
        }
    }
}

impl WorldView<'_> {
    /// Moves any volume among all colliders at once, as [`Bsp::walk`](crate::Bsp::walk) does in a
    /// level. If the character is in the world too, [skip](Self::skipping) it, and set its shape afterwards.
    ///
    /// With the `foothold` of its last step, it rides whatever it stood on. Pass `None` after a teleport, or
    /// if that has been given another hull, compound or mesh.
    ///
    /// ```
    /// use widehit::{Aabb, Layers, Sphere, Vec3, VecWorld, Walk};
    ///
    /// let lift_at = |y: f32| Aabb::new([-1.0, y - 0.2, -1.0], [1.0, y, 1.0]);
    /// let mut world = VecWorld::new();
    /// let lift = world.insert(lift_at(0.0), Layers::ALL, 0)?;
    ///
    /// let (mut center, mut foothold) = (Vec3::new(0.0, 0.5, 0.0), None);
    /// for frame in 0..=20_u8 {
    ///     world.set(lift, lift_at(-f32::from(frame)))?;
    ///     let step = world.view().walk(&Sphere::new(center, 0.5), [0.0, -0.01, 0.0], &Walk::Y_UP, foothold);
    ///     (center, foothold) = (center + step.moved.offset, step.foothold);
    ///     assert_eq!(step.moved.ground.unwrap().collider, lift);
    /// }
    /// assert!(center.abs_diff_eq(&Vec3::new(0.0, -19.5, 0.0), 1e-3));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    #[must_use = "nothing has moved until you add the offset"]
    #[inline]
    pub fn walk<M: Mover>(
        &self,
        mover: &M,
        motion: impl Into<Vec3>,
        walk: &Walk,
        foothold: Option<Foothold>,
    ) -> Step {
        let step = precompiled!(
            step_in_world::<M> as fn(&WorldView, &M, Vec3, &Walk, Option<Foothold>) -> Step,
            for [Capsule] [Sphere] [Aabb]
        );
        step(self, mover, motion.into(), walk, foothold)
    }
}

fn step_in_world<M: Mover>(
    world: &WorldView,
    mover: &M,
    motion: Vec3,
    walk: &Walk,
    foothold: Option<Foothold>,
) -> Step {
    let (mut result, center) = (Step::default(), mover.aabb().center());
    // The ground carries the mover by this pivot. For a round mover it is the centre of the lowest ball, which keeps
    // its distance from a tilting floor.
    let sole = (mover.support(-walk.up) - center).dot(walk.up);
    let pivot = center + walk.up * if M::IS_ROUND { sole + mover.thickness() } else { sole };
    let mut others = *world;
    if let Some(foothold) = foothold.filter(|_| motion.is_finite())
        && let Some((shift, turn)) = foothold.motion(world, pivot, walk.up)
    {
        others = world.also_skipping_whole(foothold.collider());
        (result.carried, result.turn) = (carry(&others, mover, shift, walk), turn);
        // Other colliders in the ground's group may still push the mover: a door that closes in a tram, say.
        others = world.also_skipping(foothold.collider());
    }
    let rise = world.rise(&mover.moved(result.carried)).filter(|_| motion.is_finite());
    let start = rise.map_or(result.carried, |rise| result.carried + rise);
    let mover = mover.moved(start);
    result.moved = step(world, &mover, motion, walk);
    result.moved.offset += start;
    result.foothold = result.moved.ground.and_then(|ground| Foothold::on(world, ground.collider));

    // The collider that carries the mover counts as a pusher only if the mover is stuck.
    let pushers = if result.moved.stuck { world } else { &others };
    if let Some((part, inside)) = Surroundings::sweep(pushers, &mover, Motion::new(Vec3::ZERO)) {
        result.pusher = Some(world.contact(part, &mover, [inside.normal; 2], inside.depth));
    }
    result
}

#[inline(never)]
fn carry<M: Mover>(others: &WorldView, mover: &M, shift: Vec3, walk: &Walk) -> Vec3 {
    let mut place = Place { at: Vec3::ZERO, touch: None };
    if let Some(walker) = Walker::new(others, mover, shift, walk) {
        walker.glide(&mut place, shift, NEVER, NO_TREADS);
    }
    place.at
}
