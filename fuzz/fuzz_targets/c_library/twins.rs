//! Arguments in their two forms.

use std::ffi::c_void;
use std::sync::LazyLock;

use bytemuck::{Pod, must_cast};
use widehit::{
    Aabb, AnyShape, BakedCompound, Bsp, Capsule, Chunk, Compound, Cylinder, DepthRange, Frustum,
    Hull, Layers, Obb, PlacedBsp, Sphere, Swing, Triangle, Vec3, Walk,
};
use widehit_fuzz::Input;

use crate::answers::{all, c, expect_value, ok};
use crate::compound::{WhCompound, wh_compound_open};
use crate::constructors::*;
use crate::hull::{WhHull, wh_hull_open, wh_hull_rounded};
use crate::level::*;
use crate::shapes::*;
use crate::status::Outcome;
use crate::walk::WhWalk;

pub const HULL_BYTES: &[u8] = include_bytes!("../../../tests/data/version-1.hull");
pub static LEVEL_WORDS: LazyLock<Vec<u32>> = LazyLock::new(|| {
    bytemuck::pod_collect_to_vec(include_bytes!("../../../tests/data/version-1.bsp"))
});
pub static HULL: LazyLock<Hull> = LazyLock::new(|| Hull::from_bytes(HULL_BYTES).unwrap());
pub static COMPOUND: LazyLock<BakedCompound> = LazyLock::new(|| {
    let parts: [AnyShape; 3] = [
        Aabb::new([-1.0, 0.5, -1.0], [1.0; 3]).into(),
        Cylinder::new(Vec3::ZERO, Vec3::Y, 0.5, 0.25).into(),
        HULL.placed(Vec3::X, [0.0, 0.0, 0.6, 0.8], 1.0).into(),
    ];
    BakedCompound::new(&parts).unwrap()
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
    Cylinder(Cylinder),
    Triangle(Triangle),
    Hull(Hull<'static>),
    Compound(Compound<'static>),
    Level(PlacedBsp<'static>),
    Unknown,
}

/// Evaluates `$work` with a twin as its shape, if that is a volume or one of the further kinds.
macro_rules! with {
    ($name:ident: solid $(| $more:ident)* => $work:expr) => {
        with!($name | Hull | Compound $(| $more)* => $work)
    };
    ($name:ident $(| $more:ident)* => $work:expr) => {
        match $name {
            $crate::twins::Twin::Sphere($name) => $work,
            $crate::twins::Twin::Aabb($name) => $work,
            $crate::twins::Twin::Obb($name) => $work,
            $crate::twins::Twin::Capsule($name) => $work,
            $crate::twins::Twin::Cylinder($name) => $work,
            $($crate::twins::Twin::$more($name) => $work,)*
            _ => Err($crate::status::WhStatus::WH_WRONG_KIND),
        }
    };
}

pub(crate) use with;

impl Twin {
    pub fn solid(self) -> Outcome<AnyShape<'static>> {
        let shape: Self = self;
        with!(shape: solid => Ok(shape.into()))
    }
}

pub struct Stored {
    pub hull: Box<WhHull>,
    /// The radius of that hull.
    radius: f32,
    compound: Box<WhCompound>,
    pub level: Box<WhLevel>,
    /// The level in the same form, since the two may differ outside the contract's range.
    pub twin: &'static Bsp<'static>,
    _unpacked: Memory,
}

impl Stored {
    pub fn open(input: &mut Input) -> Self {
        let (mut hull, mut level, mut bytes) = (opaque(), opaque(), 0);
        let words: &[u32] = &LEVEL_WORDS;
        let (mut compound, stored): (Box<WhCompound>, &[u8]) = (opaque(), COMPOUND.as_bytes());
        let radius: f32 = f32::from(input.byte() % 3) / 8.0;
        ok(c!(wh_compound_open(&mut *compound, stored.as_ptr().cast(), stored.len())));
        ok(c!(wh_hull_open(&mut *hull, HULL_BYTES.as_ptr().cast(), HULL_BYTES.len())));
        let rounded: *mut WhHull = &mut *hull;
        ok(c!(wh_hull_rounded(rounded, radius, rounded)));
        ok(c!(wh_level_open(&mut *level, words.as_ptr().cast(), size_of_val(words))));
        ok(c!(wh_level_unpacked_bytes(&*level, &mut bytes)));
        let (mut memory, mut twin): (Memory, &Bsp) = (Memory::new(bytes), &IN_PLACE);
        if input.byte() % 4 == 1 {
            ok(c!(wh_level_unpack(&mut *level, memory.start(), bytes)));
            twin = &UNPACKED;
        }
        Self { hull, radius, compound, level, twin, _unpacked: memory }
    }

    pub fn shape(&self, input: &mut Input) -> (WhShape, Twin) {
        let (kind, a, b, size) = (input.byte() % 10, input.vector(), input.vector(), input.float());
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
            5 => (
                wh_hull(&*self.hull, at, cast(turn), b.y),
                Twin::Hull(HULL.rounded(self.radius).placed(a, turn, b.y)),
            ),
            6 => {
                let level: PlacedBsp = self.twin.placed(a, turn, b.y);
                (wh_level(&*self.level, at, cast(turn), b.y), Twin::Level(level))
            }
            7 => (wh_cylinder(at, to, b.x, size), Twin::Cylinder(Cylinder::new(a, b, b.x, size))),
            8 => {
                let compound: Compound = COMPOUND.compound().placed(a, turn, b.y);
                (wh_compound(&*self.compound, at, cast(turn), b.y), Twin::Compound(compound))
            }
            _ => (
                WhShape { kind: (10 * u32::from(input.byte())).into(), ..wh_aabb(at, to) },
                Twin::Unknown,
            ),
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
    ok(status);
    let depth = [DepthRange::ZeroToOne, DepthRange::MinusOneToOne][usize::from(depth)];
    // C keeps only the planes.
    (frustum, Frustum::from_planes(Frustum::from_column_major(matrix, depth).planes()))
}

pub fn swing(input: &mut Input) -> (WhSwing, Swing) {
    let [start, end]: [Vec3; 2] = [(); 2].map(|()| input.vector());
    let [from, to]: [[f32; 4]; 2] = [(); 2].map(|()| [(); 4].map(|()| input.float()));
    let twin = Swing::between((start, from), (end, to));
    let ours: WhSwing = wh_swing_between(cast(start), cast(from), cast(end), cast(to));
    expect_value(all![twin.pivot, twin.translation, twin.rotation], &ours);
    (ours, twin)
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
