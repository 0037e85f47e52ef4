//! The manifolds of two shapes, of which one is a compound: one for each two parts, or for a part and a triangle.
//!
//! Nearly always those are the [patches](super::patches), the manifolds of single parts. But a part that has sunk deep
//! may push in another direction than the whole compound must go. So the patches are buffered until they are known to
//! free the whole. If they do not, the compound is moved along its [way out](super::way_out), and its patches are taken
//! there, as a convex shape's are in [`seamless`](crate::seamless).

use core::mem::MaybeUninit;
use core::ops::ControlFlow;

use super::Compound;
use super::patches::{OwnParts, Patches, Side, StopAtParts};
use super::way_out::{Planes, WayOut};
use crate::bsp::{PlacedBsp, Wanted};
use crate::contact::Manifold;
use crate::error::collectors;
use crate::joined::Memo;
use crate::kernel::Body;
use crate::lanes::{Lanes, Stack};
use crate::math::tolerance::FEATURE;
use crate::math::{Placement, Vec3};
use crate::narrow::{Convex, Held, Named, Piece};

/// The most manifolds that are buffered until they are known to free the compound. Any more, and all
/// are computed again.
const HELD: usize = if f32::SHORT_CIRCUIT { 4 } else { 16 };
/// The distance within which a compound that has been moved out of an overlap counts as touching, in multiples of
/// `WayOut::lift`, the small clearance that the move leaves.
const TOUCHING: f32 = 4.0;

/// Calls `stop` with each contact, whose first shape is `sides[0]`, until it returns true. Tells whether it did.
#[cfg_attr(not(precompile), inline)]
pub(crate) fn each_contact(
    sides: [Side; 2],
    wanted: Wanted,
    memo: &mut Memo,
    stop: StopAtParts,
) -> bool {
    let Some((side, compound)) = mover(&sides) else {
        return Patches::new(sides, wanted, memo).offer(stop);
    };
    let (other, mut memory) = (sides[1 - side % 2], [MaybeUninit::uninit(); HELD]);
    let (mut held, mut planes, mut count) = (Stack::new(&mut memory), Planes::NONE, 0_usize);
    let outward = |manifold: &Manifold| if side == 0 { -manifold.normal } else { manifold.normal };

    let mut trial = Patches { gives_up: true, ..Patches::new(sides, wanted, memo) };
    let has_given_up = trial.offer(&mut |indices, manifold| {
        count = count.saturating_add(1);
        held.push_if(count <= HELD, (indices, *manifold));
        planes.add(outward(manifold), -manifold.distance());
        false
    });
    let Patches { deep, is_sunk, has_seam, .. } = trial;
    if is_sunk {
        let (search, push) = (WayOut::new(compound, other), planes.shortest_move());
        let is_sure = !has_seam && deep.is_none() && !matches!(other.shape, Held::Level(_));
        // A push out of one collider may lead into its neighbour, so at a seam the check includes the neighbours.
        let checked = || has_seam.then(|| search.among_fellows()).flatten().unwrap_or(search);
        if has_given_up
            || count == 0
            || !push.is_some_and(|push| is_sure || checked().is_freed_by(push))
        {
            // A thin part that lies across a seam may be deep in the surface without being deep in either piece.
            let is_deep = deep.is_some() || push.is_some() && has_seam;
            let hint = deep.map(|it| outward(&it) * -it.distance()).or(push);
            return Sunk { sides, side, compound, wanted }.offer(
                search,
                (hint, is_deep),
                memo,
                stop,
            );
        }
    }
    match count <= HELD {
        true => held.items().iter().any(|(indices, manifold)| stop(*indices, manifold)),
        false => Patches::new(sides, wanted, memo).offer(stop),
    }
}

/// The index in `sides` of the compound that would be moved out of an overlap, and that compound: the smaller of two.
///
/// Returns `None` if neither side has several parts, or if one is a convex shape with no neighbouring collider, since
/// such a shape meets a compound as a whole however deep it is.
#[inline]
fn mover<'a>(sides: &[Side<'a>; 2]) -> Option<(usize, &'a Compound<'a>)> {
    let size = |compound: &Compound| compound.root_box().half_extents.length();
    let (side, compound, other) = match [sides[0].shape, sides[1].shape] {
        [Held::Compound(a), Held::Compound(b)] => {
            return (a.len() > 1 || b.len() > 1)
                .then(|| if size(b) < size(a) { (1, b) } else { (0, a) });
        }
        [Held::Compound(compound), _] => (0, compound, &sides[1]),
        [_, Held::Compound(compound)] => (1, compound, &sides[0]),
        _ => return None,
    };
    let is_lone = || {
        let Held::Convex(member) = other.shape else { return false };
        let bounds = member.shape.own_bounds();
        let near = bounds.inflated(bounds.size().max_abs() * FEATURE);
        other.surface.is_none_or(|(fellows, _)| {
            !fellows.any_near(&near, &mut |id| id.collider != other.collider)
        })
    };
    (compound.len() > 1 && !is_lone()).then_some((side, compound))
}

/// A `compound`, at index `side` of `sides`, whose parts' own manifolds would not push it out of the other shape.
struct Sunk<'a> {
    sides: [Side<'a>; 2],
    side: usize,
    compound: &'a Compound<'a>,
    wanted: Wanted,
}

