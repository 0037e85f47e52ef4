//! Arguments in their two forms, and the calls on one shape or two.

use std::ffi::c_void;
use std::sync::LazyLock;

use bytemuck::{Pod, must_cast};
use widehit::{
    Aabb, Bsp, Capsule, Chunk, DepthRange, Frustum, Hull, Layers, Obb, PlacedBsp, Ray, Sphere,
    Triangle, Vec3, Walk,
};
use widehit_fuzz::Input;

use crate::answers::{c, expect, expect_status, unnamed};
use crate::hull::{WhHull, wh_hull_open};
use crate::level::*;
use crate::pair::*;
use crate::shapes::*;
use crate::status::{Outcome, WhStatus};
use crate::walk::WhWalk;

pub const HULL_BYTES: &[u8] = include_bytes!("../../../tests/data/version-1.hull");
pub static LEVEL_WORDS: LazyLock<Vec<u32>> = LazyLock::new(|| {
    bytemuck::pod_collect_to_vec(include_bytes!("../../../tests/data/version-1.bsp"))
});
static IN_PLACE: LazyLock<Bsp> =
    LazyLock::new(|| Bsp::from_bytes(bytemuck::cast_slice(&LEVEL_WORDS)).unwrap());
static UNPACKED: LazyLock<Bsp> = LazyLock::new(|| {
    IN_PLACE.unpack(vec![Chunk::ZERO; IN_PLACE.unpacked_chunks()].leak()).unwrap()
});

/// A struct that C has zeroed.
pub fn opaque<T>() -> Box<T> {
    // SAFETY: such a struct is an array of integers.
    Box::new(unsafe { std::mem::zeroed() })
}

pub fn pointer<T, C>(value: Option<&T>) -> *const C {
    value.map_or(std::ptr::null(), |value| std::ptr::from_ref(value).cast())
}

pub fn cast<C: Pod>(value: impl Pod) -> C {
    must_cast(value)
}

/// Memory to lend, which is not clean.
pub struct Memory(Vec<Chunk>);

impl Memory {
    pub fn new(bytes: usize) -> Self {
        Self(vec![cast([0xa5a5_a5a5_u32; 8]); bytes / size_of::<Chunk>()])
    }

    pub fn start(&mut self) -> *mut c_void {
        self.0.as_mut_ptr().cast()
    }
}

