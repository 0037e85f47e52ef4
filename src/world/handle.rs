use core::fmt;

use bytemuck::{Pod, Zeroable};

use crate::bsp::Face;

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
    /// The word that you gave the collider.
    pub word: u64,
}

impl From<Part> for Handle {
    #[inline]
    fn from(part: Part) -> Self {
        part.collider
    }
}
