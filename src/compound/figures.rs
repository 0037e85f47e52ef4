//! A compound as the shape that another call is given, and against rays, planes and frusta.

use super::search::ENOUGH;
use super::{Compound, touch};
use crate::bsp::PlacedBsp;
use crate::fixed::broken;
use crate::hull::AnyConvex;
use crate::kernel::{Figure, Intersects, RayHit, RayTarget, Sided, Sieve, Sifts};
use crate::narrow::{Held, Piece, Toucher, piece_operand, with_piece};
use crate::shape::{Aabb, Frustum, Kinds, Plane, Ray, Shape};

piece_operand!(Compound<'_>);

impl Piece for Compound<'_> {
    const KINDS: Kinds = Kinds::COMPOUND;

    #[inline(always)]
    fn convex(&self) -> Option<AnyConvex<'_>> {
        None
    }

    #[inline(always)]
    fn concave(&self) -> Option<Held<'_>> {
        Some(Held::Compound(self))
    }

    #[inline]
    fn own_bounds(&self) -> Aabb {
        self.aabb()
    }

    #[cfg_attr(not(precompile), inline)]
    fn concave_meets(&self, figure: &Figure) -> bool {
        let touches = |part: &AnyConvex| crate::narrow::meets(figure, part, true);
        match *figure {
            Figure::Point(point) => self.any_near(&point.aabb(), &mut |_, part| touches(part)),
            Figure::Ray(ray) => {
                let mut is_hit = false;
                self.along_ray(ray, &mut |index| {
                    is_hit = touches(&self.placed_part(index)?.convex());
                    ENOUGH.filter(|_| is_hit)
                });
                is_hit
            }
            Figure::Plane(plane) => self.any_part(&|bounds| plane.intersects(bounds), &touches),
            Figure::Frustum(frustum) | Figure::Culling(frustum) => {
                self.any_part(&|bounds| frustum.keeps(bounds), &touches)
            }
            Figure::Primitive(_) | Figure::Dop => broken(),
        }
    }
}

impl<S: Shape + Toucher> Sifts<S> for Compound<'_>
where
    Aabb: Intersects<S>,
{
    #[inline]
    fn sift<F: Sieve<S>>(&self, search: F) -> F::Found {
        search.rough(&self.aabb(), &|other| other.is_touching(self, false))
    }
}

impl Compound<'_> {
    /// The index of the first part that `ray` touches, and where.
    ///
    /// ```
    /// # use widehit::{BakedCompound, Ray, Sphere, Vec3};
    /// let baked = BakedCompound::new(&[6.0, 3.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0)))?;
    /// let (part, hit) = baked.compound().cast(&Ray::new([0.0; 3], Vec3::X)).unwrap();
    /// assert_eq!((part, hit.distance), (1, 2.0));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    #[cfg_attr(not(precompile), inline)]
    pub fn cast(&self, ray: &Ray) -> Option<(usize, RayHit)> {
        let mut first: Option<(usize, RayHit)> = None;
        self.along_ray(ray, &mut |index| {
            let part = self.placed_part(index)?;
            let hit = with_piece!(AnyConvex, part.convex(), volume => volume.hit_by(ray), hull => hull.hit_by(ray))?;
            let is_first = first.is_none_or(|(known, best)| (hit.distance, index) < (best.distance, known));
            is_first.then(|| first.insert((index, hit)).1.distance)
        });
        first
    }

    #[inline]
    pub(crate) fn touches_level(&self, level: &PlacedBsp) -> bool {
        touch([Held::Compound(self), Held::Level(level)])
    }

    /// Whether `test` accepts any part. `keep` prunes by bounds, so `test` must reject every part within bounds that
    /// `keep` rejects.
    #[inline]
    fn any_part(&self, keep: &dyn Fn(&Aabb) -> bool, test: &dyn Fn(&AnyConvex) -> bool) -> bool {
        let (probe, mut is_found) =
            (super::search::Probe { start: self.box_for(&self.aabb()), motion: None }, false);
        self.search(&probe, 0.0, Some(&|branch| keep(&branch.aabb())), &mut |index| {
            is_found = keep(&self.bounds_of(index)) && test(&self.placed_part(index)?.convex());
            ENOUGH.filter(|_| is_found)
        });
        is_found
    }
}

impl RayTarget for Compound<'_> {
    #[inline]
    fn hit_by(&self, ray: &Ray) -> Option<RayHit> {
        self.cast(ray).map(|(_, hit)| hit)
    }
}

impl Sided for Compound<'_> {
    #[cfg_attr(not(precompile), inline)]
    fn sides_of(&self, plane: &Plane) -> [bool; 2] {
        let sides = |part: &AnyConvex| -> [bool; 2] {
            with_piece!(AnyConvex, part, volume => volume.sides_of(plane), hull => hull.sides_of(plane))
        };
        [0, 1].map(|side| {
            self.any_part(&|bounds| bounds.sides_of(plane)[side % 2], &|part| sides(part)[side % 2])
        })
    }

    #[cfg_attr(not(precompile), inline)]
    fn culled_by(&self, frustum: &Frustum) -> [bool; 2] {
        let culled = |part: &AnyConvex| -> [bool; 2] {
            with_piece!(AnyConvex, part, volume => volume.culled_by(frustum), hull => hull.culled_by(frustum))
        };
        let is_kept =
            self.any_part(&|bounds| bounds.culled_by(frustum)[0], &|part| culled(part)[0]);
        [
            is_kept,
            is_kept
                && !self
                    .any_part(&|bounds| !bounds.culled_by(frustum)[1], &|part| !culled(part)[1]),
        ]
    }
}
