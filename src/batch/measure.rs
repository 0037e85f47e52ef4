//! Queries that give more than a bit for each shape.

use super::{Batch, Hits, Soa, Storage, StorageMut};
use crate::error::{Error, prefix};
use crate::kernel::{
    self, AsSphere, Containment, Contains, Culling, Map, Probe, RayHit, Side, Target, Transform,
    Volume,
};
use crate::lanes::{Lanes, Mask, Wide3, dispatch, inlined};
use crate::math::{Affine, Vec3};
use crate::precompiled::precompiled;
use crate::shape::{AsShape, Frustum, Layout, Plane, Ray, Shape, Triangle};

/// Evaluates `$work` on the batch's back end with a reader of it; `$none` if it is empty.
macro_rules! read {
    ($batch:expr, $lanes:ident, $shapes:ident => $work:expr, $none:expr) => {{
        let batch = $batch.view();
        dispatch!(batch.fitting_backend(), $lanes => match batch.reader::<$lanes>() {
            Some($shapes) => $work,
            None => $none,
        })
    }};
}

/// Writes a class for each shape to the front of `$out`. `$masks` gives two masks for a group, and `$class` turns a
/// lane's two bits into its class.
macro_rules! classes {
    ($batch:expr, $out:expr, $class:path, |$lanes:ident, $query:ident, $shapes:ident| $masks:expr) => {{
        let out = prefix($out, $batch.len())?;
        read!($batch, $lanes, reader => {
            let $query = $query.wide::<$lanes>();
            for first in reader.groups() {
                let $shapes = reader.load(first);
                store_classes::<$lanes, _>(out, first, $masks, $class);
            }
        }, ());
        Ok(out)
    }};
}

#[inline(always)]
fn store_classes<L: Lanes, T>(
    out: &mut [T],
    first: usize,
    masks: [L::Mask; 2],
    class: fn(bool, bool) -> T,
) {
    let (a, b) = (masks[0].bits(), masks[1].bits());
    for (lane, slot) in out.iter_mut().skip(first).take(L::WIDTH).enumerate() {
        *slot = class(a >> lane & 1 == 1, b >> lane & 1 == 1);
    }
}

/// Each of these writes to the front of `out`, and returns that part. It is an error if `out` is
/// shorter than the batch.
impl<S: Shape, C: Storage<S>> Soa<S, C> {
    /// How `inner` lies in each volume: `volume.classify(inner)`.
    ///
    /// # Errors
    /// If `out` is shorter than the batch.
    pub fn classify<'o, I: AsShape>(
        &self,
        inner: &I,
        out: &'o mut [Containment],
    ) -> Result<&'o mut [Containment], Error>
    where
        S: Contains<I::Shape>,
    {
        let inner = inner.as_shape();
        classes!(self, out, Containment::new, |L, inner, shapes| {
            kernel::classify::<L, S, I::Shape>(&shapes, &inner)
        })
    }

    /// How each shape lies in `outer`: `outer.classify(&shape)`.
    ///
    /// # Errors
    /// If `out` is shorter than the batch.
    pub fn classify_in<'o, O: Contains<S>>(
        &self,
        outer: &O,
        out: &'o mut [Containment],
    ) -> Result<&'o mut [Containment], Error> {
        classes!(self, out, Containment::new, |L, outer, shapes| kernel::classify::<L, O, S>(
            &outer, &shapes
        ))
    }
}

