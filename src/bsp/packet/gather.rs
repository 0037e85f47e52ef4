//! Finding the rays that run together, and the fat ray that holds them.
//!
//! The first ray is the *leader*. The rays after it join for as long as each starts near it, has nearly its direction
//! with the same signs, and moves fastest along the same axis.
//!
//! The *fat ray* is a moving box that starts around all their origins. On each axis its front moves as fast as the
//! fastest ray and its back as slowly as the slowest, so it holds every ray at every time.

use super::bundle::{BUNDLES, Bundle};
use crate::bsp::path::Path;
use crate::kernel::{Beam, ShearedRay};
use crate::lanes::{Lanes, MAX_WIDTH, Mask, Stack, Wide3, inlined};
use crate::math::Vec3;
use crate::math::tolerance::PLANE_SLACK;
use crate::shape::{Layout, Ray, Twin, WideAabb, WideRay};
use crate::tree::AxisMotion;

/// The largest coordinate of a leader's origin or direction: 2^40. Below it, no sum or product in a packet overflows.
const MAX_COORDINATE: f32 = 1_099_511_627_776.0;

/// The first ray of a packet, in every lane.
pub(super) struct Leader<L: Lanes> {
    ray: WideRay<L>,
    pub sheared: ShearedRay<L>,
    pub axes: [usize; 3],
    /// The signs of the leader's direction, as 1.0 or -1.0 on each axis.
    signs: Wide3<L>,
    /// How far another ray's origin (`room`) and direction (`turn`) may differ from the leader's, on each axis.
    room: L,
    turn: L,
}

impl<L: Lanes> Leader<L> {
    #[inline(always)]
    pub(super) fn new(first: &Ray, room: f32) -> Self {
        let (ray, Vec3 { x, y, z }) = (first.wide::<L>(), first.direction);
        let signs =
            Wide3::splat(Vec3::new(1_f32.copysign(x), 1_f32.copysign(y), 1_f32.copysign(z)));
        let (sheared, speed) = (ShearedRay::until(&ray, L::zero()), ray.direction.max_abs());
        let is_tame = speed.max(ray.origin.max_abs()).le(L::splat(MAX_COORDINATE));
        let room = L::select(is_tame, L::splat(room), L::splat(-1.0));
        Self { ray, sheared, axes: sheared.axes(), signs, room, turn: speed.scale(0.5) }
    }

    /// The lanes whose rays may join this leader's packet. An empty ray never does.
    #[inline(always)]
    pub(super) fn admits(&self, rays: &WideRay<L>) -> L::Mask {
        (rays.origin - self.ray.origin).abs().le(Wide3::all(self.room))
            & (rays.direction - self.ray.direction).abs().le(Wide3::all(self.turn))
            & Wide3::all(L::zero()).le(rays.direction.times(self.signs))
            & rays.max_distance.ge(L::zero())
            & ShearedRay::until(rays, L::zero()).leads_on(self.axes[2])
    }
}

/// What a packet's bundles have in common.
pub(super) struct Packet<L: Lanes> {
    pub leader: Leader<L>,
    /// The number of rays. The last bundle fills its spare lanes by repeating a ray.
    pub len: usize,
    /// The greatest distance between the rays' origins along any axis.
    pub spread: f32,
    /// The fat ray: a moving box that holds every ray of the packet at every time.
    pub path: Path,
}

impl<L: Lanes> Packet<L> {
    /// Forms a packet of the first ray and those after it that run with it, and pushes its bundles onto `bundles`.
    #[inline(always)]
    pub(super) fn gather(rays: &[Ray], room: f32, bundles: &mut Stack<Bundle<L>>) -> Option<Self> {
        let first = rays.first()?;
        let leader = Leader::<L>::new(first, room);
        let mut origins = WideAabb::point(leader.ray.origin);
        let mut speeds = WideAabb::point(leader.ray.direction.abs());
        let (mut len, mut end, mut is_scattered) = (0, L::zero(), false);
        for rays in rays.chunks(L::WIDTH).take(BUNDLES) {
            let mut wide = load::<L>(rays);
            let count = (leader.admits(&wide).bits().trailing_ones() as usize).min(rays.len());
            if count < L::WIDTH {
                let Some(rays) = rays.get(..count).filter(|_| count > 0) else { break };
                wide = load(rays);
            }
            let has_moved = !(wide.origin - leader.ray.origin).max_abs().gt(L::zero()).none();
            if has_moved {
                (origins, is_scattered) = (including(origins, wide.origin), true);
            }
            let sheared = ShearedRay::until(&wide, wide.max_distance.min(L::splat(f32::MAX)));
            (speeds, end) =
                (including(speeds, wide.direction.abs()), end.max(sheared.ray().max_distance));
            bundles.push_if(
                true,
                Bundle::new(sheared, Beam::new(&sheared, &leader.sheared, has_moved)),
            );
            len += count;
            if count < L::WIDTH {
                break;
            }
        }

        let [low, high] = if is_scattered { extremes(origins) } else { [first.origin; 2] };
        let ([slowest, fastest], spread) = (extremes(speeds), (high - low).max_abs());
        let slack = (first.origin.max_abs() + spread) * PLANE_SLACK;
        let motion_on = |axis: usize| {
            let [low, high, slowest, fastest, speed] =
                [low, high, slowest, fastest, first.direction]
                    .map(|vector| vector.to_array()[axis]);
            let (backward, sign) = (speed.is_sign_negative(), 1_f32.copysign(speed));
            let (low, high) = (low - slack, high + slack);
            let (front, back) = if backward { (low, high) } else { (high, low) };
            AxisMotion {
                front,
                back,
                front_pace: sign / fastest,
                back_pace: sign / slowest,
                backward,
            }
        };
        let path =
            Path::of_many([motion_on(0), motion_on(1), motion_on(2)], end.greatest().lane(0));
        Some(Self { leader, len, spread, path })
    }
}

/// Loads a ray into each lane. If there are too few, the spare lanes repeat the first.
#[inline(always)]
fn load<L: Lanes>(rays: &[Ray]) -> WideRay<L> {
    let spare: [Ray; MAX_WIDTH];
    let mut whole = rays;
    if let Some(first) = rays.first().filter(|_| rays.len() < L::WIDTH) {
        spare = core::array::from_fn(|lane| *rays.get(lane).unwrap_or(first));
        whole = &spare;
    }
    let columns = L::columns_of::<{ Ray::FIELDS }>(bytemuck::must_cast_slice(whole));
    Twin::read(inlined!(|column| columns[column]))
}

#[inline(always)]
fn including<L: Lanes>(bounds: WideAabb<L>, point: Wide3<L>) -> WideAabb<L> {
    WideAabb { min: bounds.min.min(point), max: bounds.max.max(point) }
}

/// The corners of the box around all lanes.
#[inline(always)]
fn extremes<L: Lanes>(WideAabb { min, max }: WideAabb<L>) -> [Vec3; 2] {
    let low = Wide3::new(min.x.least(), min.y.least(), min.z.least());
    [low.lane(0), Wide3::new(max.x.greatest(), max.y.greatest(), max.z.greatest()).lane(0)]
}
