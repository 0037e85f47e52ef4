//! Rays through a world.

use super::handle::Spot;
use super::shape::AnyShape;
use super::view::WorldView;
use super::{Part, collider};
use crate::bsp::PlacedBsp;
use crate::error::{Collector, Error, prefix};
use crate::fixed::sort_with_ties;
use crate::kernel::{RayHit, RayTarget};
use crate::lanes::Lanes;
use crate::math::Vec3;
use crate::narrow::Held;
use crate::shape::Ray;

/// The number of rays that go through a level together, as one packet.
const PACKET: usize = if f32::SHORT_CIRCUIT { 1 } else { 64 };

type Found = Option<(Part, RayHit)>;

impl<'w> WorldView<'w> {
    /// The first collider that `ray` touches, and where.
    ///
    /// ```
    /// # use widehit::{Aabb, Layers, Ray, Vec3, VecWorld};
    /// # let mut world = VecWorld::new();
    /// let wall = world.insert(Aabb::new([4.0, -9.0, -9.0], [5.0, 9.0, 9.0]), Layers::ALL, 0)?;
    /// let (part, hit) = world.view().cast(&Ray::new([0.0; 3], Vec3::X)).unwrap();
    /// assert_eq!((part.collider, hit.distance), (wall, 4.0));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    pub fn cast(&self, ray: &Ray) -> Option<(Part, RayHit)> {
        self.first_on(ray, |other| collider::cast(ray, other, self.tables()))
    }

    /// Whether nothing touches the segment between two points, its ends included. Any hit ends the search.
    pub fn line_of_sight(&self, from: impl Into<Vec3>, to: impl Into<Vec3>) -> bool {
        self.is_clear(&Ray::between(from, to))
    }

    /// Writes every hit of `ray` to the front of `out`, from near to far, and returns that part.
    ///
    /// A volume or a hull comes once, where the ray enters it. A level comes once for each triangle, as in
    /// [`Bsp::cast_all`](crate::Bsp::cast_all). A compound comes once for each part. Ties go to the lowest handle, and
    /// then to the lowest triangle or part.
    ///
    /// ```
    /// # use widehit::{Layers, Ray, Sphere, Vec3, VecWorld};
    /// # let mut world = VecWorld::new();
    /// for x in [6_u8, 2, 4] {
    ///     world.insert(Sphere::new([x.into(), 0.0, 0.0], 0.5), Layers::ALL, x.into())?;
    /// }
    /// let mut room = [None; 8];
    /// let hits = world.view().cast_all(&Ray::new([0.0; 3], Vec3::X), &mut room)?;
    /// assert!(hits.iter().flatten().map(|(part, _)| part.word).eq([2, 4, 6]));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If they do not all fit. The error says how many there are.
    #[cfg_attr(not(precompile), inline)]
    pub fn cast_all<'o>(
        &self,
        ray: &Ray,
        out: &'o mut [Option<(Part, RayHit)>],
    ) -> Result<&'o mut [Option<(Part, RayHit)>], Error> {
        let mut found = Collector::new(out);
        self.each_hit(ray, |part, hit| found.push(Some((part, hit))));
        let hits = found.finish()?;
        sort_with_ties(
            hits,
            |found| found.map_or(0, |(part, hit)| hit.order(part.collider.index)),
            |found| {
                let place = |(part, _): (Part, _)| part.face.map(|face| face.index).or(part.index);
                found.and_then(place).unwrap_or(0) as u64
            },
        );
        Ok(hits)
    }

    /// Visits every hit of `ray`, in the tree's order.
    #[inline]
    pub(crate) fn each_hit(&self, ray: &Ray, mut visit: impl FnMut(Part, RayHit)) {
        self.along(ray, ray.max_distance, &mut |index| {
            let part = self.contents.part(index as u32);
            self.ask(index, |shape| {
                match shape.held(self.tables()) {
                    Held::Convex(member) => visit(part, member.hit_by(ray)?),
                    Held::Level(level) => level
                        .each_hit(ray, |(face, hit)| visit(Part { face: Some(face), ..part }, hit)),
                    Held::Compound(compound) => {
                        let way = (&ray.origin.aabb(), ray.direction, ray.max_distance);
                        self.each_part(compound, way, &mut |index, shape| {
                            let (_, hit) = collider::cast(ray, shape, self.tables())?;
                            visit(part.at(Spot::in_part(index)), hit);
                            None
                        });
                    }
                }
                None::<(_, ())>
            });
            None
        });
    }

    /// [`cast`](Self::cast)s each ray, writes the results to the front of `out`, and returns that part.
    ///
    /// Neighbours that run together go through the largest level in their way as packets, as in
    /// [`Bsp::cast_many`](crate::Bsp::cast_many). The bits are the same.
    ///
    /// ```
    /// # use widehit::{Layers, Ray, Sphere, Vec3, VecWorld};
    /// # let mut world = VecWorld::new();
    /// world.insert(Sphere::new([4.0, 0.0, 0.0], 1.0), Layers::ALL, 0)?;
    /// let rays = [Vec3::X, Vec3::Y].map(|direction| Ray::new([0.0; 3], direction));
    /// let mut hits = [None; 2];
    /// world.view().cast_many(&rays, &mut hits)?;
    /// assert_eq!(hits.map(|hit| hit.map(|(_, hit)| hit.distance)), [Some(3.0), None]);
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If `out` is shorter than `rays`.
    #[cfg_attr(not(precompile), inline)]
    pub fn cast_many<'o>(
        &self,
        rays: &[Ray],
        out: &'o mut [Option<(Part, RayHit)>],
    ) -> Result<&'o mut [Option<(Part, RayHit)>], Error> {
        let out = prefix(out, rays.len())?;
        for (rays, out) in rays.chunks(PACKET).zip(out.chunks_mut(PACKET)) {
            let (mut rest, mut in_level) = (*self, [None; PACKET]);
            let mut part = None;
            if let Some((own, level)) = self.main_level(rays) {
                level.cast_many(rays, &mut in_level)?;
                (rest, part) = (self.also_skipping(own.collider), Some(own));
            }
            for ((ray, out), found) in rays.iter().zip(out).zip(in_level) {
                let known = part
                    .zip(found)
                    .map(|(part, (face, hit))| (Part { face: Some(face), ..part }, hit));
                *out = rest
                    .first_before(ray, known, |other| collider::cast(ray, other, self.tables()));
            }
        }
        Ok(out)
    }

    /// Writes to the front of `clear` whether nothing touches each ray, and returns that part. Rays that run together
    /// gain as in [`cast_many`](Self::cast_many).
    ///
    /// # Errors
    /// If `clear` is shorter than `rays`.
    #[cfg_attr(not(precompile), inline)]
    pub fn lines_of_sight<'o>(
        &self,
        rays: &[Ray],
        clear: &'o mut [bool],
    ) -> Result<&'o mut [bool], Error> {
        let clear = prefix(clear, rays.len())?;
        clear.fill(true);
        for (rays, clear) in rays.chunks(PACKET).zip(clear.chunks_mut(PACKET)) {
            let mut rest = *self;
            if let Some((own, level)) = self.main_level(rays) {
                level.lines_of_sight(rays, clear)?;
                rest = self.also_skipping(own.collider);
            }
            rays.iter().zip(clear).for_each(|(ray, clear)| *clear = *clear && rest.is_clear(ray));
        }
        Ok(clear)
    }

    /// The level to cast `rays` through as a packet: of those whose bounds the first ray meets, the one with the most
    /// triangles. It is `None` for fewer than three rays, which make no packet.
    #[inline]
    fn main_level(&self, rays: &[Ray]) -> Option<(Part, PlacedBsp<'w>)> {
        let ([ray, _, _, ..], mut main) = (rays, None::<(Part, PlacedBsp)>) else { return None };
        self.along(ray, ray.max_distance, &mut |index| {
            if let AnyShape::Level(level) = self.contents.shape_at(index)?
                && main.is_none_or(|(_, main)| level.triangle_count() > main.triangle_count())
            {
                self.bounds(index)?;
                main = Some((self.contents.part(index as u32), self.seen(level)));
            }
            None
        });
        main
    }

    fn is_clear(&self, ray: &Ray) -> bool {
        let mut is_clear = true;
        self.along(ray, ray.max_distance, &mut |index| {
            let is_hit = |shape: &AnyShape| match shape.held(self.tables()) {
                Held::Level(level) => !level.is_clear(ray),
                Held::Convex(_) | Held::Compound(_) => {
                    collider::cast(ray, shape, self.tables()).is_some()
                }
            };
            is_clear = is_clear
                && self.ask(index, |shape| is_hit(shape).then_some((Spot::WHOLE, ()))).is_none();
            // Nothing lies at a negative distance, so this ends the walk.
            (!is_clear).then_some(-1.0)
        });
        is_clear
    }

    /// The first hit that `test` finds among the colliders along `ray`.
    #[inline]
    pub(crate) fn first_on(
        &self,
        ray: &Ray,
        test: impl Fn(&AnyShape) -> Option<(Spot, RayHit)>,
    ) -> Found {
        self.first_before(ray, None, test)
    }

    /// The first hit that `test` finds along `ray`, or the hit already known in `first` if none comes before it.
    #[inline]
    fn first_before(
        &self,
        ray: &Ray,
        mut first: Found,
        test: impl Fn(&AnyShape) -> Option<(Spot, RayHit)>,
    ) -> Found {
        let order = |(part, hit): (Part, RayHit)| (hit.distance, part.collider);
        self.along(ray, first.map_or(ray.max_distance, |(_, hit)| hit.distance), &mut |index| {
            let found = self.ask(index, &test)?;
            first
                .is_none_or(|first| order(found) < order(first))
                .then(|| first.insert(found).1.distance)
        });
        first
    }

    /// Visits the colliders whose bounds `ray` meets up to the distance `end`, which `visit` may lower.
    #[inline]
    fn along(&self, ray: &Ray, end: f32, visit: &mut dyn FnMut(usize) -> Option<f32>) {
        if !ray.is_empty() {
            self.query(ray.origin.aabb()).along(ray.direction, end, visit);
        }
    }
}
