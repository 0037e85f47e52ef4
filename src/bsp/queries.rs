//! The calls that take a shape, for a plain level and a placed one alike.

use core::ops::ControlFlow;

use super::contacts::{StopAtContact, Wanted};
use super::framed::Framed;
use super::in_level::{InLevel, with_point};
use super::overlap::StopAtFace;
use super::placed::PlacedBsp;
use super::{Bsp, Face};
use crate::batch::{Batch, Hits, Soa, Storage};
use crate::contact::{Manifold, Separation, ShapeHit};
use crate::error::{Error, collectors, prefix};
use crate::kernel::{Bounded, Impact, Motion};
use crate::math::Vec3;
use crate::math::tolerance::LIFT;
use crate::narrow::{Convex, FindHit, FindSeparation, Piece, with_piece};
use crate::precompiled::precompiled;
use crate::seamless::{Landing, is_alike};

/// A shape that is in its level's frame already.
type Plain<S> = S;

impl Bsp<'_> {
    #[inline(always)]
    fn with_query<S>(&self, shape: S) -> (&Self, Plain<S>) {
        (self, shape)
    }
}

impl<'a> PlacedBsp<'a> {
    #[inline(always)]
    fn with_query<S>(&self, shape: S) -> (&'a Bsp<'a>, Framed<S>) {
        (self.level, self.framed(shape))
    }
}

