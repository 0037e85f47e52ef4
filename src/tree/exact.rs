//! Queries that go on from the tree's bounds to the shapes themselves.

use core::any::Any;
use core::ops::ControlFlow;

use super::Query;
use super::hulls::{HullAnswer, Member};
use super::shapes::{KINDS, Kind, Shapes, with_kind};
use super::slabs::{Track, crossing};
use crate::contact::{Answer, Collider, Kernel, Separation, ShapeHit};
use crate::error::{Error, collectors};
use crate::kernel::{Intersects, RayHit, least_distance};
use crate::lanes::{Lanes, Wide3, dispatch, inlined};
use crate::math::tolerance::{GENEROUS, TOLERANCE};
use crate::math::{self, Vec3};
use crate::shape::{Aabb, Capsule, Layout, Obb, Ray, Sphere, Twin, WideAabb};

/// The shapes of a tree that a query really touches. Nothing runs until you ask for them.
///
/// ```
/// use widehit::{Capsule, Shapes, Sphere, VecBatch, VecTree};
///
/// let poles = VecBatch::from_iter([Capsule::new([0.0; 3], [4.0; 3], 0.1)]);
/// let (shapes, mut tree) = (Shapes::from(&poles), VecTree::new());
/// tree.rebuild(&shapes)?;
/// let near = tree.query(&Sphere::new([4.0, 0.0, 0.0], 1.0));
/// assert!(near.any() && !near.touching(&shapes)?.any());
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "this only describes a search"]
pub struct Touching<'a, Q> {
    query: Query<'a, Q>,
    shapes: &'a Shapes<'a>,
}

/// These take the `shapes` that the tree was built over. It is an error if they are not as many.
impl<'a, Q: Intersects<Sphere> + Intersects<Aabb> + Intersects<Obb> + Intersects<Capsule>>
    Query<'a, Q>
{
    /// Keeps the shapes that the query really touches, and not only their bounds.
    pub fn touching(self, shapes: &'a Shapes<'a>) -> Result<Touching<'a, Q>, Error> {
        self.check_len(shapes)?;
        Ok(Touching { query: self, shapes })
    }
}

impl<Q: Intersects<Sphere> + Intersects<Aabb> + Intersects<Obb> + Intersects<Capsule>>
    Touching<'_, Q>
{
    /// Calls `visit` with each index until it breaks.
    pub fn try_for_each<T>(
        &self,
        mut visit: impl FnMut(usize) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        self.query.try_for_each(|index| {
            let (kind, row) = self.shapes.locate(index);
            let touches = match self.shapes.hull(index) {
                Some((hull, tests)) => (tests.meets)(&self.query.shape, hull),
                None => with_kind!(kind, K => {
                    K::batch(self.shapes).get(row).is_some_and(|shape| self.query.shape.intersects(&shape))
                }),
            };
            if touches { visit(index) } else { ControlFlow::Continue(()) }
        })
    }

    collectors!("shapes", |index: usize| -> u32 { index as u32 });

    /// Whether there is any shape.
    pub fn any(&self) -> bool {
        self.try_for_each(|_| ControlFlow::Break(())).is_break()
    }
}

impl Query<'_, Ray> {
    /// The first of `shapes` that the ray hits, and the hit. Ties go to the lowest index.
    ///
    /// # Errors
    /// If `shapes` is not as long as the tree.
    pub fn cast(&self, shapes: &Shapes) -> Result<Option<(usize, RayHit)>, Error> {
        self.check_len(shapes)?;
        let cast = |index| {
            if let Some((hull, tests)) = shapes.hull(index) {
                return (tests.cast)(&self.shape, hull);
            }
            let (kind, row) = shapes.locate(index);
            with_kind!(kind, K => self.shape.cast(&K::batch(shapes).get(row)?))
        };
        let first = self.nearest(|index| Some(cast(index)?.distance));
        Ok(first.and_then(|(index, _)| Some((index, cast(index)?))))
    }
}

