//! Writes the stored form of a compound, with no memory but that.
//!
//! The tree is implicit, so all that is chosen is the order of the parts. They are halved again and again by their
//! centres, along the axis on which those spread most, and always at a multiple of a block's span.

#[cfg(feature = "alloc")]
use alloc::{boxed::Box, vec::Vec};

use bytemuck::must_cast_slice_mut;

use super::Compound;
#[cfg(feature = "alloc")]
use super::format::CompoundLoadError;
use super::format::{
    BOX, Block, CAPSULE, CYLINDER, HEADER, HULL, MAGIC, MAX_HULL_WORDS, Plan, Record, SPHERE,
    Sections, VERSION, Word, are_square, is_unit, merged, number, sound_bounds, tiers,
};
use crate::error::{Error, prefix};
use crate::fixed::{Assured, broken, sort_by_key, take_mut};
use crate::hull::{AnyConvex, Hull, OwnedConvex};
use crate::kernel::Body;
use crate::lanes::OCTET;
use crate::math::tolerance::TOLERANCE;
use crate::math::{self, Placement, Vec3, orthonormalize};
use crate::narrow::{Convex, Piece};
use crate::shape::{Aabb, AsPrimitive, Cylinder, Layout, Obb, Primitive};

/// A part shares a stored hull if that is among this many most recently stored.
const SHARED: usize = 32;

/// Takes a part, which is `None` if it is not convex.
pub(crate) type VisitShape<'a> = &'a mut dyn FnMut(Option<AnyConvex>);
/// A callback that takes a part's index, bounds and record, and its hull if that has yet to be stored.
type VisitRecord<'a> = &'a mut dyn FnMut(usize, Aabb, Record, Option<&Hull>);

/// The caller's shapes, with their type erased. `with` passes the shape at an index to a callback.
#[derive(Clone, Copy)]
pub(crate) struct Parts<'a> {
    pub len: usize,
    pub with: &'a dyn Fn(usize, VisitShape),
}

/// Calls `work` with `shapes` as type-erased `Parts`.
fn as_parts<R>(shapes: &[impl Convex], work: impl FnOnce(Parts) -> R) -> R {
    let with = &|index: usize, visit: VisitShape| {
        shapes.get(index).map(|shape| visit(shape.own_shape().convex())).assured();
    };
    work(Parts { len: shapes.len(), with })
}

