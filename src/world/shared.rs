//! Shapes of any kind behind a count of references.
//!
//! A `Hull` or a `Bsp` borrows its data. `self_cell` lets one allocation hold both, and hands out only borrows of it.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::panic::AssertUnwindSafe;

use self_cell::{MutBorrow, self_cell};

use super::AnyShape;
use super::compounds::as_any_shape;
use super::shape::Store;
use super::tables::WorldTables;
use crate::bsp::{Baked, Bsp, HeightField, PlacedBsp};
use crate::compound::{BakedCompound, Compound};
use crate::error::{Error, try_lengthen};
use crate::hull::{BakedHull, Hull, OwnedConvex};
use crate::lanes::Chunk;
use crate::math::{self, Placement, Vec3};
use crate::shape::{Aabb, Primitive, with_volumes};

self_cell!(
    struct OpenHull {
        owner: BakedHull,
        #[covariant]
        dependent: Hull,
    }
);

self_cell!(
    struct OpenCompound {
        owner: BakedCompound,
        #[covariant]
        dependent: Compound,
    }
);

/// The memory that a level is unpacked into. It is unwind safe because nothing writes to it afterwards, so no panic can
/// leave it half changed.
type UnpackedMemory = AssertUnwindSafe<MutBorrow<Vec<Chunk>>>;

self_cell!(
    struct OpenLevel {
        owner: (Baked, UnpackedMemory),
        #[covariant]
        dependent: Bsp,
    }
);

self_cell!(
    struct OpenField {
        owner: HeightField<'static>,
        #[covariant]
        dependent: Bsp,
    }
);

enum Asset {
    /// A volume, a hull or a compound carries the table of its collision tests, so that a program without one does not
    /// link them.
    Volume(Primitive, WorldTables),
    Hull(OpenHull, WorldTables),
    Compound(OpenCompound, WorldTables),
    Level(OpenLevel),
    Field(OpenField),
}

impl Asset {
    #[inline]
    fn shape(&self, Setting { placement, ignored, radius }: Setting) -> AnyShape<'_> {
        let level = match self {
            Self::Volume(volume, _) => return placed_volume(*volume, &placement),
            Self::Hull(hull, _) => {
                return hull.borrow_dependent().rounded(radius).posed(placement).into();
            }
            Self::Compound(compound, _) => return compound.borrow_dependent().at(placement).into(),
            Self::Level(level) => level.borrow_dependent(),
            Self::Field(field) => field.borrow_dependent(),
        };
        PlacedBsp::from(level).at(placement).ignoring(ignored).into()
    }

    fn height_field(&self) -> Option<&HeightField<'static>> {
        match self {
            Self::Field(field) => Some(field.borrow_owner()),
            Self::Volume(..) | Self::Hull(..) | Self::Compound(..) | Self::Level(_) => None,
        }
    }
}

#[inline]
fn placed_volume(volume: Primitive, at: &Placement) -> AnyShape<'static> {
    let own = OwnedConvex::Primitive(volume);
    let placed = match volume {
        _ if at.is_identity() => as_any_shape(own),
        // No OBB can stand for an empty or an endless box.
        Primitive::Aabb(aabb) if aabb.is_empty() || !aabb.size().is_finite() => {
            Some(aabb.transform(at.affine()).into())
        }
        _ => as_any_shape(own.placed(at)),
    };
    // As for any other shape, a scale of zero leaves nothing.
    placed.filter(|_| at.scale > 0.0).unwrap_or(Aabb::EMPTY.into())
}

/// A shape of any kind that owns its data, in some place. An [`OwningWorld`](crate::OwningWorld) can hold it.
///
/// Its clones and its placed copies share the data, which is freed with the last of them.
///
/// ```
/// use widehit::{BakedHull, SharedShape};
///
/// let barrel = SharedShape::from(BakedHull::cylinder(0.5, 1.0, 16)?);
/// let other = barrel.placed([4.0, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0], 1.0);
/// drop(barrel);
/// assert!(other.shape().intersects(&[4.0, 0.0, 0.0]));
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone)]
pub struct SharedShape {
    asset: Arc<Asset>,
    setting: Setting,
}