/// These take the `shapes` that the tree was built over. It is an error if they are not as many.
///
/// Each gives what the one-pair call gives, with the query first. Ties go to the lowest index.
///
/// ```
/// use widehit::{Shapes, Sphere, VecBatch, VecTree};
///
/// let foes: VecBatch<_> = (1..99).map(|x| Sphere::new([x as f32 * 4.0, 0.0, 0.0], 1.0)).collect();
/// let (shapes, mut tree) = (Shapes::from(&foes), VecTree::new());
/// tree.rebuild(&shapes)?;
///
/// let mut three = [None; 3];
/// let nearest = tree.query(&[9.0, 0.0, 0.0]).nearest_shapes(&shapes, 10.0, &mut three)?;
/// assert!(nearest.iter().flatten().map(|(index, _)| *index).eq([1, 2, 0]));
///
/// let (index, hit) = tree.query(&Sphere::new([0.0; 3], 1.0)).sweep([8.0, 0.0, 0.0], &shapes)?.unwrap();
/// assert_eq!((index, hit.time), (0, 0.25));
/// # Ok::<(), widehit::Error>(())
/// ```
impl<Q: Collider> Query<'_, Q> {
    /// The shape that stops the query as it moves by `motion`. If it starts inside some, that is the deepest.
    pub fn sweep(
        &self,
        motion: impl Into<Vec3>,
        shapes: &Shapes,
    ) -> Result<Option<(usize, ShapeHit)>, Error> {
        Ok(self.bounds(shapes)?.first_hit(&self.probe(shapes), motion.into()))
    }

    /// The shape with the least signed distance from the query, if that is at most `max_distance`.
    pub fn nearest_shape(
        &self,
        shapes: &Shapes,
        max_distance: f32,
    ) -> Result<Option<(usize, Separation)>, Error> {
        let mut nearest = [None];
        self.nearest_shapes(shapes, max_distance, &mut nearest)?;
        Ok(nearest[0])
    }

    /// As many of the nearest shapes as `out` holds, from near to far, up to `max_distance`.
    ///
    /// It returns the front of `out` that they fill, and leaves `None` in the rest.
    pub fn nearest_shapes<'o>(
        &self,
        shapes: &Shapes,
        max_distance: f32,
        out: &'o mut [Option<(usize, Separation)>],
    ) -> Result<&'o mut [Option<(usize, Separation)>], Error> {
        let len = self.bounds(shapes)?.nearest_of(&self.probe(shapes), max_distance, out);
        Ok(out.get_mut(..len).unwrap_or_default())
    }

    /// The same query with its shape's bounds. What follows is then compiled once.
    fn bounds(&self, shapes: &Shapes) -> Result<Query<'_, Aabb>, Error> {
        self.check_len(shapes)?;
        Ok(Query {
            view: self.view,
            shape: self.shape.aabb(),
            layers: self.layers,
            backend: self.backend,
        })
    }

    fn probe<'a, R: Answer>(&'a self, shapes: &'a Shapes<'a>) -> Probe<'a, R> {
        let kernels = core::array::from_fn(|kind| with_kind!(kind, K => R::kernel::<Q, K>()));
        Probe { shape: &self.shape, fields: self.shape.fields(), kernels, shapes }
    }
}

/// A query's shape, with its kernel for each kind.
struct Probe<'a, R> {
    shape: &'a dyn Any,
    fields: &'a [f32],
    kernels: [Kernel<R>; KINDS],
    shapes: &'a Shapes<'a>,
}

impl<R: HullAnswer> Probe<'_, R> {
    fn ask(&self, index: usize, motion: Vec3) -> Option<R> {
        if let Some((_, tests)) = self.shapes.hull(index) {
            let pair = [Member::Query(self.shape), Member::Numbered(self.shapes, index)];
            return R::ASK(tests)(pair, f32::INFINITY, motion);
        }
        let (kind, row) = self.shapes.locate(index);
        let kernel = self.kernels.get(kind)?;
        with_kind!(kind, K => kernel.once([self.fields, K::batch(self.shapes).get(row)?.fields(), motion.fields()], f32::INFINITY))
    }
}

