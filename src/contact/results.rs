//! The results of contact calls, and the code that stores them from SIMD lanes.

use core::fmt;
use core::num::NonZeroU32;

use bytemuck::{Pod, Zeroable};

use crate::batch::Bits;
use crate::kernel::{Impact, WideHit, WideManifold, WideSeparation};
use crate::lanes::{Lanes, MAX_WIDTH, Mask, WHOLE, Wide3, inlined};
use crate::math::{Placement, Vec3};

/// How far apart two shapes are, and which way. In `a.separation(&b)`, `a` is the first.
///
/// ```
/// use widehit::{Aabb, Capsule, Vec3};
///
/// let floor = Aabb::new([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]);
/// let person = Capsule::new([0.0, 0.25, 0.0], [0.0, 1.5, 0.0], 0.5);
/// let gap = floor.separation(&person).unwrap();
/// assert_eq!((gap.distance, gap.normal), (-0.25, Vec3::Y));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Separation {
    /// The gap between them, or minus the length of the shortest move that would part them.
    pub distance: f32,
    /// The unit direction in which the second shape gets away fastest. Their gap along it is the distance.
    pub normal: Vec3,
    /// The point of the first shape that is nearest to the second, or deepest in it.
    pub point_a: Vec3,
    /// The point of the second shape that is nearest to the first, or deepest in it.
    pub point_b: Vec3,
}

impl Separation {
    /// This separation with the second shape first.
    #[inline]
    #[must_use]
    pub fn swapped(self) -> Self {
        Self {
            normal: Vec3::ZERO - self.normal,
            point_a: self.point_b,
            point_b: self.point_a,
            ..self
        }
    }

    pub(crate) fn placed(&self, at: &Placement) -> Self {
        let (point_a, point_b) = (at.world_point(self.point_a), at.world_point(self.point_b));
        Self { distance: self.distance * at.scale, normal: at.turn(self.normal), point_a, point_b }
    }
}

/// The patch in which two shapes touch: a normal, and one to four points that span it.
///
/// ```
/// use widehit::{Aabb, Obb, Vec3};
///
/// let floor = Aabb::new([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]);
/// let chest = Obb::from_quat([0.0, 0.5, 0.0], [0.5; 3], [0.0, 0.6, 0.0, 0.8]);
/// let patch = floor.manifold(&chest, 0.02).unwrap();
/// assert_eq!((patch.normal, patch.points().len()), (Vec3::Y, 4));
/// ```
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Manifold {
    /// The unit normal, from the first shape toward the second.
    pub normal: Vec3,
    len: NonZeroU32,
    points: [ManifoldPoint; 4],
}

/// A point of a [`Manifold`].
///
/// ```
/// use widehit::{Aabb, Sphere, Vec3};
///
/// let floor = Aabb::new([-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]);
/// let patch = floor.manifold(&Sphere::new([0.0, 0.75, 0.0], 1.0), 0.0).unwrap();
/// assert_eq!((patch.points()[0].position, patch.points()[0].distance), (Vec3::ZERO, -0.25));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct ManifoldPoint {
    /// Where it is on the first shape.
    pub position: Vec3,
    /// How far the second shape is from there, along the normal; negative where they overlap.
    pub distance: f32,
    /// Stands for the corners, edges or faces that meet here, and stays the same while they do. A solver
    /// finds the last frame's impulse by it. It differs among the points of a manifold, and means no more.
    pub id: u32,
}

impl Manifold {
    /// The points, with the deepest first.
    #[inline]
    pub fn points(&self) -> &[ManifoldPoint] {
        &self.points[..self.points.len().min(self.len.get() as usize)]
    }

    /// The distance of the deepest point, which is that of the shapes' [`Separation`].
    #[inline]
    pub fn distance(&self) -> f32 {
        self.points[0].distance
    }

    /// This manifold with the second shape first. Each point moves onto that shape, and keeps its id.
    #[must_use]
    pub fn swapped(mut self) -> Self {
        for point in &mut self.points {
            point.position += self.normal * point.distance;
        }
        Self { normal: Vec3::ZERO - self.normal, ..self }
    }

    #[inline]
    pub(crate) fn deepest(&self) -> Separation {
        let (ManifoldPoint { position, distance, .. }, normal) = (self.points[0], self.normal);
        Separation { distance, normal, point_a: position, point_b: position + normal * distance }
    }

    /// A manifold of the `deepest` point, and up to three `others`.
    #[inline]
    pub(crate) fn from_points(
        normal: Vec3,
        deepest: ManifoldPoint,
        others: impl Iterator<Item = ManifoldPoint>,
    ) -> Self {
        let (mut points, mut len) = ([deepest; 4], NonZeroU32::MIN);
        for (slot, point) in points[1..].iter_mut().zip(others) {
            (*slot, len) = (point, len.saturating_add(1));
        }
        Self { normal, len, points }
    }

