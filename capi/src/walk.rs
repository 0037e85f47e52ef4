//! A character's step, in a level or a world.

use bytemuck::{Pod, Zeroable, must_cast};
use widehit::{Affine, Contact, Foothold, Moved, Walk, WorldContact};

use crate::kinds::{Given, WH_CAPSULE, given, with_kind};
use crate::level::{WhLevel, bsp};
use crate::padding::{Flag, Padded};
use crate::pointers::{input, optional_mut, output};
use crate::results::{WhHandle, WhPart};
use crate::shapes::{WhShape, WhVec3};
use crate::status::{Outcome, WhStatus, require, status};
use crate::world::{WhFilter, WhWorld, view};

/// How a character walks. Start from `wh_default_walk`.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct WhWalk {
    /// It may have any length. With zero the character flies, and slides along everything.
    up: WhVec3,
    /// The steepest slope that is ground, in radians. A negative one stands for 46 degrees.
    max_slope: f32,
    /// The highest obstacle that it crosses.
    step_height: f32,
    /// How far it follows the ground down. A negative one stands for the step height.
    snap_distance: f32,
    /// The gap that it keeps from everything. It is never less than rounding needs.
    skin: f32,
    /// Whether slopes leave its speed and heading as they are.
    constant_speed: bool,
    /// Whether a round character stays level at a ledge until it is clear, and does not roll over the edge.
    flat_foot: Padded<bool, 2>,
}

impl From<&WhWalk> for Walk {
    fn from(options: &WhWalk) -> Self {
        let mut walk = Self::new(options.up)
            .with_step_height(options.step_height)
            .with_skin(options.skin)
            .with_constant_speed(options.constant_speed)
            .with_flat_foot(options.flat_foot.value);
        if options.max_slope >= 0.0 {
            walk = walk.with_max_slope(options.max_slope);
        }
        if options.snap_distance >= 0.0 {
            walk = walk.with_snap_distance(options.snap_distance);
        }
        walk
    }
}

/// Walking with y up, on slopes of up to 46 degrees, and with no steps.
#[unsafe(no_mangle)]
pub extern "C" fn wh_default_walk() -> WhWalk {
    WhWalk {
        up: widehit::Vec3::Y.into(),
        max_slope: -1.0,
        step_height: 0.0,
        snap_distance: -1.0,
        skin: 0.0,
        constant_speed: false,
        flat_foot: false.into(),
    }
}

/// A surface that a character rests on, ran into or was pushed by.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct WhSurface {
    found: Flag,
    part: WhPart,
    /// The unit normal, toward the character.
    normal: WhVec3,
    point: WhVec3,
}

impl From<Contact> for WhSurface {
    fn from(Contact { face, normal, point, .. }: Contact) -> Self {
        Self { found: true.into(), part: face.into(), normal: normal.into(), point: point.into() }
    }
}

impl From<WorldContact> for WhSurface {
    fn from(WorldContact { collider, face, part, normal, point, .. }: WorldContact) -> Self {
        let part = WhPart::in_world(collider, face, part);
        Self { found: true.into(), part, normal: normal.into(), point: point.into() }
    }
}

/// What a step has done. The last three fields change only in a world.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct WhStep {
    /// What to add to the character's position.
    offset: WhVec3,
    /// What it stands on.
    ground: WhSurface,
    /// What it slides down, since that is too steep to stand on.
    slope: WhSurface,
    /// The last thing that cut its way across short.
    wall: WhSurface,
    /// What ended a rise.
    ceiling: WhSurface,
    /// The rise or drop that stairs caused. Take it off a camera's height, and let that catch up.
    stepped: f32,
    /// Whether it started inside something, with no room to be pushed clear. In a world, it is crushed.
    stuck: Flag,
    /// What it started deepest in, such as a closing door.
    pusher: WhSurface,
    /// The part of `offset` by which the ground took it along.
    carried: WhVec3,
    /// What the x, y and z axes become as the ground turns. Turn the character's facing by them.
    turn: [WhVec3; 3],
}