/// Grows bounds by more than the slop of any sweep that they take part in.
#[inline(always)]
fn with_slop<L: Lanes>(WideAabb { min, max }: WideAabb<L>) -> WideAabb<L> {
    let slack = Wide3::all((-min).max(max).max_element().scale(2.0 * TOLERANCE));
    WideAabb { min: min - slack, max: max + slack }
}

impl Query<'_, Aabb> {
    #[inline(never)]
    fn first_hit(&self, probe: &Probe<ShapeHit>, motion: Vec3) -> Option<(usize, ShapeHit)> {
        if self.shape.is_empty() || !motion.is_finite() {
            return None;
        }
        let own = with_slop::<f32>(self.shape.wide());
        let track = |axis: usize| {
            Track::of_extent(own.min.on(axis), own.max.on(axis), motion.to_array()[axis])
        };
        let (tracks, mut first) = ([track(0), track(1), track(2)], None::<(usize, ShapeHit)>);
        let mut visit = |index, _| {
            let hit = probe.ask(index, motion)?;
            let order = |(index, hit): (usize, ShapeHit)| (hit.time, -hit.depth, index);
            first.is_none_or(|first| order((index, hit)) < order(first)).then(|| {
                first = Some((index, hit));
                hit.time * GENEROUS
            })
        };
        dispatch!(self.backend, L => self.nearest_first::<L>(
            self.layers,
            [0.0, 1.0],
            inlined!(|block, lane, latest| {
                let WideAabb { min, max } = with_slop(Twin::read(inlined!(|column| L::load(&block[column].0, lane))));
                let columns = [min.x, min.y, min.z, max.x, max.y, max.z];
                let during = crossing(&tracks, inlined!(|column| columns[column]), latest);
                (during.is_open() & L::load(&block[0].0, lane).is_number(), during.enter)
            }),
            &mut visit,
        ));
        first
    }

    /// Keeps `out` sorted, and returns the number of shapes in it.
    #[inline(never)]
    fn nearest_of(
        &self,
        probe: &Probe<Separation>,
        max_distance: f32,
        out: &mut [Option<(usize, Separation)>],
    ) -> usize {
        out.fill(None);
        if self.shape.is_empty() || out.is_empty() || max_distance.is_nan() {
            return 0;
        }
        let mut len = 0_usize;
        let mut visit = |index, _| {
            let found =
                probe.ask(index, Vec3::ZERO).filter(|found| found.distance <= max_distance)?;
            // Shapes come roughly from near to far, so a new one seldom goes far from the end.
            let mut hole = len;
            while let Some(&Some((other, before))) = out.get(hole.wrapping_sub(1))
                && (found.distance, index) < (before.distance, other)
            {
                if let Some(slot) = out.get_mut(hole) {
                    *slot = Some((other, before));
                }
                hole -= 1;
            }
            *out.get_mut(hole)? = Some((index, found));
            len = out.len().min(len + 1);
            out.last()?.map(|(_, farthest)| math::max(farthest.distance, 0.0))
        };
        dispatch!(self.backend, L => self.nearest_first::<L>(
            self.layers,
            [0.0, math::max(max_distance, 0.0)],
            inlined!(|block, lane, limit| {
                let bounds: WideAabb<L> = Twin::read(inlined!(|column| L::load(&block[column].0, lane)));
                let sizes = (bounds.max - bounds.min + Wide3::splat(self.shape.size())).sum();
                let distance = least_distance(&self.shape.wide(), &bounds, sizes.scale(TOLERANCE));
                (distance.le(limit) & bounds.min.x.is_number(), distance)
            }),
            &mut visit,
        ));
        len
    }
}