/// The state of one instance of a shared shape: its placement, the tags that a level ignores, and a hull's radius.
#[derive(Clone, Copy)]
pub(super) struct Setting {
    placement: Placement,
    ignored: u32,
    radius: f32,
}

macro_rules! shared_volumes {
    ($($volume:ident),*) => {$(
        impl From<crate::$volume> for SharedShape {
            /// The volume is in the shape's own frame, from which [`placed`](Self::placed) moves it. That turns an AABB
            /// into an OBB, but one that is endless gives the AABB around it.
            #[inline]
            fn from(volume: crate::$volume) -> Self {
                Self::new(Asset::Volume(Primitive::$volume(volume), crate::$volume::TABLES))
            }
        }
    )*};
}

with_volumes!(shared_volumes!());

impl From<BakedHull> for SharedShape {
    #[inline]
    fn from(hull: BakedHull) -> Self {
        Self::new(Asset::Hull(OpenHull::new(hull, BakedHull::hull), Hull::TABLES))
    }
}

impl From<BakedCompound> for SharedShape {
    #[inline]
    fn from(compound: BakedCompound) -> Self {
        Self::new(Asset::Compound(
            OpenCompound::new(compound, BakedCompound::compound),
            Compound::TABLES,
        ))
    }
}

impl From<Baked> for SharedShape {
    /// The level is queried in place. [`unpacked`](Self::unpacked) is faster, and larger.
    #[inline]
    fn from(level: Baked) -> Self {
        let owner = (level, AssertUnwindSafe(MutBorrow::new(Vec::new())));
        Self::new(Asset::Level(OpenLevel::new(owner, |(level, _)| level.bsp())))
    }
}

impl From<HeightField<'static>> for SharedShape {
    #[inline]
    fn from(field: HeightField<'static>) -> Self {
        Self::new(Asset::Field(OpenField::new(field, |field| field.bsp())))
    }
}

impl SharedShape {
    fn new(asset: Asset) -> Self {
        Self {
            asset: Arc::new(asset),
            setting: Setting { placement: Placement::IDENTITY, ignored: 0, radius: 0.0 },
        }
    }

    /// A level with an [unpacked](Bsp::unpack) copy.
    ///
    /// # Errors
    /// If the heap has no room for that.
    pub fn unpacked(level: Baked) -> Result<Self, Error> {
        let mut memory = Vec::new();
        try_lengthen(&mut memory, level.bsp().unpacked_chunks(), Chunk::ZERO)?;
        let owner = (level, AssertUnwindSafe(MutBorrow::new(memory)));
        let open =
            OpenLevel::try_new(owner, |(level, memory)| level.bsp().unpack(memory.0.borrow_mut()))?;
        Ok(Self::new(Asset::Level(open)))
    }

    /// As for [`Hull::placed`] and [`Bsp::placed`]. It replaces the placing that this has.
    #[must_use]
    pub fn placed(
        &self,
        position: impl Into<Vec3>,
        rotation: impl Into<[f32; 4]>,
        scale: f32,
    ) -> Self {
        self.with(Setting {
            placement: Placement::turned(position.into(), rotation.into(), scale),
            ..self.setting
        })
    }

    /// As for [`Hull::placed_along`] and [`Bsp::placed_along`]. It replaces the placing that this has.
    #[must_use]
    pub fn placed_along(
        &self,
        position: impl Into<Vec3>,
        axes: [impl Into<Vec3>; 3],
        scale: f32,
    ) -> Self {
        let placement = Placement::along(position.into(), axes.map(Into::into), scale);
        self.with(Setting { placement, ..self.setting })
    }

    /// As for [`Bsp::ignoring`]. Only a level or a height field has tags.
    #[must_use]
    pub fn ignoring(&self, mask: u32) -> Self {
        self.with(Setting { ignored: self.setting.ignored | mask, ..self.setting })
    }