impl Parts<'_> {
    /// Calls `work` with the stored form of the part at `index`, and its bounds. Fails if that part is not valid.
    fn stored<R>(
        &self,
        index: usize,
        mut work: impl FnMut(&OwnedConvex, Aabb) -> R,
    ) -> Result<R, Error> {
        let mut result = Err("must be a sphere, a box, a capsule, a cylinder or a hull");
        (self.with)(index, &mut |shape| {
            if let Some(part) = shape.and_then(as_stored) {
                let bounds =
                    sound_bounds(&part).ok_or("must not be empty, and must lie within 2^30");
                result = bounds.map(|bounds| work(&part, bounds));
            }
        });
        result.map_err(|rule| Error::BadPart { index, rule })
    }

    fn each(&self, visit: VisitRecord) -> Result<Plan, Error> {
        Error::check_count(self.len, Compound::MAX_PARTS)?;
        // `owners` is a ring with the index of the first part that uses each of the most recently stored hulls.
        let (mut plan, mut owners) = (Plan { parts: self.len, ..Plan::default() }, [0; SHARED]);
        for index in 0..self.len {
            self.stored(index, |part, bounds| {
                let OwnedConvex::Hull(hull) = part else {
                    return visit(index, bounds, record(part, 0), None);
                };
                let mut latest = (plan.hulls.saturating_sub(SHARED)..plan.hulls).rev();
                let known = latest.find(|known| self.has_hull(owners[known % SHARED], hull));
                visit(
                    index,
                    bounds,
                    record(part, known.unwrap_or(plan.hulls)),
                    known.is_none().then_some(hull),
                );
                if known.is_none() {
                    owners[plan.hulls % SHARED] = index;
                    (plan.hulls, plan.hull_words) =
                        (plan.hulls + 1, plan.hull_words + hull.stored_words());
                }
            })?;
            Error::check_count(plan.hull_words, MAX_HULL_WORDS)?;
        }
        Ok(plan)
    }

    fn has_hull(&self, index: usize, hull: &Hull) -> bool {
        let mut is_same = false;
        (self.with)(index, &mut |shape| {
            is_same = matches!(shape, Some(AnyConvex::Hull(own)) if own.is_stored_as(hull))
        });
        is_same
    }

    /// Writes the stored form to the memory that `lend` gives for its length.
    pub(crate) fn bake<'m>(
        &self,
        lend: impl FnOnce(usize) -> Result<&'m mut [u8], Error>,
    ) -> Result<&'m [u8], Error> {
        let plan = self.plan()?;
        let bytes = lend(plan.bytes())?;
        self.write(&plan, bytes).map(|()| &*bytes)
    }

    fn plan(&self) -> Result<Plan, Error> {
        self.each(&mut |_, _, _, _| ())
    }

    /// Writes the stored form to `bytes`, which must be as long as `plan` says.
    fn write(&self, plan: &Plan, bytes: &mut [u8]) -> Result<(), Error> {
        let words = bytes.as_chunks_mut::<4>().0;
        let rest = &mut &mut *words;
        let header = [VERSION, 0, plan.parts as u32, plan.hulls as u32, plan.hull_words as u32]
            .map(u32::to_le_bytes);
        take_mut::<Word, _>(rest, HEADER)
            .iter_mut()
            .zip([MAGIC].into_iter().chain(header))
            .for_each(|(slot, word)| *slot = word);
        let (blocks, order): (&mut [Block], &mut [Word]) =
            (take_mut(rest, plan.blocks()), take_mut(rest, plan.parts));
        let (records, starts): (&mut [Record], &mut [Word]) =
            (take_mut(rest, plan.parts), take_mut(rest, plan.hulls + 1));

        // The parts are sorted in the memory of the blocks, which are not in use yet.
        let items: &mut [Item] = take_mut(&mut must_cast_slice_mut::<_, Word>(blocks), plan.parts);
        starts.fill([0; 4]);
        let (mut ends, mut end) = (starts.iter_mut().skip(1), 0);
        self.each(&mut |index, bounds, record, hull| {
            let Vec3 { x, y, z } = bounds.center();
            let item = [x.to_bits(), y.to_bits(), z.to_bits(), index as u32].map(u32::to_le_bytes);
            items
                .get_mut(index)
                .zip(records.get_mut(index))
                .map(|(a, b)| (*a, *b) = (item, record))
                .assured();
            if let Some(hull) = hull {
                hull.store(take_mut(rest, hull.stored_words()));
                end += hull.stored_words() as u32;
                ends.next().map(|slot| *slot = end.to_le_bytes()).assured();
            }
        })?;
        sort_spatially(items);
        order.iter_mut().zip(items).for_each(|(slot, item)| *slot = item[3]);

        blocks.fill([[f32::NAN.to_le_bytes(); OCTET]; 6]);
        for (slot, index) in order.iter().copied().map(number).enumerate() {
            // The padding lets a later release round a part's bounds in another way, and still open this data.
            let bounds =
                self.stored(index, |_, bounds| bounds.inflated(bounds.max_abs() * TOLERANCE))?;
            set_bound(blocks, slot, &bounds);
            records
                .get_mut(index)
                .map(|it| it[0] = (u32::from(it[0][0]) | (slot as u32) << 8).to_le_bytes())
                .assured();
        }
        for (start, len) in tiers(plan.parts).filter(|&(_, len)| len > 1) {
            for child in 0..len {
                let bounds = blocks.get(start + child).map(merged).assured();
                set_bound(blocks, (start + len) * OCTET + child, &bounds);
            }
        }
        math::seal(words);
        Ok(())
    }
}

