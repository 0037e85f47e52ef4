//! The manifolds of two shapes, of which one is a compound: one for each two parts, or for a part and a triangle.
//!
//! Each is first found as if the part stood alone. Then either side may [mend](crate::joined) it, as a piece of its
//! surface. Pairs of convex parts are taken some at a time, so that those with a hull fill the lanes.

use core::mem::MaybeUninit;
use core::ops::ControlFlow;

use super::Compound;
use super::pairs::{Single, each_pair};
use super::search::ENOUGH;
use crate::bsp::{Face, PlacedBsp, StopAtContact, Wanted};
use crate::contact::Manifold;
use crate::error::collectors;
use crate::hull::{self, AnyConvex, OwnedConvex};
use crate::joined::{
    Among, Fellow, Fellows, Meeting, Memo, Mended, Room, StopAtFellow, Visitor, as_visitor,
};
use crate::lanes::{Backend, Lanes, OCTET, Stack};
use crate::math::Vec3;
use crate::math::tolerance::{LIFT, SEAM};
use crate::narrow::{Convex, FindManifold, Held, HullTests, Member, Named, Piece, ask, with_piece};
use crate::seamless::PieceId;
use crate::shape::{Aabb, Primitive, Sphere};
use crate::tree::Layers;

/// The pairs of parts that wait to fill the lanes.
const WAITING: usize = if f32::SHORT_CIRCUIT { 1 } else { OCTET };

/// Two convex parts, after their indices.
type Waiting<'a> = ([usize; 2], [OwnedConvex<'a>; 2]);

/// Takes the indices of two parts or triangles and their manifold, and tells whether that was enough.
pub(crate) type StopAtParts<'a> = &'a mut dyn FnMut([usize; 2], &Manifold) -> bool;

/// One shape of a pair, with the surface that it belongs to.
#[derive(Clone, Copy)]
pub(crate) struct Side<'a> {
    pub shape: Held<'a>,
    /// Its name among its fellows. The other side has another.
    pub collider: u32,
    /// All that it makes one surface with, itself included, and their layers.
    pub surface: Option<(&'a dyn Fellows, Layers)>,
}

/// The parts of a shape that is in no world, under the name of some collider.
pub(crate) struct OwnParts<'a>(pub Held<'a>, pub u32);

impl<'a> OwnParts<'a> {
    /// That shape, which is a surface by itself if it has several parts.
    #[inline]
    pub(crate) fn side(&'a self) -> Side<'a> {
        let has_seams = self.compound().is_some_and(|compound| compound.len() > 1);
        Side { shape: self.0, collider: self.1, surface: has_seams.then_some((self, Layers::NONE)) }
    }

    #[inline]
    fn compound(&self) -> Option<&'a Compound<'a>> {
        if let Held::Compound(compound) = self.0 { Some(compound) } else { None }
    }
}

impl Fellows for OwnParts<'_> {
    #[inline]
    fn any_near(&self, region: &Aabb, stop: StopAtFellow) -> bool {
        let stop = &mut |index: usize| stop(PieceId { collider: self.1, part: index as u32 });
        self.compound().is_some_and(|compound| compound.any_index_near(region, stop))
    }

    #[inline]
    fn get<'a>(&'a self, id: PieceId, room: &'a mut Room<'a>) -> Option<Fellow<'a>> {
        let shape = room.insert(self.compound()?.placed_part(id.part as usize)?).convex();
        Fellow::solid(Member { shape, hull_tests: Some(&HullTests::ALL) })
    }

    #[inline]
    fn bounds(&self, id: PieceId) -> Aabb {
        self.compound().map_or(Aabb::EMPTY, |compound| compound.bounds_of(id.part as usize))
    }
}