    /// A manifold of the first `len` of `points`, which start with the deepest; `None` if `len` is zero.
    #[inline(always)]
    pub(crate) fn from_first(normal: Vec3, points: [ManifoldPoint; 4], len: u32) -> Option<Self> {
        Some(Self { normal, len: NonZeroU32::new(len)?, points })
    }

    /// The points that `keep` accepts, if there are any.
    #[inline]
    pub(crate) fn retaining(&self, keep: impl Fn(&ManifoldPoint) -> bool) -> Option<Self> {
        let mut kept = self.points().iter().copied().filter(keep);
        Some(Self::from_points(self.normal, kept.next()?, kept))
    }

    /// Replaces each point's distance with what `distance` gives. None may go below the first point's, so that it stays
    /// the deepest however `distance` rounds.
    #[inline]
    pub(crate) fn with_distances(mut self, distance: impl Fn(&ManifoldPoint) -> f32) -> Self {
        let least = distance(&self.points[0]);
        for point in &mut self.points {
            point.distance = crate::math::max(distance(point), least);
        }
        self
    }

    /// Replaces each point's id with what `id` gives for its index.
    #[inline]
    pub(crate) fn with_ids(mut self, id: impl Fn(usize) -> u32) -> Self {
        for (slot, point) in self.points.iter_mut().take(self.len.get() as usize).enumerate() {
            point.id = id(slot);
        }
        self
    }

    pub(crate) fn placed(mut self, at: &Placement) -> Self {
        for point in &mut self.points {
            (point.position, point.distance) =
                (at.world_point(point.position), point.distance * at.scale);
        }
        Self { normal: at.turn(self.normal), ..self }
    }
}

impl PartialEq for Manifold {
    fn eq(&self, other: &Self) -> bool {
        self.normal == other.normal && self.points() == other.points()
    }
}

impl fmt::Debug for Manifold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Manifold")
            .field("normal", &self.normal)
            .field("points", &self.points())
            .finish()
    }
}

/// Where a moving shape is stopped by another.
///
/// ```
/// use widehit::{Aabb, Sphere, Vec3};
///
/// let door = Aabb::new([3.0, 0.0, -1.0], [3.5, 2.0, 1.0]);
/// let hit = Sphere::new([0.0, 1.0, 0.0], 1.0).sweep_against([4.0, 0.0, 0.0], &door).unwrap();
/// assert_eq!((hit.time, hit.normal, hit.point), (0.5, -Vec3::X, Vec3::new(3.0, 1.0, 0.0)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ShapeHit {
    /// The fraction of the motion at which the shape first touches, from 0 to 1.
    pub time: f32,
    /// The unit normal of the contact, toward the moving shape.
    pub normal: Vec3,
    /// The point of the target that it touches then, or that is deepest in it if it starts inside.
    pub point: Vec3,
    /// How far the shape must move along the normal to get out, if it starts inside; else zero.
    pub depth: f32,
}

impl ShapeHit {
    #[inline(always)]
    pub(crate) fn without_point(Impact { time, normal, depth }: Impact) -> Self {
        Self { time, normal, point: Vec3::ZERO, depth }
    }

    #[inline(always)]
    pub(crate) fn impact(&self) -> Impact {
        Impact { time: self.time, normal: self.normal, depth: self.depth }
    }

    /// Whether the shape was already inside before it moved, by more than twice the slop.
    pub fn starts_inside(&self) -> bool {
        self.depth > 0.0
    }
}

/// Transposes eight columns into a row of values for each lane. Adding zero turns -0.0 into 0.0.
#[inline(always)]
fn rows<L: Lanes>(mut columns: [L; 8]) -> [[f32; 8]; MAX_WIDTH] {
    for column in &mut columns {
        *column = *column + L::zero();
    }
    L::rows_of(columns)
}

/// Keeps rows in memory. Left to itself, the compiler takes the transposition apart and moves each value alone.
#[inline(always)]
fn in_memory<L: Lanes, T>(rows: &T) -> &T {
    if L::WIDTH == 1 { rows } else { core::hint::black_box(rows) }
}

/// The bits of those `lanes` that have a usable `normal`. Inputs past the contract's range may leave a
/// lane without one.
#[inline(always)]
fn with_normal<L: Lanes>(lanes: L::Mask, normal: Wide3<L>) -> u32 {
    (lanes & normal.sum().abs().le(L::splat(2.0))).bits()
}

/// Has `write` fill a slot of `out` for each lane, and then empties those outside the `lanes`. That way no
/// branch depends on a lane.
#[inline(always)]
fn store<L: Lanes, R>(lanes: u32, out: &mut [Option<R>], write: impl Fn(usize, &mut Option<R>)) {
    if let Some(out) = out.get_mut(..L::WIDTH) {
        for lane in 0..L::WIDTH {
            write(lane, &mut out[lane]);
        }
    } else {
        for (lane, slot) in out.iter_mut().take(L::WIDTH).enumerate() {
            write(lane, slot);
        }
    }
    for lane in Bits(u64::from(!lanes) & Bits::below(L::WIDTH).0) {
        if let Some(slot) = out.get_mut(lane) {
            *slot = None;
        }
    }
}