/// Defines the shape queries for each `$level` type. A lazy search borrows the level for `$life`, and wraps its
/// shape in `$query`.
macro_rules! queries {
    ($(impl<$own:lifetime> $level:ident: $life:lifetime, $query:ident;)*) => {$(
        impl<$own> $level<$own> {
            /// The triangles that a convex shape touches.
            ///
            /// ```
            /// # use widehit::*;
            /// # let floor = [[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
            /// # let baked = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2]])?).build()?;
            /// # let level = baked.bsp();
            /// assert!(level.query(&Sphere::new([0.0, 0.75, 0.0], 1.0)).any());
            /// # Ok::<(), widehit::Error>(())
            /// ```
            pub fn query<S: Convex>(&self, shape: &S) -> Faces<$life, $query<S::OwnShape>> {
                self.faces(&*shape.own_shape())
            }

            #[inline]
            pub(crate) fn faces<S: Piece>(&self, shape: &S) -> Faces<$life, $query<S>> {
                let (level, shape) = self.with_query(*shape);
                Faces { level, shape }
            }

            /// Sets a bit for each shape of a batch that touches the level.
            ///
            /// # Errors
            /// If there are fewer `words` than [`Hits::words_for`] the batch's length.
            pub fn overlaps<'w, S: Bounded>(
                &self, shapes: &Soa<S, impl Storage<S>>, words: &'w mut [u64],
            ) -> Result<Hits<'w>, Error> {
                fn mark<S: Bounded>(level: &$level, shapes: &Batch<S>, words: &mut [u64]) {
                    let mut touches = shapes.iter().map(|shape| level.faces(&shape).any());
                    for word in words {
                        *word = (0..64).zip(&mut touches).fold(0, |word, (bit, touch)| word | u64::from(touch) << bit);
                    }
                }
                let words = prefix(words, Hits::words_for(shapes.len()))?;
                precompiled!(mark::<S> as fn(&$level, &Batch<S>, &mut [u64]), for volumes)(self, &shapes.view(), words);
                Ok(Hits::new(words, shapes.len()))
            }

            /// The triangle that stops a convex shape as it moves by `motion`, when, and where.
            ///
            /// A triangle stops the shape only if it would go in deeper than the slop, so sliding along a
            /// surface, over its seams, and away from it are free. The time is that of first touch. A shape
            /// that starts inside by more than twice the slop gets its deepest contact, at time zero.
            ///
            /// The slop is 2^-21 of the shape's largest coordinate, plus 2^-19 of its size and its distance
            /// from the triangle's farthest corner; [`slop`](Self::slop) bounds it for a level. A shape thinner
            /// than four slops counts as that thick. Ties go to the lowest index, and a motion that is not
            /// finite meets nothing.
            ///
            /// ```
            /// # use widehit::{BspBuilder, Mesh, Sphere};
            /// # let floor = [[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
            /// # let baked = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2]])?).build()?;
            /// # let level = baked.bsp();
            /// // The level is one triangle: a floor at y = 0.
            /// let (_, hit) = level.sweep(&Sphere::new([0.0, 3.0, 0.0], 1.0), [0.0, -4.0, 0.0]).unwrap();
            /// assert!((hit.time - 0.5).abs() < 1e-5 && hit.point.length() < 1e-5);
            /// // Sliding along it is free.
            /// assert!(level.sweep(&Sphere::new([0.0, 1.0, 0.0], 1.0), [2.0, 0.0, 0.0]).is_none());
            /// # Ok::<(), widehit::Error>(())
            /// ```
            pub fn sweep<M: Convex>(&self, mover: &M, motion: impl Into<Vec3>) -> Option<(Face, ShapeHit)> {
                type Stop = Option<(Face, ShapeHit)>;
                fn stop<P: Piece>(level: &$level, mover: &P, motion: Vec3) -> Stop {
                    let (face, impact) = level.true_impact(level.sweep_by(mover, Motion::new(motion))?, mover);
                    let hit = with_point(impact, mover, motion, level.triangle(face.index)?);
                    Some((face, hit.landed(mover, motion, &|it| level.surround_on(face, it))))
                }
                #[inline]
                fn stop_volume<V: Bounded>(level: &$level, volume: &V, motion: Vec3) -> Stop {
                    precompiled!(stop::<V> as fn(&$level, &V, Vec3) -> Stop, for volumes)(level, volume, motion)
                }
                let (mover, motion) = (mover.own_shape(), motion.into());
                if mover.is_concave() {
                    return PlacedBsp::from(self).asked_by(FindHit(&Motion::new(motion)), &*mover);
                }
                with_piece!(M::OwnShape, mover,
                    volume => stop_volume(self, volume, motion),
                    hull => stop(self, hull, motion)
                )
            }

            /// Corrects the `first` impact of a mover that starts inside. It may be deeper in the surface than in any
            /// one triangle, so it gets its deepest contact instead.
            #[inline]
            pub(crate) fn true_impact(&self, first: (Face, Impact), mover: &impl Piece) -> (Face, Impact) {
                let (level, shape) = self.with_query(*mover);
                let deepest = if first.1.depth > 0.0 { shape.deepest_contact(level, 0.0) } else { None };
                // If the contact agrees with the impact, keep the impact: its normal is exact, and so finds the
                // middle of a flat patch.
                let agrees = |it: &Manifold| {
                    let Impact { normal, depth, .. } = first.1;
                    // A shape that is just half sunk may leave by either side, but not by the back of a height field.
                    let may_leave = || !self.is_height_field() || !is_alike(self.plane_of(first.0).0, -normal);
                    let is_along = is_alike(it.normal, normal) || is_alike(-it.normal, normal) && may_leave();
                    is_along && (it.distance() + depth).abs() <= depth * LIFT
                };
                let sunk = deepest.filter(|(_, manifold)| manifold.distance() < 0.0 && !agrees(manifold));
                sunk.map_or(first, |(face, manifold)| (face, Impact::new(manifold.distance(), manifold.normal)))
            }

            /// Shows a `landing` on this `face` the triangles around its point, if that may be at a seam.
            #[inline]
            pub(crate) fn surround_on(&self, face: Face, landing: &mut Landing) {
                if !self.triangle(face.index).is_some_and(|met| landing.is_inside(&met)) {
                    self.surround(landing);
                }
            }

            /// Shows a `landing` the triangles around its point.
            #[cfg_attr(not(precompile), inline)]
            pub(crate) fn surround(&self, landing: &mut Landing) {
                self.faces(&landing.region()).for_each(|face| {
                    if let Some(triangle) = self.triangle(face.index) {
                        landing.meet_triangle(&triangle, self.plane_of(face).0);
                    }
                });
            }

            #[inline]
            pub(crate) fn sweep_by(&self, mover: &impl Piece, motion: Motion) -> Option<(Face, Impact)> {
                let (level, mover) = self.with_query(*mover);
                mover.first_impact(level, motion)
            }

            /// The manifold of each triangle that is within `margin` of a convex shape. The triangle
            /// is the first shape, so the points are on the level and the normals point away from it.
            ///
            /// They are those of the surface, however it is cut into triangles. No normal comes from an edge inside a
            /// flat or concave part: such a triangle takes the surface's normal, or is left out if the shape does not
            /// lie over it. Keeping to them frees a sunk shape, and none is more than twice as deep as its shortest
            /// way out. A negative or NaN margin counts as zero.
            ///
            /// ```
            /// # use widehit::*;
            /// # let floor = [[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
            /// # let baked = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2]])?).build()?;
            /// # let level = baked.bsp();
            /// let (ball, mut depths) = (Sphere::new([0.0, 0.75, 0.0], 1.0), Vec::new());
            /// level.contacts(&ball, 0.0).for_each(|_, patch| depths.push(patch.distance()));
            /// assert_eq!(depths, [-0.25]);
            /// # Ok::<(), widehit::Error>(())
            /// ```
            pub fn contacts<S: Convex>(&self, shape: &S, margin: f32) -> LevelContacts<$life, $query<S::OwnShape>> {
                self.contacts_of(&*shape.own_shape(), Wanted { is_outermost: true, ..Wanted::within(margin) })
            }

            #[inline]
            pub(crate) fn contacts_of<S: Piece>(&self, shape: &S, wanted: Wanted) -> LevelContacts<$life, $query<S>> {
                let (level, shape) = self.with_query(*shape);
                LevelContacts { level, shape, wanted }
            }

            /// The triangle that is nearest to a convex shape, and their separation, if that is at most
            /// `max_distance`. Ties go to the lowest index.
            ///
            /// As in every search, the query is the first shape, so the normal points at the level. Where the two
            /// overlap, this is the deepest of the [`contacts`](Self::contacts), and so no ghost.
            ///
            /// It measures to the triangles, and not to the solid behind them. A shape that is more than half sunk is
            /// sent through, unless this is a [height field](crate::HeightField), and one that is wholly inside has a
            /// positive distance. [`is_solid`](Self::is_solid) tells those apart.
            ///
            /// ```
            /// # use widehit::{BspBuilder, Capsule, Mesh, Vec3};
            /// # let floor = [[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
            /// # let baked = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2]])?).build()?;
            /// # let level = baked.bsp();
            /// let link = Capsule::new([0.0, 1.0, 0.0], [1.0, 2.0, 0.0], 0.25);
            /// let (_, gap) = level.nearest(&link, f32::INFINITY).unwrap();
            /// assert_eq!((gap.distance, gap.normal), (0.75, -Vec3::Y));
            /// # Ok::<(), widehit::Error>(())
            /// ```
            pub fn nearest(&self, shape: &impl Convex, max_distance: f32) -> Option<(Face, Separation)> {
                let shape = shape.own_shape();
                if shape.is_concave() {
                    return PlacedBsp::from(self).asked_by(FindSeparation(max_distance), &*shape);
                }
                self.separation_of(&*shape, max_distance)
            }

            #[inline]
            pub(crate) fn separation_of(&self, shape: &impl Piece, max_distance: f32) -> Option<(Face, Separation)> {
                let (level, shape) = self.with_query(*shape);
                shape.nearest_of_all(level, max_distance)
            }
        }
    )*};
}