impl Sunk<'_> {
    #[inline(never)]
    fn offer(
        &self,
        search: WayOut,
        start: (Option<Vec3>, bool),
        memo: &mut Memo,
        stop: StopAtParts,
    ) -> bool {
        let touching = TOUCHING * search.lift;
        // Reject a way out of no length. A triangle that stands in a seam between parts is inside neither, so a sweep
        // wrongly finds the compound free.
        if let Some(offset) =
            self.way_out(search, start, memo).filter(|it| it.length() > search.lift)
        {
            // If the compound's real pose is clear of all these planes, their contacts would not push it out. Use them
            // then only if a neighbouring collider may report the deep contacts.
            let (planes, is_sunk) = self.planes_at(offset, touching, memo);
            if is_sunk || search.among_fellows().is_some() {
                return self.offer_from((offset, &planes), touching, memo, stop);
            }
        }
        // With no usable way out, each part reports its own depth. If that gives no manifold, because all lie at seams,
        // search again and keep those at seams.
        let (mut patches, mut has_patch) = (Patches::new(self.sides, self.wanted, memo), false);
        let is_enough = patches.offer(&mut |indices, manifold| {
            has_patch = true;
            stop(indices, manifold)
        });
        is_enough || !has_patch && Patches { is_lenient: true, ..patches }.offer(stop)
    }

    /// A move that frees the compound. The other shape's neighbouring colliders count as obstacles only if no way out
    /// of that shape alone is found, or if the compound then touches it only at seams.
    #[inline(never)]
    fn way_out(
        &self,
        search: WayOut,
        (hint, is_deep): (Option<Vec3>, bool),
        memo: &mut Memo,
    ) -> Option<Vec3> {
        let (alone, touching) = (search.shortest(hint, is_deep), TOUCHING * search.lift);
        let Some(among_fellows) = search.among_fellows() else { return alone };
        let is_true = |&offset: &Vec3| {
            self.offer_at(offset, [touching, f32::NEG_INFINITY], memo, &mut |_, _| true)
        };
        alone.filter(is_true).or_else(|| among_fellows.shortest(hint, true)).or(alone)
    }

    /// Offers `stop` the manifolds within `margin` of the compound, once it is moved by `offset`. A manifold at a seam
    /// is left out if its distance is more than `mended`.
    #[inline(never)]
    fn offer_at(
        &self,
        offset: Vec3,
        [margin, mended]: [f32; 2],
        memo: &mut Memo,
        stop: StopAtParts,
    ) -> bool {
        let (moved, mut sides) = (self.compound.moved(offset), self.sides);
        let parts = OwnParts(Held::Compound(&moved), sides[self.side % 2].collider);
        sides[self.side % 2] = parts.side();
        // The memo's solutions hold for one pose only, so clear it before and after searching at the moved pose.
        memo.clear();
        let wanted = Wanted { margin, ..self.wanted };
        let is_enough =
            Patches { mended_within: mended, ..Patches::new(sides, wanted, memo) }.offer(stop);
        memo.clear();
        is_enough
    }

    /// The contact planes of the compound once it is moved by `offset`, and whether its real pose
    /// penetrates any of them.
    fn planes_at(&self, offset: Vec3, touching: f32, memo: &mut Memo) -> (Planes, bool) {
        let (mut planes, mut is_sunk) = (Planes::NONE, false);
        self.offer_at(offset, [touching; 2], memo, &mut |_, touched| {
            planes.add(touched.normal, 0.0);
            is_sunk |= touched.distance() < self.gain(offset, touched);
            false
        });
        (planes, is_sunk)
    }

    /// How much moving the compound by `offset` has added to the distance of the manifold `patch`.
    fn gain(&self, offset: Vec3, patch: &Manifold) -> f32 {
        patch.normal.dot(if self.side == 0 { -offset } else { offset })
    }

    /// Offers `stop` the manifolds of the compound moved by `offset`, where it touches `planes`, with their points and
    /// distances taken back to its real pose.
    fn offer_from(
        &self,
        (offset, planes): (Vec3, &Planes),
        touching: f32,
        memo: &mut Memo,
        stop: StopAtParts,
    ) -> bool {
        let (margin, is_first) = (self.wanted.margin, self.side == 0);
        let back = Placement {
            position: if is_first { -offset } else { Vec3::ZERO },
            ..Placement::IDENTITY
        };
        let margins = [margin + offset.length() + touching, margin + touching];
        self.offer_at(offset, margins, memo, &mut |indices, freed| {
            // A manifold beyond the margin serves only to add points to one of `planes`. With any other normal it is
            // not needed, and that normal may come from an internal edge.
            if freed.distance() > margins[1] && !planes.has(freed.normal) {
                return false;
            }
            let gained = self.gain(offset, freed);
            let measured = freed.placed(&back).with_distances(|point| point.distance - gained);
            measured
                .retaining(|point| point.distance <= margin)
                .is_some_and(|it| stop(indices, &it))
        })
    }
}

/// Offers `stop` the contacts of two shapes outside any world, where only a compound's own parts can form seams.
#[cfg_attr(not(precompile), inline)]
fn each_own_contact([first, second]: [Held; 2], wanted: Wanted, stop: StopAtParts) -> bool {
    let (first, second) = (OwnParts(first, 0), OwnParts(second, 1));
    each_contact([first.side(), second.side()], wanted, &mut Memo::default(), stop)
}

/// The deepest manifold of the pair, with the indices of its parts. Ties go to the lowest indices.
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

    /// Offers `stop` this compound's contacts with a `level`, which is the first shape of each manifold.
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