#[inline(always)]
pub(crate) fn store_separations<L: Lanes>(
    &WideSeparation { distance, normal: n, on_a: a, on_b: b, .. }: &WideSeparation<L>,
    lanes: L::Mask,
    out: &mut [Option<Separation>],
) {
    let (lanes, rows) =
        (with_normal(lanes, n), rows([distance, n.x, n.y, n.z, a.x, a.y, a.z, b.x]));
    let rows = in_memory::<L, _>(&rows);
    let (ys, zs) = ((b.y + L::zero()).to_array(), (b.z + L::zero()).to_array());
    store::<L, _>(
        lanes,
        out,
        inlined!(|lane: usize, slot: &mut _| {
            let [distance, nx, ny, nz, ax, ay, az, bx] = rows[lane];
            let (normal, point_a) = (Vec3::new(nx, ny, nz), Vec3::new(ax, ay, az));
            let point_b = Vec3::new(bx, ys.as_ref()[lane], zs.as_ref()[lane]);
            *slot = Some(Separation { distance, normal, point_a, point_b });
        }),
    );
}

#[inline(always)]
pub(crate) fn store_manifolds<L: Lanes>(
    manifold: &WideManifold<L>,
    lanes: L::Mask,
    out: &mut [Option<Manifold>],
) {
    let (n, [p, q, r, s]) = (manifold.normal, &manifold.points);
    let (lanes, mut count) = (with_normal(lanes & p.is_present(), n), L::splat(WHOLE + 1.0));
    for point in [q, r, s] {
        count = count + L::select(point.is_present(), L::splat(1.0), L::zero());
    }
    let [a, b, c, d] = [p.position, q.position, r.position, s.position];
    let rows = [
        rows([n.x, n.y, n.z, count, a.x, a.y, a.z, p.distance]),
        rows([p.id, b.x, b.y, b.z, q.distance, q.id, c.x, c.y]),
        rows([c.z, r.distance, r.id, d.x, d.y, d.z, s.distance, s.id]),
    ];
    let rows = in_memory::<L, _>(&rows);
    store::<L, _>(
        lanes,
        out,
        inlined!(|lane: usize, slot: &mut Option<Manifold>| {
            let [x, y, z, count, ..] = rows[0][lane];
            let len = NonZeroU32::new(count.to_bits() & 0b111).unwrap_or(NonZeroU32::MIN);
            let manifold = slot.insert(Manifold {
                normal: Vec3::new(x, y, z),
                len,
                points: Zeroable::zeroed(),
            });
            // Copying contiguous runs of values compiles to a few vector moves.
            let values: &mut [f32; 20] = bytemuck::must_cast_mut(&mut manifold.points);
            values[..4].copy_from_slice(&rows[0][lane][4..]);
            values[4..12].copy_from_slice(&rows[1][lane]);
            values[12..].copy_from_slice(&rows[2][lane]);
        }),
    );
}

#[inline(always)]
pub(super) fn store_hits<L: Lanes>(
    WideHit { blocked, point: p }: &WideHit<L>,
    out: &mut [Option<ShapeHit>],
) {
    // A start inside has a negative time.
    let (n, time, depth) =
        (blocked.normal, blocked.time.max(L::zero()), (-blocked.time).max(L::zero()));
    let (lanes, rows) =
        (with_normal(blocked.lanes, n), rows([time, n.x, n.y, n.z, p.x, p.y, p.z, depth]));
    let rows = in_memory::<L, _>(&rows);
    store::<L, _>(
        lanes,
        out,
        inlined!(|lane: usize, slot: &mut _| {
            let [time, nx, ny, nz, x, y, z, depth] = rows[lane];
            *slot = Some(ShapeHit {
                time,
                normal: Vec3::new(nx, ny, nz),
                point: Vec3::new(x, y, z),
                depth,
            });
        }),
    );
}

/// Gives a result a constructor from the one lane of a hull's test.
macro_rules! from_lane {
    ($($result:ty, |$wide:ident: $type:ty, $out:ident| $store:expr;)*) => {$(
        impl $result {
            #[inline(always)]
            pub(crate) fn from_lane($wide: &$type) -> Option<Self> {
                let mut $out = [None];
                $store;
                $out[0]
            }
        }
    )*};
}

from_lane! {
    Separation, |separation: WideSeparation<f32>, out| store_separations(separation, true, &mut out);
    Manifold, |manifold: WideManifold<f32>, out| store_manifolds(manifold, true, &mut out);
    ShapeHit, |hit: WideHit<f32>, out| store_hits(hit, &mut out);
}