queries! {
    impl<'a> Bsp: '_, Plain;
    impl<'a> PlacedBsp: 'a, Framed;
}

/// The triangles of a level that a shape touches. Nothing runs until you ask for them.
///
/// Each comes once, in an order that is the same on every back end, in place or unpacked. It may change
/// between releases.
///
/// ```
/// # use widehit::*;
/// # let floor = [[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
/// # let baked = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2]])?).build()?;
/// # let level = baked.bsp();
/// let mut indices = [0; 8];
/// assert_eq!(level.query(&Sphere::new([0.0, 0.75, 0.0], 1.0)).fill(&mut indices)?, [0]);
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "this only describes a search"]
pub struct Faces<'a, S> {
    level: &'a Bsp<'a>,
    shape: S,
}

impl<S: InLevel> Faces<'_, S> {
    collectors!(
        "triangles", |face: Face| -> u32 { face.index as u32 },
        by |this, stop| this.shape.search(this.level, Some(stop));
        any by |this: &Self| this.shape.search(this.level, None)
    );

    /// Gives `stop` each touched triangle, and returns whether `stop` ended the search.
    #[inline]
    pub(crate) fn offer(&self, stop: StopAtFace) -> bool {
        self.shape.search(self.level, Some(stop))
    }
}

/// The contacts of a shape with a level. Nothing runs until you ask for them.
///
/// Each triangle comes at most once, or once for each part of a compound. Their order is the same on every back end, in
/// place or unpacked. It may change between releases.
///
/// ```
/// use widehit::{Aabb, BspBuilder, Mesh, Vec3};
///
/// let floor = [[-9.0, 0.0, -9.0], [-9.0, 0.0, 9.0], [9.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
/// let baked = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2], [0, 2, 3]])?).build()?;
/// // It is sunk deeper than it reaches over the seam.
/// let chest = Aabb::new([-0.01, -0.1, -1.0], [1.0, 1.0, 0.01]);
/// baked.bsp().contacts(&chest, 0.0).for_each(|_, patch| assert_eq!(patch.normal, Vec3::Y));
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "this only describes a search"]
pub struct LevelContacts<'a, S> {
    level: &'a Bsp<'a>,
    shape: S,
    wanted: Wanted,
}

impl<S: InLevel> LevelContacts<'_, S> {
    /// Gives one manifold for each plane, in place of one for each triangle. Its face is that of its deepest point.
    ///
    /// A point's id is that of the shape's own corner or edge, so it stays the same as the shape slides over seams.
    /// Find last frame's manifold by its normal, since its face changes there.
    ///
    /// ```
    /// # use widehit::{Aabb, BspBuilder, Mesh};
    /// let floor = [[-9.0, 0.0, -9.0], [-9.0, 0.0, 9.0], [9.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
    /// let baked = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2], [0, 2, 3]])?).build()?;
    /// let (level, chest) = (baked.bsp(), Aabb::new([-0.5, 0.0, -0.25], [0.5, 1.0, 0.75]));
    /// assert_eq!(level.contacts(&chest, 0.02).count(), 2);
    /// assert_eq!(level.contacts(&chest, 0.02).merged().count(), 1);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    pub fn merged(self) -> Self {
        Self { wanted: self.wanted.merged(), ..self }
    }

    collectors!(
        "triangles and their manifolds",
        |face: Face, manifold: &Manifold| -> Option<(Face, Manifold)> { Some((face, *manifold)) },
        by | this,
        stop | this.offer(stop)
    );

    /// Gives `stop` each contact, and returns whether `stop` ended the search.
    #[inline]
    pub(crate) fn offer(&self, stop: StopAtContact) -> bool {
        self.shape.each_contact(self.level, self.wanted, stop)
    }
}