    /// A copy with this radius if it is a hull, as for [`Hull::rounded`]. Any other shape stays as it is.
    ///
    /// ```
    /// # use widehit::{BakedHull, Layers, OwningWorld, SharedShape};
    /// let (mut world, cone) = (OwningWorld::new(), SharedShape::from(BakedHull::cone(1.0, 2.0, 16)?));
    /// let handle = world.insert(&cone, Layers::ALL, 0)?;
    /// assert!(!world.view().overlaps(&[0.0, 1.25, 0.0]));
    /// world.set(handle, cone.rounded(0.5))?;
    /// assert!(world.view().overlaps(&[0.0, 1.25, 0.0]));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    #[must_use]
    pub fn rounded(&self, radius: f32) -> Self {
        self.with(Setting { radius, ..self.setting })
    }

    /// The shape, to query or to query with.
    #[inline]
    pub fn shape(&self) -> AnyShape<'_> {
        self.asset.shape(self.setting)
    }

    /// Its height field, in that one's own frame, if it is one.
    pub fn height_field(&self) -> Option<&HeightField<'static>> {
        self.asset.height_field()
    }

    fn with(&self, setting: Setting) -> Self {
        Self { asset: Arc::clone(&self.asset), setting }
    }
}

debug_summary!(SharedShape, |it| shape: it.shape());

self_cell!(
    struct PlacedAsset {
        owner: Arc<Asset>,
        #[covariant]
        dependent: Instance,
    }
);

struct Instance<'a> {
    shape: AnyShape<'a>,
    setting: Setting,
}

/// A shared shape as a world holds it: the reference to its data, beside an `AnyShape` that borrows the data for
/// searches to read.
pub(super) struct OwnedShape(PlacedAsset);

impl OwnedShape {
    #[inline]
    pub(super) fn new(SharedShape { asset, setting }: SharedShape) -> Self {
        Self(PlacedAsset::new(asset, |asset| Instance { shape: asset.shape(setting), setting }))
    }

    #[inline]
    pub(super) fn of_field(field: HeightField<'static>, setting: Setting) -> Self {
        Self::new(SharedShape { setting, ..field.into() })
    }

    #[inline]
    pub(super) fn shape(&self) -> &AnyShape<'_> {
        &self.0.borrow_dependent().shape
    }

    #[inline]
    pub(super) fn shared(&self) -> SharedShape {
        SharedShape {
            asset: Arc::clone(self.0.borrow_owner()),
            setting: self.0.borrow_dependent().setting,
        }
    }

    pub(super) fn tables(&self) -> WorldTables {
        match **self.0.borrow_owner() {
            Asset::Volume(_, tests) | Asset::Hull(_, tests) | Asset::Compound(_, tests) => tests,
            Asset::Level(_) | Asset::Field(_) => WorldTables::NONE,
        }
    }

    /// Replaces this shape with `new`, and returns whether the two differ. If they share their data, as in a move, it
    /// touches neither the heap nor the reference count.
    #[inline]
    pub(super) fn set(&mut self, new: &SharedShape) -> bool {
        let (Setting { placement, ignored, radius }, setting) =
            (self.0.borrow_dependent().setting, new.setting);
        if !Arc::ptr_eq(self.0.borrow_owner(), &new.asset) {
            *self = Self::new(new.clone());
        } else if math::is_same(&placement, &setting.placement)
            && (ignored, radius.to_bits()) == (setting.ignored, setting.radius.to_bits())
        {
            return false;
        } else {
            self.0.with_dependent_mut(|asset, it| {
                *it = Instance { shape: asset.shape(setting), setting }
            });
        }
        true
    }

    pub(super) fn is_height_field(&self) -> bool {
        self.0.borrow_owner().height_field().is_some()
    }

    /// Takes out the height field with its setting, or `None` for any other shape. The field is copied if anything else
    /// shares it.
    pub(super) fn into_height_field(self) -> Option<(HeightField<'static>, Setting)> {
        let setting = self.0.borrow_dependent().setting;
        let field = match Arc::try_unwrap(self.0.into_owner()) {
            Ok(Asset::Field(field)) => field.into_owner(),
            Ok(Asset::Volume(..) | Asset::Hull(..) | Asset::Compound(..) | Asset::Level(_)) => {
                return None;
            }
            Err(asset) => asset.height_field()?.clone(),
        };
        Some((field, setting))
    }
}

impl Clone for OwnedShape {
    fn clone(&self) -> Self {
        Self::new(self.shared())
    }
}
