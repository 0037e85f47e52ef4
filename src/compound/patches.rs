//! The patch of each two parts, or of a part and a triangle.
//!
//! Each is first found as if the part stood alone. Then either side may [mend](crate::joined) it, as a piece of its
//! surface. Pairs of convex parts are taken some at a time, so that those with a hull fill the lanes.

use core::mem::MaybeUninit;

use super::Compound;
use super::pairs::{Single, each_pair};
use super::search::ENOUGH;
use crate::bsp::{Face, PlacedBsp, StopAtContact, Wanted};
use crate::contact::Manifold;
use crate::hull::{self, AnyConvex, OwnedConvex};
use crate::joined::{
    Among, Fellow, Fellows, Meeting, Memo, Mended, Room, StopAtFellow, Visitor, as_visitor,
};
use crate::lanes::{Backend, Lanes, OCTET, Stack};
use crate::math::Vec3;
use crate::narrow::{FindManifold, Held, Member, Piece, Tables, ask, with_piece};
use crate::seamless::{PieceId, is_alike};
use crate::shape::{Aabb, Primitive};
use crate::tree::Layers;

/// The pairs of parts that wait to fill the lanes.
const WAITING: usize = if f32::SHORT_CIRCUIT { 1 } else { OCTET };

/// Two parts are deep in each other beyond this share of the radii of the balls that fit inside them.
const DEEP: f32 = 1.0 / 4.0;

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

impl<'a> Side<'a> {
    /// Where its piece with the first index meets a `shape`, which has the second on the `other` side.
    #[inline]
    fn meeting(
        &self,
        other: &Side,
        [own, theirs]: [usize; 2],
        shape: &AnyConvex,
    ) -> Option<Meeting<'a>> {
        let ((fellows, layers), met) =
            (self.surface?, PieceId { collider: self.collider, part: own as u32 });
        let visitor = PieceId { collider: other.collider, part: theirs as u32 };
        let own = if let Held::Compound(whole) = other.shape {
            whole.bounds_of(theirs)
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
        Fellow::solid(Member { shape, tables: Tables::ALL })
    }

    #[inline]
    fn bounds(&self, id: PieceId) -> Aabb {
        self.compound().map_or(Aabb::EMPTY, |compound| compound.bounds_of(id.part as usize))
    }
}