/// Offers `stop` each contact, with the first side as its first shape, and tells whether that took one.
#[cfg_attr(not(precompile), inline)]
pub(crate) fn each_contact(
    sides: [Side; 2],
    wanted: Wanted,
    memo: &mut Memo,
    stop: StopAtParts,
) -> bool {
    let mut memory = [MaybeUninit::uninit(); WAITING];
    let (mut waiting, mut is_enough) = (Stack::<Waiting>::new(&mut memory), false);
    let mut contacts = Contacts { sides, wanted, memo };
    each_pair(
        [sides[0].shape, sides[1].shape],
        None,
        wanted.margin,
        &mut |indices @ [i, j], singles| {
            is_enough = match singles {
                [Single::Convex(a), Single::Convex(b)] => {
                    waiting.push_if(true, (indices, [*a, *b]));
                    waiting.len() == WAITING && contacts.drain(&mut waiting, stop)
                }
                [Single::Level(level), Single::Convex(part)] => {
                    contacts.on_level((0, level), (j, &part.convex()), stop)
                }
                [Single::Convex(part), Single::Level(level)] => {
                    contacts.on_level((1, level), (i, &part.convex()), stop)
                }
                [Single::Level(_), Single::Level(_)] => false,
            };
            ENOUGH.filter(|_| is_enough)
        },
    );
    is_enough || contacts.drain(&mut waiting, stop)
}

/// Writes the manifold of each pair by itself to `out`.
#[inline(never)]
fn manifolds(pairs: &[Waiting], margin: f32, out: &mut [Option<Manifold>; WAITING]) {
    let (mut hulls, mut places, mut len) =
        ([[AnyConvex::of(&Vec3::ZERO); 2]; WAITING], [0; WAITING], 0);
    for (place, ((_, [a, b]), slot)) in pairs.iter().zip(&mut *out).enumerate() {
        match [a.convex(), b.convex()] {
            pair @ ([AnyConvex::Hull(_), other] | [other, AnyConvex::Hull(_)])
                if !matches!(other, AnyConvex::Primitive(Primitive::Aabb(_))) =>
            {
                (hulls[len % WAITING], places[len % WAITING], len) = (pair, place, len + 1);
            }
            [a, b] => *slot = ask(FindManifold(margin), &a, &b),
        }
    }
    if len > 0 {
        let (mut found, len) = ([None; WAITING], len.min(WAITING));
        hull::manifolds(&hulls[..len], &[margin; WAITING], &mut found[..len]);
        places.iter().zip(found).take(len).for_each(|(place, found)| out[place % WAITING] = found);
    }
}

struct Contacts<'a> {
    sides: [Side<'a>; 2],
    wanted: Wanted,
    memo: &'a mut Memo,
}

/// Gives `work` a convex shape as the one that meets a surface.
#[inline]
fn visiting<R: Default>(shape: &AnyConvex, mut work: impl FnMut(&dyn Visitor) -> R) -> R {
    with_piece!(AnyConvex, shape, volume => work(as_visitor(volume)), hull => work(hull))
}