impl WhStep {
    /// It also clips the velocity, if there is one.
    #[inline]
    fn new<C: Copy + Into<WhSurface>>(moved: &Moved<C>, velocity: Option<&mut WhVec3>) -> Self {
        if let Some(velocity) = velocity {
            *velocity = moved.clip(*velocity).into();
        }
        let surface = |contact: Option<C>| contact.map(C::into).unwrap_or_default();
        Self {
            offset: moved.offset.into(),
            ground: surface(moved.ground),
            slope: surface(moved.slope),
            wall: surface(moved.wall),
            ceiling: surface(moved.ceiling),
            stepped: moved.stepped,
            stuck: moved.stuck.into(),
            pusher: WhSurface::default(),
            carried: WhVec3::default(),
            turn: must_cast(Affine::IDENTITY.axes),
        }
    }
}

/// Each kind of body links a whole walker, and most characters are capsules.
#[inline(always)]
fn admit(body: &Given) -> Outcome {
    require(cfg!(feature = "any-walker") || body.kind() == WH_CAPSULE, WhStatus::WH_NOT_BUILT_IN)
}

/// Moves a volume through a level by `motion`, along walls and over whatever is no higher than its step.
///
/// Unless `velocity` is null, it is cut down to what the next frame should keep: walls stop what goes into them, a
/// ceiling ends a rise, and the ground a fall.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_level_walk(
    level: *const WhLevel,
    body: *const WhShape,
    motion: WhVec3,
    walk: *const WhWalk,
    velocity: *mut WhVec3,
    step: *mut WhStep,
) -> WhStatus {
    let room = &mut None;
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (level, body, walk, velocity, step) = unsafe {
            let walk = Walk::from(input(walk)?);
            (bsp(level, room)?, given(body)?, walk, optional_mut(velocity)?, output(step)?)
        };
        admit(body)?;
        let moved = with_kind!(body: volume => level.walk(&body, motion, &walk));
        step.write(WhStep::new(&moved, velocity))
    })
}

/// What a character stands on, and where that was. It is plain data: save it with the character's position.
/// Zero it at first, and after a teleport.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct WhFoothold {
    /// All zeros if it stands on nothing.
    collider: WhHandle,
    opaque: [u32; 22],
}

/// The same words, with the library's foothold at their front.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Roomy(Foothold, [u32; 6]);

/// `wh_level_walk` among all the colliders that `filter` leaves. If the character is one of them, skip it, and set its
/// shape afterwards.
///
/// Unless `foothold` is null, it rides on what that names, as on a lift, and gets the foothold for its next step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wh_world_walk(
    world: *const WhWorld,
    filter: *const WhFilter,
    body: *const WhShape,
    motion: WhVec3,
    walk: *const WhWalk,
    velocity: *mut WhVec3,
    foothold: *mut WhFoothold,
    step: *mut WhStep,
) -> WhStatus {
    status(|| {
        // SAFETY: the caller keeps the rules for pointers.
        let (view, body, walk, (velocity, foothold), step) = unsafe {
            let state = (optional_mut(velocity)?, optional_mut(foothold)?);
            (view(world, filter)?, given(body)?, Walk::from(input(walk)?), state, output(step)?)
        };
        admit(body)?;
        let last = foothold.as_deref().map(|&last| must_cast::<_, Roomy>(last).0);
        let last = last.filter(|last| last.collider().generation != 0);
        let taken = with_kind!(body: volume => view.walk(&body, motion, &walk, last));
        if let Some(foothold) = foothold {
            *foothold = must_cast(Roomy(taken.foothold.unwrap_or(Foothold::zeroed()), [0; 6]));
        }
        step.write(WhStep {
            pusher: taken.pusher.map(WhSurface::from).unwrap_or_default(),
            carried: taken.carried.into(),
            turn: must_cast(taken.turn.axes),
            ..WhStep::new(&taken.moved, velocity)
        })
    })
}
