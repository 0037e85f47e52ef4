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

/// The most pairs of parts that are buffered to fill the lanes.
const WAITING: usize = if f32::SHORT_CIRCUIT { 1 } else { OCTET };

/// Two parts are deep in each other if their depth exceeds this fraction of the summed radii of the balls that fit
/// inside them.
const DEEP: f32 = 1.0 / 4.0;

/// A buffered pair: the indices of two convex parts, and the parts.
type Waiting<'a> = ([usize; 2], [OwnedConvex<'a>; 2]);

/// A callback that takes the indices of two parts or triangles and their manifold, and returns true to stop.
pub(crate) type StopAtParts<'a> = &'a mut dyn FnMut([usize; 2], &Manifold) -> bool;

/// One shape of a pair, with the surface that it belongs to.
#[derive(Clone, Copy)]
pub(crate) struct Side<'a> {
    pub shape: Held<'a>,
    /// The shape's collider id among its fellows, which must differ from the other side's.
    pub collider: u32,
    /// The fellows that the shape makes one surface with, itself included, and their layers.
    pub surface: Option<(&'a dyn Fellows, Layers)>,
}

/// The parts of one shape as each other's only fellows, with no world around them, and the collider id that they go by.
pub(crate) struct OwnParts<'a>(pub Held<'a>, pub u32);

impl<'a> OwnParts<'a> {
    /// The shape as one side of a pair. It has a surface only if it is a compound of several parts.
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
    /// The meeting of this side's piece `own` with `shape`, which is the piece `theirs` of the `other` side. `None` if
    /// this side has no surface.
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

/// Writes each pair's own, unmended manifold to `out`.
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
    /// Whether the search ends at a deep patch of a part that has neighbours. Mending those would be slow, and in vain.
    pub gives_up: bool,
    /// Whether a patch mended by one side stands without the other's agreement, and a part that is buried in its
    /// compound keeps its own patch.
    pub is_lenient: bool,
    /// The first patch found that is too deep to show how the whole shapes separate. It is set only if `gives_up`.
    pub deep: Option<Manifold>,
    /// Whether any two parts have overlapped.
    pub is_sunk: bool,
    /// Whether any patch has lain at a seam.
    pub has_seam: bool,
}

/// Calls `work` with a convex `shape` as a `Visitor`, the shape that meets a surface.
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

    /// Calls `stop` with each patch, whose first shape is the first side. Returns whether `stop` or `gives_up` ended
    /// the search.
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

    /// Records whether the unmended manifold `own` of the parts at `indices` is sunk or deep, and returns whether the
    /// search gives up there.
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

    /// Mends the manifold `own` against the surface of one `side`. That side's piece is the manifold's first shape and
    /// has the first of `indices`; `shape` is the other piece.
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

    /// Mends the manifold `own` of two parts against each side's surface in turn. If the results disagree the patch is
    /// dropped, since other parts have the true contact.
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

    /// Whether the surface on this `side` allows a `normal` that the other side's mending found. This side's piece
    /// alone may have left the other surface by an edge that is buried here.
    #[inline(never)]
    fn allows(
        &mut self,
        side: usize,
        indices: [usize; 2],
        shape: &AnyConvex,
        normal: Vec3,
    ) -> bool {
        let (ours, theirs) = (self.sides[side % 2], self.sides[1 - side % 2]);
        // Use only a compound's own parts: its fellows in a world would include the floor that it stands on.
        let parts = OwnParts(ours.shape, ours.collider);
        let ours = if parts.compound().is_some() { parts.side() } else { ours };
        self.is_lenient
            || ours.meeting(&theirs, indices, shape).is_none_or(|meeting| {
                visiting(shape, |visitor| {
                    meeting.allows((visitor, self.memo), normal, self.wanted.margin)
                })
            })
    }

    /// Empties `waiting`, and calls `stop` with each pair's mended manifold. Returns whether the search has ended.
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

    /// Calls `stop` with the mended contacts between `level`, which is on this `side`, and the other side's part at
    /// `index`. Returns whether the search has ended.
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
            // A part's buried face meets the level only once the part in front has sunk through, so that counts as
            // deep.
            let is_buried = || {
                theirs
                    .meeting(&ours, visited, triangle)
                    .is_some_and(|it| it.is_in_doubt(seen, Among::All))
            };
            let is_deep = || -own.distance() > 2.0 * DEEP * owned.thickness() || is_buried();
            // Mend against the compound's surface too. If the two disagree, other parts have the true contact.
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