impl<'a> Contacts<'a> {
    /// Where the piece with the first of the `indices` on one `side` meets a `shape`, which has the second on the other.
    #[inline]
    fn meeting(
        &self,
        side: usize,
        [own, other]: [usize; 2],
        shape: &AnyConvex,
    ) -> Option<Meeting<'a>> {
        let (ours, theirs) = (&self.sides[side % 2], &self.sides[1 - side % 2]);
        let ((fellows, layers), met) =
            (ours.surface?, PieceId { collider: ours.collider, part: own as u32 });
        let visitor = PieceId { collider: theirs.collider, part: other as u32 };
        let own = if let Held::Compound(whole) = theirs.shape {
            whole.bounds_of(other)
        } else {
            shape.own_bounds()
        };
        Some(Meeting {
            fellows,
            met,
            bounds: fellows.bounds(met),
            own,
            key: (visitor, layers),
            backend: Backend::best(),
        })
    }

    /// The piece on that `side` is the first shape of its `own` manifold.
    #[inline]
    fn mend(
        &mut self,
        side: usize,
        indices: [usize; 2],
        shape: &AnyConvex,
        own: &Manifold,
    ) -> Mended {
        let Some(meeting) = self.meeting(side, indices, shape) else { return Mended::Unchanged };
        visiting(shape, |visitor| {
            meeting.mend((visitor, self.memo), own, self.wanted.margin, Among::All)
        })
    }

    /// Each of two parts visits the other's surface.
    #[inline]
    fn mend_both(&mut self, [i, j]: [usize; 2], [a, b]: [&AnyConvex; 2], own: &Manifold) -> Mended {
        let first = match self.mend(0, [i, j], b, own) {
            Mended::Unchanged => None,
            Mended::Changed(mended) => Some(mended),
            Mended::Gone => return Mended::Gone,
        };
        // A part may leave the first surface by its rim, and so by a side that is buried in the second.
        match self.mend(1, [j, i], a, &first.as_ref().unwrap_or(own).swapped()).swapped() {
            Mended::Unchanged => first.map_or(Mended::Unchanged, Mended::Changed),
            // If both surfaces go on, their other parts have the true contact.
            Mended::Changed(second)
                if !matches!(self.mend(0, [i, j], b, &second), Mended::Unchanged) =>
            {
                Mended::Gone
            }
            second => second,
        }
    }

    /// Offers `stop` the contacts of the pairs that are `waiting`, and tells whether that took one.
    #[inline(never)]
    fn drain(&mut self, waiting: &mut Stack<Waiting>, stop: StopAtParts) -> bool {
        let mut found = [None; WAITING];
        manifolds(waiting.as_slice(), self.wanted.margin, &mut found);
        let is_enough = waiting.as_slice().iter().zip(&found).any(|((indices, [a, b]), own)| {
            let Some(own) = own else { return false };
            let mended = self.mend_both(*indices, [&a.convex(), &b.convex()], own);
            mended.offer(own, |manifold| stop(*indices, manifold))
        });
        waiting.truncate(0);
        is_enough
    }

    /// The `level` is on one `side`, and the `part` with this `index` on the other.
    #[inline(never)]
    fn on_level(
        &mut self,
        (side, level): (usize, &PlacedBsp),
        (index, part): (usize, &AnyConvex),
        stop: StopAtParts,
    ) -> bool {
        let (wanted, meeting) = (self.wanted, self.meeting(side, [0, index], part));
        let alone = |stop: StopAtContact| level.contacts_of(part, wanted).offer(stop);
        let mut report = |face: Face, own: &Manifold| {
            self.mend_on_level((1 - side, index), (level, face), own).offer(own, |manifold| {
                match side {
                    0 => stop([face.index, index], manifold),
                    _ => stop([index, face.index], &manifold.swapped()),
                }
            })
        };
        let Some(meeting) = meeting else { return alone(&mut report) };
        let report =
            &mut |face: Option<Face>, own: &Manifold| face.is_some_and(|face| report(face, own));
        visiting(part, |visitor| {
            meeting.on_level((level, &alone), (visitor, &mut Memo::default()), wanted, report)
        })
    }

    /// A triangle that reaches into a compound may meet a face that is buried there. So it visits the compound in its
    /// turn. It is the first shape of its `own` manifold with the part with this `index`, which is on that `side`.
    #[inline(never)]
    fn mend_on_level(
        &mut self,
        (side, index): (usize, usize),
        (level, face): (&PlacedBsp, Face),
        own: &Manifold,
    ) -> Mended {
        let Some(triangle) = level.triangle(face.index) else { return Mended::Unchanged };
        match self
            .mend(side, [index, face.index], &AnyConvex::of(&triangle), &own.swapped())
            .swapped()
        {
            // The triangle alone may leave by an edge at which the level goes on. Another part has the true contact.
            Mended::Changed(mended) if rises_above(level, &mended, &triangle.aabb()) => {
                Mended::Gone
            }
            mended => mended,
        }
    }
}