/// Converts a shape to the form that is stored: an AABB becomes an OBB, and axes are made orthonormal. `None` for a
/// triangle.
fn as_stored<'a>(shape: AnyConvex<'a>) -> Option<OwnedConvex<'a>> {
    let squared = |axes: [Vec3; 3]| {
        if are_square(axes) { axes } else { orthonormalize(axes).unwrap_or(axes) }
    };
    let primitive = match shape {
        AnyConvex::Hull(hull) => {
            let Placement { position, axes, scale } = hull.placement();
            return Some(OwnedConvex::Hull(hull.centered(position, squared(axes), scale)));
        }
        AnyConvex::Primitive(primitive) => primitive,
    };
    let volume = match primitive {
        Primitive::Triangle(_) => return None,
        Primitive::Aabb(aabb) if aabb.is_empty() => Obb::EMPTY.primitive(),
        Primitive::Aabb(aabb) => Obb::around(&aabb).primitive(),
        Primitive::Obb(obb) => Obb { axes: squared(obb.axes), ..obb }.primitive(),
        Primitive::Cylinder(it) if !is_unit(it.axis) => {
            Cylinder::new(it.center, it.axis, it.half_height, it.radius).primitive()
        }
        Primitive::Sphere(_) | Primitive::Capsule(_) | Primitive::Cylinder(_) => primitive,
    };
    Some(OwnedConvex::Primitive(volume))
}

/// The record of a part that is [as stored](as_stored), without its slot. A hull's record refers to `hull_index`.
fn record(part: &OwnedConvex, hull_index: usize) -> Record {
    let mut record = Record::default();
    let mut write = |kind: u32, fields: &[f32]| {
        let words = [kind].into_iter().chain(fields.iter().map(|field| field.to_bits()));
        record.iter_mut().zip(words).for_each(|(slot, word)| *slot = word.to_le_bytes());
    };
    match part {
        OwnedConvex::Primitive(volume) => match volume {
            Primitive::Sphere(sphere) => write(SPHERE, sphere.fields()),
            Primitive::Capsule(capsule) => write(CAPSULE, capsule.fields()),
            Primitive::Cylinder(cylinder) => write(CYLINDER, cylinder.fields()),
            Primitive::Obb(obb) => write(BOX, obb.fields()),
            Primitive::Aabb(_) | Primitive::Triangle(_) => broken(),
        },
        OwnedConvex::Hull(hull) => {
            let Placement { position, axes, scale } = hull.placement();
            write(
                HULL,
                Obb {
                    center: position,
                    half_extents: Vec3::new(scale, 0.0, hull.own_radius()),
                    axes,
                }
                .fields(),
            );
            record[5] = (hull_index as u32).to_le_bytes();
        }
    }
    record
}

/// A part's centre, and its index.
type Item = [Word; 4];

fn sort_spatially(items: &mut [Item]) {
    let center = |item: &Item| Vec3::from_fields(|axis| f32::from_le_bytes(item[axis % 4]));
    let mut span = items.len().next_power_of_two();
    while span > OCTET {
        for run in items.chunks_mut(span) {
            let spread =
                run.iter().fold(Aabb::EMPTY, |all, item| all.merge(&center(item).aabb())).size();
            let axis = spread.to_array().iter().position(|&it| it == spread.max_abs()).unwrap_or(0);
            sort_by_key(run, |item| {
                // Flipping the other bits of a negative float puts all in the order of their values.
                let bits = u32::from_le_bytes(item[axis % 4]) as i32;
                let ordered = (bits ^ (bits >> 31 | i32::MIN)) as u32;
                u64::from(ordered) << 32 | number(item[3]) as u64
            });
        }
        span /= 2;
    }
}

/// Writes `bounds` to one `lane`, which is counted through all the `blocks`.
fn set_bound(blocks: &mut [Block], lane: usize, bounds: &Aabb) {
    let columns = blocks.get_mut(lane / OCTET).into_iter().flatten();
    columns
        .zip(bounds.fields())
        .for_each(|(column, field)| column[lane % OCTET] = field.to_le_bytes());
}

