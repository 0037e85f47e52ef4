use core::fmt;

use bytemuck::{Pod, Zeroable};

use crate::bsp::Face;
use crate::narrow::Held;

/// The name of a collider in a [`World`](crate::World). It goes stale when the collider is removed.
///
/// It is plain data, to be saved or sent. Handles are ordered by index, and the default one names nothing.
///
/// ```
/// use widehit::{Handle, Layers, Sphere, VecWorld};
///
/// let mut world = VecWorld::new();
/// let ball = world.insert(Sphere::new([0.0; 3], 1.0), Layers::ALL, 0)?;
/// world.remove(ball)?;
/// let next = world.insert(Sphere::new([0.0; 3], 2.0), Layers::ALL, 0)?;
/// assert!(next.index == ball.index && !world.contains(ball) && !world.contains(Handle::default()));
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[repr(C)]
pub struct Handle {
    /// The lowest index that was free when the collider came. It can index your own arrays.
    pub index: u32,
    /// Tells apart the colliders that have had this index. No collider has zero.
    pub generation: u32,
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Handle({}, generation {})", self.index, self.generation)
    }
}

/// What a query of a world has met.
///
/// ```
/// use widehit::{Layers, Ray, Sphere, Vec3, VecWorld};
///
/// let mut world = VecWorld::new();
/// let orc = world.insert(Sphere::new([5.0, 0.0, 0.0], 1.0), Layers::ALL, 42)?;
/// let (part, _) = world.view().cast(&Ray::new(Vec3::ZERO, Vec3::X)).unwrap();
/// assert_eq!((part.collider, part.word, part.face), (orc, 42, None));
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Part {
    /// The collider.
    pub collider: Handle,
    /// Its triangle, if it is a level.
    pub face: Option<Face>,
    /// The index of its part, if it is a compound.
    pub index: Option<usize>,
    /// The index of the query's own part that has met it, if the query is a compound.
    pub query_part: Option<usize>,
    /// The word that you gave the collider.
    pub word: u64,
}

impl From<Part> for Handle {
    #[inline]
    fn from(part: Part) -> Self {
        part.collider
    }
}

impl Part {
    #[inline(always)]
    pub(crate) fn at(self, Spot { face, index, query_part }: Spot) -> Self {
        Self { face, index, query_part, ..self }
    }
}

/// The fields of a [`Part`] that the test of a collider finds.
#[derive(Clone, Copy)]
pub(crate) struct Spot {
    face: Option<Face>,
    index: Option<usize>,
    query_part: Option<usize>,
}

impl Spot {
    /// The spot for a result between two convex shapes, which has no triangle and no part.
    pub(crate) const WHOLE: Self = Self { face: None, index: None, query_part: None };

    #[inline(always)]
    pub(crate) fn on_face(face: Option<Face>) -> Self {
        Self { face, ..Self::WHOLE }
    }

    #[inline(always)]
    pub(crate) fn in_part(index: usize) -> Self {
        Self { index: Some(index), ..Self::WHOLE }
    }

    /// The spot for the triangle or part at `index` of `collider`. A convex collider ignores `index`.
    #[inline]
    pub(super) fn of(collider: Held, index: usize) -> Self {
        match collider {
            Held::Convex(_) => Self::WHOLE,
            Held::Level(level) => Self::on_face(level.face(index)),
            Held::Compound(_) => Self::in_part(index),
        }
    }

    /// The spot for a result between a query and a collider. `own` is the index of the query's part if that is a
    /// compound, and `other` is that of the collider's triangle or part.
    #[inline]
    pub(super) fn between([query, collider]: [Held; 2], [own, other]: [usize; 2]) -> Self {
        Self {
            query_part: matches!(query, Held::Compound(_)).then_some(own),
            ..Self::of(collider, other)
        }
    }

    #[inline(always)]
    pub(crate) fn face(&self) -> Option<Face> {
        self.face
    }
}