/// Those of these that take a buffer write to its front, and return that part. It is an error if the
/// buffer is too short for the batch.
impl<S: Volume, C: Storage<S>> Soa<S, C> {
    /// Sets a bit for each volume that the frustum [`keeps`](Frustum::keeps).
    ///
    /// This is conservative. [`overlaps`](Self::overlaps) with a frustum is exact.
    ///
    /// ```
    /// # use widehit::{Frustum, Plane, Sphere, Vec3, VecBatch};
    /// let balls = VecBatch::from_iter([0.0, 4.0, 8.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0)));
    /// let view = Frustum::from_planes([Plane::from_point_normal([2.0, 0.0, 0.0], Vec3::X)]);
    /// assert!(balls.cull(&view, &mut [0])?.ones().eq([1, 2]));
    /// # Ok::<(), widehit::Error>(())
    /// ```
    ///
    /// # Errors
    /// If there are fewer `words` than [`Hits::words_for`] the batch's length.
    pub fn cull<'w>(&self, frustum: &Frustum, words: &'w mut [u64]) -> Result<Hits<'w>, Error> {
        self.overlaps(&Culling(*frustum), words)
    }

    /// The [`cull_class`](Frustum::cull_class) of each volume.
    ///
    /// # Errors
    /// If `out` is shorter than the batch.
    pub fn cull_classes<'o>(
        &self,
        frustum: &Frustum,
        out: &'o mut [Containment],
    ) -> Result<&'o mut [Containment], Error> {
        classes!(self, out, Containment::new, |L, frustum, shapes| kernel::cull::<L, S>(
            &frustum, &shapes
        ))
    }

    /// The [`side`](Plane::side) of each volume.
    ///
    /// # Errors
    /// If `out` is shorter than the batch.
    pub fn sides<'o>(
        &self,
        plane: &Plane,
        out: &'o mut [Option<Side>],
    ) -> Result<&'o mut [Option<Side>], Error> {
        classes!(self, out, Side::new, |L, plane, shapes| kernel::sides::<L, S>(&plane, &shapes))
    }

    /// The `clearance` of each volume from a point or a sphere.
    ///
    /// # Errors
    /// If `out` is shorter than the batch.
    pub fn clearances<'o>(
        &self,
        probe: &impl Probe,
        out: &'o mut [f32],
    ) -> Result<&'o mut [f32], Error> {
        let (out, ball) = (prefix(out, self.len())?, probe.as_shape().as_sphere());
        read!(self, L, shapes => for first in shapes.groups() {
            kernel::clearance::<L, S>(&shapes.load(first), &ball.wide()).store(out, first);
        }, ());
        Ok(out)
    }

    /// The index of the volume with the least `clearance` from a point or a sphere, and that
    /// clearance. Ties go to the lowest index; `None` if every volume is empty.
    pub fn least_clearance(&self, probe: &impl Probe) -> Option<(usize, f32)> {
        let ball = probe.as_shape().as_sphere();
        read!(self, L, shapes => shapes.least(
            inlined!(|volumes| (L::everywhere(), kernel::clearance::<L, S>(volumes, &ball.wide()))),
        ), None)
    }

    /// Replaces the contents of `out` with each volume's `closest_point`; NaN for an empty one.
    ///
    /// # Errors
    /// If `out` cannot hold them.
    pub fn closest_points_into(
        &self,
        point: impl Into<Vec3>,
        out: &mut Soa<Vec3, impl StorageMut<Vec3>>,
    ) -> Result<(), Error> {
        let (point, mut out) = (point.into(), out.writer(self.len())?);
        read!(self, L, shapes => for first in shapes.groups() {
            out.store(first, &kernel::closest_point::<L, S>(&shapes.load(first), Wide3::splat(point)));
        }, ());
        Ok(())
    }
}

impl<S: Target, C: Storage<S>> Soa<S, C> {
    /// The index of the first shape that `ray` touches, and the hit. Ties go to the lowest index.
    ///
    /// ```
    /// # use widehit::{Ray, Sphere, Vec3, VecBatch};
    /// let balls = VecBatch::from_iter([0.0, 4.0, 8.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0)));
    /// let (index, hit) = balls.cast(&Ray::new([2.0, 0.0, 0.0], Vec3::X)).unwrap();
    /// assert_eq!((index, hit.distance), (1, 1.0));
    /// ```
    pub fn cast(&self, ray: &Ray) -> Option<(usize, RayHit)> {
        let cast = precompiled!(
            cast::<S> as fn(&Batch<S>, &Ray) -> Option<(usize, RayHit)>,
            for volumes [Triangle] [Plane]
        );
        cast(&self.view(), ray)
    }
}

fn cast<S: Target>(batch: &Batch<S>, ray: &Ray) -> Option<(usize, RayHit)> {
    let (index, distance) = read!(batch, L, shapes => {
        let ray = ray.wide::<L>();
        shapes.least(
            inlined!(|targets| S::cast(&ray, targets)),
        )
    }, None)?;
    Some((index, RayHit::on(ray, &batch.get(index)?, distance)))
}

impl<S: Transform, C: Storage<S>> Soa<S, C> {
    /// Replaces the contents of `out` with the `transform` of each shape.
    ///
    /// # Errors
    /// If `out` cannot hold them.
    pub fn transform_into(
        &self,
        map: impl Into<Affine>,
        out: &mut Soa<S, impl StorageMut<S>>,
    ) -> Result<(), Error> {
        let (map, mut out) = (map.into(), out.writer(self.len())?);
        read!(self, L, shapes => {
            let map = Map::<L>::new::<S>(&map);
            for first in shapes.groups() {
                out.store(first, &S::image(&shapes.load(first), &map));
            }
        }, ());
        Ok(())
    }
}