/// Whether the level goes on in front of the deepest point of a `manifold`, which is on a triangle with these `bounds`.
#[inline]
fn rises_above(level: &PlacedBsp, manifold: &Manifold, bounds: &Aabb) -> bool {
    let (point, gap) =
        (manifold.deepest().point_a, bounds.size().max_abs() * LIFT + bounds.max_abs() * SEAM);
    let rises = |corner: Vec3| manifold.normal.dot(corner - point) > 4.0 * gap;
    let has_higher = &mut |face: Face| {
        level.triangle(face.index).is_some_and(|it| it.corners().into_iter().any(rises))
    };
    level.faces(&Sphere::new(point, gap).aabb()).offer(has_higher)
}

/// The contacts of two shapes that are in no world.
#[cfg_attr(not(precompile), inline)]
fn each_own_contact([first, second]: [Held; 2], wanted: Wanted, stop: StopAtParts) -> bool {
    let (first, second) = (OwnParts(first, 0), OwnParts(second, 1));
    each_contact([first.side(), second.side()], wanted, &mut Memo::default(), stop)
}

/// Ties go to the lowest indices.
#[cfg_attr(not(precompile), inline)]
pub(crate) fn deepest_manifold(pair: [Held; 2], margin: f32) -> Named<Manifold> {
    let mut deepest: Named<Manifold> = None;
    each_own_contact(pair, Wanted::within(margin), &mut |indices, manifold| {
        if deepest
            .is_none_or(|(known, best)| (manifold.distance(), indices) < (best.distance(), known))
        {
            deepest = Some((indices, *manifold));
        }
        false
    });
    deepest
}

/// The contacts of a compound with another shape. Nothing runs until you ask for them.
///
/// Each two parts come at most once, in an order that is the same on every back end. It may change between releases.
///
/// ```
/// use widehit::{Aabb, BakedCompound, Vec3};
///
/// let tiles = [0.0, 1.0].map(|x| Aabb::new([x, -1.0, 0.0], [x + 1.0, 0.0, 1.0]));
/// let floor = BakedCompound::new(&tiles)?;
/// // It is sunk deeper than it reaches over the seam.
/// let chest = Aabb::new([0.5, -0.1, 0.25], [1.01, 0.5, 0.75]);
/// floor.compound().contacts(&chest, 0.0).for_each(|_, patch| assert_eq!(patch.normal, Vec3::Y));
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "this only describes a search"]
pub struct CompoundContacts<'a, S> {
    compound: Compound<'a>,
    other: S,
    wanted: Wanted,
}

impl<'a> Compound<'a> {
    /// The manifold of each part that is within `margin` of `other`, which may be a compound or a level too.
    ///
    /// This compound is the first shape. Parts that lie flush make one surface, so no normal comes from a seam between
    /// them. A point's id tells it from the others of the same two parts. A negative or NaN margin counts as zero.
    pub fn contacts<S: Convex>(&self, other: &S, margin: f32) -> CompoundContacts<'a, S::OwnShape> {
        CompoundContacts {
            compound: *self,
            other: *other.own_shape(),
            wanted: Wanted::within(margin),
        }
    }

    /// The level is the first shape.
    #[inline]
    pub(crate) fn on_level(&self, level: &PlacedBsp, wanted: Wanted, stop: StopAtParts) -> bool {
        each_own_contact(
            [Held::Level(level), Held::Compound(self)],
            Wanted { is_outermost: false, ..wanted },
            stop,
        )
    }
}

impl<S: Piece> CompoundContacts<'_, S> {
    /// Gives each part one manifold for each plane of a level, as [its own](crate::LevelContacts::merged) contacts can.
    pub fn merged(self) -> Self {
        Self { wanted: self.wanted.merged(), ..self }
    }

    collectors!(
        "pairs of parts and their manifolds",
        |parts: [usize; 2], manifold: &Manifold| -> Option<([usize; 2], Manifold)> {
            Some((parts, *manifold))
        },
        by | this,
        stop | this.offer(stop)
    );

    #[inline]
    fn offer(&self, stop: StopAtParts) -> bool {
        Held::of(&self.other).is_some_and(|other| {
            each_own_contact([Held::Compound(&self.compound), other], self.wanted, stop)
        })
    }
}