/// Writes the manifold of each pair by itself to `out`.
#[inline(never)]
fn manifolds(pairs: &[Waiting], margin: f32, out: &mut [Option<Manifold>; WAITING]) {
    let (mut hulls, mut places, mut len) =
        ([[AnyConvex::of(&Vec3::ZERO); 2]; WAITING], [0; WAITING], 0);
    for (place, ((_, [a, b]), slot)) in pairs.iter().zip(&mut *out).enumerate() {
        match [a.convex(), b.convex()] {
            pair @ ([AnyConvex::Hull(_), other] | [other, AnyConvex::Hull(_)])
                if !matches!(
                    other,
                    AnyConvex::Primitive(Primitive::Aabb(_) | Primitive::Cylinder(_))
                ) =>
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

/// A search for the patches of two sides.
pub(super) struct Patches<'a> {
    pub sides: [Side<'a>; 2],
    pub wanted: Wanted,
    pub memo: &'a mut Memo,
    /// A patch that lies at a seam is left out if it is farther than this.
    pub mended_within: f32,
    /// Whether it ends at a deep patch of a part that has neighbours. To mend those would be slow, and in vain.
    pub gives_up: bool,
    /// Whether one side's word is enough for a patch, and a part that is buried in its compound keeps its own.
    pub is_lenient: bool,
    /// The first patch that is too deep to tell of the whole.
    pub deep: Option<Manifold>,
    /// Whether any two parts have overlapped.
    pub is_sunk: bool,
    /// Whether any patch has lain at a seam.
    pub has_seam: bool,
}

/// Gives `work` a convex shape as the one that meets a surface.
#[inline]
fn visiting<R: Default>(shape: &AnyConvex, mut work: impl FnMut(&dyn Visitor) -> R) -> R {
    with_piece!(AnyConvex, shape, volume => work(as_visitor(volume)), hull => work(hull))
}

impl<'a> Patches<'a> {
    #[inline]
    pub(super) fn new(sides: [Side<'a>; 2], wanted: Wanted, memo: &'a mut Memo) -> Self {
        let mended_within = f32::INFINITY;
        Self {
            sides,
            wanted,
            memo,
            mended_within,
            gives_up: false,
            is_lenient: false,
            deep: None,
            is_sunk: false,
            has_seam: false,
        }
    }

    /// Offers `stop` each, with the first side as its first shape, and tells whether that took one.
    #[inline(never)]
    pub(super) fn offer(&mut self, stop: StopAtParts) -> bool {
        let mut memory = [MaybeUninit::uninit(); WAITING];
        let (mut waiting, mut is_enough) = (Stack::<Waiting>::new(&mut memory), false);
        let pair = [self.sides[0].shape, self.sides[1].shape];
        each_pair(pair, None, self.wanted.margin, &mut |indices @ [i, j], singles| {
            is_enough = match singles {
                [Single::Convex(a), Single::Convex(b)] => {
                    waiting.push_if(true, (indices, [*a, *b]));
                    waiting.len() == WAITING && self.drain(&mut waiting, stop)
                }
                [Single::Level(level), Single::Convex(part)] => {
                    self.on_level((0, level), (j, part), stop)
                }
                [Single::Convex(part), Single::Level(level)] => {
                    self.on_level((1, level), (i, part), stop)
                }
                [Single::Level(_), Single::Level(_)] => false,
            };
            ENOUGH.filter(|_| is_enough)
        });
        is_enough || self.drain(&mut waiting, stop)
    }

    /// Takes note of the `own` manifold of the parts with these `indices`, and tells whether the search ends there.
    #[inline]
    fn ends_at(
        &mut self,
        indices: [usize; 2],
        own: &Manifold,
        is_deep: impl FnOnce() -> bool,
    ) -> bool {
        self.is_sunk |= own.distance() < 0.0;
        if !self.gives_up || own.distance() >= 0.0 || !is_deep() {
            return false;
        }
        self.deep.get_or_insert(*own);
        let has_neighbor = |(side, index): (&Side, usize)| match side.shape {
            Held::Compound(whole) => {
                whole.any_index_near(&whole.bounds_of(index), &mut |other| other != index)
            }
            Held::Convex(_) | Held::Level(_) => false,
        };
        self.sides.iter().zip(indices).any(has_neighbor)
    }

    /// The piece on that `side` is the first shape of its `own` manifold with a `shape`, and has the first index.
    #[inline]
    fn mend(
        &mut self,
        side: usize,
        indices: [usize; 2],
        shape: &AnyConvex,
        own: &Manifold,
    ) -> Mended {
        let (ours, theirs) = (self.sides[side % 2], self.sides[1 - side % 2]);
        let doubt =
            ours.meeting(&theirs, indices, shape).filter(|it| it.is_in_doubt(own, Among::All));
        let Some(meeting) = doubt else { return Mended::Unchanged };
        self.has_seam = true;
        if own.distance() > self.mended_within {
            return Mended::Gone;
        }
        let mended =
            visiting(shape, |it| meeting.mend_in_doubt((it, self.memo), own, self.wanted.margin));
        self.is_sunk |= matches!(&mended, Mended::Changed(it) if it.distance() < 0.0);
        match (mended, ours.shape) {
            (Mended::Gone, Held::Compound(_)) if self.is_lenient => Mended::Unchanged,
            (mended, _) => mended,
        }
    }

    /// Each of two parts visits the other's surface. If those do not agree, other parts have the true contact.
    #[inline]
    fn mend_both(&mut self, [i, j]: [usize; 2], [a, b]: [&AnyConvex; 2], own: &Manifold) -> Mended {
        match [self.mend(0, [i, j], b, own), self.mend(1, [j, i], a, &own.swapped())] {
            [Mended::Unchanged, Mended::Unchanged] => Mended::Unchanged,
            [Mended::Changed(ours), Mended::Changed(theirs)]
                if is_alike(ours.normal, -theirs.normal) =>
            {
                Mended::Changed(ours)
            }
            [Mended::Changed(ours), Mended::Unchanged]
                if self.allows(1, [j, i], a, -ours.normal) =>
            {
                Mended::Changed(ours)
            }
            [Mended::Unchanged, Mended::Changed(theirs)]
                if self.allows(0, [i, j], b, -theirs.normal) =>
            {
                Mended::Changed(theirs.swapped())
            }
            [Mended::Changed(ours), _] if self.is_lenient => Mended::Changed(ours),
            _ => Mended::Gone,
        }
    }

    /// Whether the surface on one `side` allows a `normal` that the other has found. Its piece alone may have left that
    /// one by an edge which is buried here.
    #[inline(never)]
    fn allows(
        &mut self,
        side: usize,
        indices: [usize; 2],
        shape: &AnyConvex,
        normal: Vec3,
    ) -> bool {
        let (ours, theirs) = (self.sides[side % 2], self.sides[1 - side % 2]);
        // A compound's fellows in a world take in the floor that it stands on.
        let parts = OwnParts(ours.shape, ours.collider);
        let ours = if parts.compound().is_some() { parts.side() } else { ours };
        self.is_lenient
            || ours.meeting(&theirs, indices, shape).is_none_or(|meeting| {
                visiting(shape, |visitor| {
                    meeting.allows((visitor, self.memo), normal, self.wanted.margin)
                })
            })
    }

    /// Offers `stop` the contacts of the pairs that are `waiting`, and tells whether that took one.
    #[inline(never)]
    fn drain(&mut self, waiting: &mut Stack<Waiting>, stop: StopAtParts) -> bool {
        let mut found = [None; WAITING];
        manifolds(waiting.as_slice(), self.wanted.margin, &mut found);
        let is_enough = waiting.as_slice().iter().zip(&found).any(|((indices, [a, b]), own)| {
            let Some(own) = own else { return false };
            self.ends_at(*indices, own, || -own.distance() > DEEP * (a.thickness() + b.thickness()))
                || self
                    .mend_both(*indices, [&a.convex(), &b.convex()], own)
                    .offer(own, |it| stop(*indices, it))
        });
        waiting.truncate(0);
        is_enough
    }

    /// The `level` is on one `side`, and the `part` with this `index` on the other.
    #[inline(never)]
    fn on_level(
        &mut self,
        (side, level): (usize, &PlacedBsp),
        (index, owned): (usize, &OwnedConvex),
        stop: StopAtParts,
    ) -> bool {
        let (wanted, part, [ours, theirs]) =
            (self.wanted, &owned.convex(), [side, 1 - side].map(|it| self.sides[it % 2]));
        let meeting = ours.meeting(&theirs, [0, index], part);
        let alone = |stop: StopAtContact| level.contacts_of(part, wanted).offer(stop);
        let mut report = |face: Face, own: &Manifold| {
            let (indices, ordered) = if side == 0 {
                ([face.index, index], *own)
            } else {
                ([index, face.index], own.swapped())
            };
            let Some(triangle) = level.triangle(face.index) else { return false };
            let (triangle, visited, seen) =
                (&AnyConvex::of(&triangle), [index, face.index], &own.swapped());
            // A buried face meets a level once the part before it is through.
            let is_buried = || {
                theirs
                    .meeting(&ours, visited, triangle)
                    .is_some_and(|it| it.is_in_doubt(seen, Among::All))
            };
            let is_deep = || -own.distance() > 2.0 * DEEP * owned.thickness() || is_buried();
            // The triangle visits the compound in its turn. If they do not agree, other parts have the true contact.
            self.ends_at(indices, &ordered, is_deep)
                || match self.mend(1 - side, visited, triangle, seen) {
                    Mended::Unchanged => stop(indices, &ordered),
                    Mended::Changed(it) => {
                        self.is_lenient && stop(indices, &if side == 0 { it.swapped() } else { it })
                    }
                    Mended::Gone => false,
                }
        };
        let Some(meeting) = meeting else { return alone(&mut report) };
        let report =
            &mut |face: Option<Face>, own: &Manifold| face.is_some_and(|face| report(face, own));
        visiting(part, |visitor| {
            meeting.on_level((level, &alone), (visitor, &mut Memo::default()), wanted, report)
        })
    }
}