#[derive(Clone, Copy)]
pub enum Twin {
    Sphere(Sphere),
    Aabb(Aabb),
    Obb(Obb),
    Capsule(Capsule),
    Triangle(Triangle),
    Hull(Hull<'static>),
    Level(PlacedBsp<'static>),
    Unknown,
}

/// Evaluates `$work` with a twin as its shape, if that is a volume or one of the further kinds.
macro_rules! with {
    ($name:ident $(| $more:ident)* => $work:expr) => {
        match $name {
            $crate::twins::Twin::Sphere($name) => $work,
            $crate::twins::Twin::Aabb($name) => $work,
            $crate::twins::Twin::Obb($name) => $work,
            $crate::twins::Twin::Capsule($name) => $work,
            $($crate::twins::Twin::$more($name) => $work,)*
            _ => Err($crate::status::WhStatus::WH_WRONG_KIND),
        }
    };
}

pub(crate) use with;

pub struct Stored {
    pub hull: Box<WhHull>,
    pub level: Box<WhLevel>,
    /// The level in the same form, since the two may differ outside the contract's range.
    pub twin: &'static Bsp<'static>,
    _unpacked: Memory,
}

impl Stored {
    pub fn open(input: &mut Input) -> Self {
        let (mut hull, mut level, mut bytes) = (opaque(), opaque(), 0);
        let words: &[u32] = &LEVEL_WORDS;
        let ok = |status: WhStatus| expect_status(&Ok(()), status);
        ok(c!(wh_hull_open(&mut *hull, HULL_BYTES.as_ptr().cast(), HULL_BYTES.len())));
        ok(c!(wh_level_open(&mut *level, words.as_ptr().cast(), size_of_val(words))));
        ok(c!(wh_level_unpacked_bytes(&*level, &mut bytes)));
        let (mut memory, mut twin): (Memory, &Bsp) = (Memory::new(bytes), &IN_PLACE);
        if input.byte() % 4 == 1 {
            ok(c!(wh_level_unpack(&mut *level, memory.start(), bytes)));
            twin = &UNPACKED;
        }
        Self { hull, level, twin, _unpacked: memory }
    }

    pub fn shape(&self, input: &mut Input) -> (WhShape, Twin) {
        static HULL: LazyLock<Hull> = LazyLock::new(|| Hull::from_bytes(HULL_BYTES).unwrap());
        let (kind, a, b, size) = (input.byte() % 8, input.vector(), input.vector(), input.float());
        let (at, to, turn): (WhVec3, WhVec3, [f32; 4]) = (cast(a), cast(b), [b.z, b.x, size, 1.0]);
        match kind {
            0 => (wh_sphere(at, size), Twin::Sphere(Sphere::new(a, size))),
            1 => (wh_aabb(at, to), Twin::Aabb(Aabb::new(a, b))),
            2 => (wh_obb(at, to, cast(turn)), Twin::Obb(Obb::from_quat(a, b, turn))),
            3 => (wh_capsule(at, to, size), Twin::Capsule(Capsule::new(a, b, size))),
            4 => {
                let last: Vec3 = input.vector();
                (wh_triangle(at, to, cast(last)), Twin::Triangle(Triangle::new(a, b, last)))
            }
            5 => (wh_hull(&*self.hull, at, cast(turn), b.y), Twin::Hull(HULL.placed(a, turn, b.y))),
            6 => {
                let level: PlacedBsp = self.twin.placed(a, turn, b.y);
                (wh_level(&*self.level, at, cast(turn), b.y), Twin::Level(level))
            }
            _ => (WhShape { kind: 8 * u32::from(input.byte()), ..wh_aabb(at, to) }, Twin::Unknown),
        }
    }
}

pub fn layers(input: &mut Input) -> Option<Layers> {
    let bits: u32 = input.byte().into();
    (bits != 0).then(|| cast([bits & 7, bits >> 3 & 7]))
}

pub fn camera(input: &mut Input) -> (WhFrustum, Frustum) {
    let matrix: [[f32; 4]; 4] = [(); 4].map(|()| [(); 4].map(|()| input.float()));
    let (depth, mut frustum) = (input.byte() % 2, cast([0_u32; 24]));
    let status = c!(wh_frustum_from_matrix(matrix.as_ptr().cast(), depth.into(), &mut frustum));
    expect_status(&Ok(()), status);
    let depth = [DepthRange::ZeroToOne, DepthRange::MinusOneToOne][usize::from(depth)];
    // C keeps only the planes.
    (frustum, Frustum::from_planes(Frustum::from_column_major(matrix, depth).planes()))
}

pub fn walk(input: &mut Input) -> (WhWalk, Walk) {
    let (up, flags) = (input.vector(), input.byte());
    let [slope, step, snap, skin] = [(); 4].map(|()| input.float());
    let flags: [u8; 4] = [flags & 1, flags >> 1 & 1, 0, 0];
    let mut walk = Walk::new(up).with_step_height(step).with_skin(skin);
    walk = walk.with_constant_speed(flags[0] == 1).with_flat_foot(flags[1] == 1);
    walk = if slope >= 0.0 { walk.with_max_slope(slope) } else { walk };
    walk = if snap >= 0.0 { walk.with_snap_distance(snap) } else { walk };
    let fields: [f32; 8] = [up.x, up.y, up.z, slope, step, snap, skin, cast(flags)];
    // SAFETY: these are its fields in the header's order, and each flag is zero or one.
    (unsafe { std::mem::transmute::<[f32; 8], WhWalk>(fields) }, walk)
}

pub fn pair(input: &mut Input, stored: &Stored) {
    let ((first, a), (second, b)) = (stored.shape(input), stored.shape(input));
    let (ray, motion, margin): (Ray, Vec3, f32) = (input.shape(), input.vector(), input.float());
    macro_rules! both {
        ($a:ident, $b:ident => $work:expr) => {
            match $a {
                Twin::Triangle($a) => with!($b | Hull => Outcome::Ok($work)),
                _ => with!($a | Hull => with!($b | Triangle | Hull => Outcome::Ok($work))),
            }
        };
    }
    expect(with!(a | Triangle | Hull | Level => Ok(a.aabb())), |out| c!(wh_bounds(&first, out)));
    expect(with!(a | Triangle | Hull => Ok(unnamed(ray.cast(&a)))), |out| {
        c!(wh_cast(&first, &cast(ray), out))
    });
    expect(both!(a, b => a.intersects(&b)), |out| c!(wh_intersects(&first, &second, out)));
    expect(both!(a, b => unnamed(a.separation(&b))), |out| c!(wh_separation(&first, &second, out)));
    expect(both!(a, b => a.manifold(&b, margin)), |out| {
        c!(wh_manifold(&first, &second, margin, out))
    });
    expect(both!(a, b => unnamed(a.sweep_against(motion, &b))), |out| {
        c!(wh_sweep(&first, cast(motion), &second, out))
    });
}