impl<'a> Compound<'a> {
    /// The bytes that [`new`](Self::new) needs for these parts: 96 for each at most, 1.2 KiB besides, and their hulls'.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn bytes_for(parts: &[impl Convex]) -> Result<usize, Error> {
        as_parts(parts, |parts| Ok(parts.plan()?.bytes()))
    }

    /// The compound of some volumes and hulls, each where it is placed. It needs no heap.
    ///
    /// This writes the stored form to the front of `memory`, hulls and all, and borrows only that. To mix kinds, give
    /// it [`AnyShape`](crate::AnyShape)s. The parts may overlap, and keep their indices.
    ///
    /// ```
    /// use widehit::{Compound, Sphere};
    ///
    /// let mut memory = [0; 512];
    /// let dumbbell = Compound::new(&[-1.0, 1.0].map(|x| Sphere::new([x, 0.0, 0.0], 0.25)), &mut memory)?;
    /// assert!(dumbbell.intersects(&[1.0, 0.0, 0.0]) && !dumbbell.intersects(&[0.0; 3]));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If a part is of another kind, is empty or lies beyond 2^30, there are more than [`MAX_PARTS`](Self::MAX_PARTS),
    /// or `memory` is shorter than [`bytes_for`](Self::bytes_for) them.
    pub fn new(parts: &[impl Convex], memory: &'a mut [u8]) -> Result<Self, Error> {
        let bytes = as_parts(parts, |parts| parts.bake(|len| prefix(memory, len)))?;
        Ok(Self::opened(Sections::of(bytes).ok().assured()))
    }
}

/// A compound that owns its data. [`compound`](Self::compound) lends it to queries, and [`as_bytes`](Self::as_bytes)
/// gives its stored form.
///
/// ```
/// use widehit::{BakedCompound, BakedHull, Compound};
///
/// let wheel = BakedHull::cylinder(0.5, 0.2, 16)?;
/// let axle = [-1.0, 1.0].map(|y| wheel.hull().placed([0.0, y, 0.0], [0.0, 0.0, 0.0, 1.0], 1.0));
/// let baked = BakedCompound::new(&axle)?;
/// assert_eq!(Compound::from_bytes(baked.as_bytes()).unwrap().len(), 2);
/// # Ok::<(), widehit::Error>(())
/// ```
#[cfg(feature = "alloc")]
#[derive(Clone, PartialEq, Eq)]
pub struct BakedCompound {
    bytes: Box<[u8]>,
}

#[cfg(feature = "alloc")]
impl BakedCompound {
    /// As for [`Compound::new`], on the heap. The same parts give the same bytes on every processor.
    ///
    /// # Errors
    /// As for [`Compound::new`], or if the heap has no room.
    pub fn new(parts: &[impl Convex]) -> Result<Self, Error> {
        as_parts(parts, |parts| {
            let (plan, mut bytes) = (parts.plan()?, Vec::new());
            crate::error::try_lengthen(&mut bytes, plan.bytes(), 0)?;
            parts.write(&plan, &mut bytes).map(|()| Self { bytes: bytes.into() })
        })
    }

    /// Copies and checks a stored compound.
    ///
    /// # Errors
    /// As for [`Compound::from_bytes`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, CompoundLoadError> {
        Compound::from_bytes(bytes).map(|_| Self { bytes: bytes.into() })
    }

    /// The compound, placed as its parts were. This checks and copies nothing.
    pub fn compound(&self) -> Compound<'_> {
        Compound::opened(Sections::of(&self.bytes).ok().assured())
    }

    /// The stored form, for [`Compound::from_bytes`].
    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }
}

#[cfg(feature = "alloc")]
impl AsRef<[u8]> for BakedCompound {
    fn as_ref(&self) -> &[u8] {
        self.as_bytes()
    }
}

#[cfg(feature = "alloc")]
debug_summary!(BakedCompound, |it| parts: it.compound().len(), bytes: it.bytes.len());
