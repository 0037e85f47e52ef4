//! What has contacts with a level, and how points and volumes do: with a triangle in each lane.

use super::contacts::{ContactSearch, ContactShape, StopAtContact, search};
use super::overlap::TouchesLevel;
use super::{Bsp, Face};
use crate::contact::{Answer, Collider, Kernel, Rows, Separation, Table};
use crate::hull::BoundedOrHull;
use crate::kernel::OnTriangle;
use crate::lanes::{dispatch, inlined};
use crate::math::Vec3;
use crate::precompiled::precompiled;
use crate::shape::{Aabb, AsShape, Capsule, Obb, Sphere, Triangle};

/// What a level or a world can be searched around: a [`Collider`], a point in any form, or a hull. This trait is
/// sealed: to pass a type of your own, implement [`AsShape`] for it.
///
/// ```
/// use widehit::traits::ColliderOrHull;
/// use widehit::{VecWorld, WorldView};
///
/// fn has_room(world: WorldView, shape: &impl ColliderOrHull) -> bool {
///     world.nearest(shape, 0.5, &mut [None]).is_empty()
/// }
/// assert!(has_room(VecWorld::new().view(), &[0.0, 1.0, 0.0]));
/// ```
#[diagnostic::on_unimplemented(message = "`{Self}` is not a point, a volume or a hull")]
pub trait ColliderOrHull: SealedQuery {
    /// The shape that it stands for.
    type Shape: OnLevel + BoundedOrHull;

    /// That shape.
    fn as_collider(&self) -> Self::Shape;
}

pub(super) trait SealedQuery {}

impl<T: AsShape<Shape: Collider>> SealedQuery for T {}

impl<T: AsShape<Shape: Collider>> ColliderOrHull for T {
    type Shape = T::Shape;

    #[inline]
    fn as_collider(&self) -> T::Shape {
        self.as_shape()
    }
}

pub(super) trait OnLevel {
    fn each_contact(&self, level: &Bsp, margin: f32, stop: StopAtContact);
    fn nearest_triangle(&self, level: &Bsp, max_distance: f32) -> Option<(Face, Separation)>;
}

impl<S: Collider> OnLevel for S {
    #[inline]
    fn each_contact(&self, level: &Bsp, margin: f32, stop: StopAtContact) {
        each_contact(level, &self.as_volume(), margin, stop);
    }

    #[inline]
    fn nearest_triangle(&self, level: &Bsp, max_distance: f32) -> Option<(Face, Separation)> {
        let kernel = Separation::kernel::<S, Triangle>();
        nearest_triangle(level, (self.fields(), &self.aabb()), &kernel, max_distance)
    }
}

#[inline]
fn each_contact<S: OnTriangle>(level: &Bsp, shape: &S, margin: f32, stop: StopAtContact) {
    precompiled!(search::<S> as fn(&Bsp, &S, f32, StopAtContact), for [Sphere] [Aabb] [Obb] [Capsule])(
        level, shape, margin, stop,
    );
}

#[inline(never)]
fn nearest_triangle(
    level: &Bsp,
    (fields, bounds): (&[f32], &Aabb),
    kernel: &Kernel<Separation>,
    max_distance: f32,
) -> Option<(Face, Separation)> {
    level.nearest_to(
        bounds,
        &|triangles, _, found| {
            let sources = [Rows::One(fields), Rows::Each(Table::new(triangles)), Rows::NONE];
            kernel.run(&sources, f32::INFINITY, level.backend, found);
        },
        max_distance,
    )
}

impl<S: OnTriangle> ContactShape for S {
    #[inline(always)]
    fn bounds_and_center(&self) -> (Aabb, Vec3) {
        let bounds = self.aabb();
        (bounds, bounds.center())
    }

    #[inline(always)]
    fn surroundings(&self, distance: f32) -> impl TouchesLevel {
        self.inflated(distance)
    }

    #[inline(never)]
    fn offer(search: &mut ContactSearch<S>, indices: &[u32]) -> bool {
        let shape = search.shape;
        dispatch!(search.level.backend, L => search.offer_in::<L>(
            indices,
            inlined!(|triangles| S::separation_from(&shape.wide(), triangles)),
        ))
    }

    #[inline(never)]
    fn report(search: &mut ContactSearch<S>, wanted: u64, real: u64) -> bool {
        let (shape, margin) = (search.shape, search.margin);
        dispatch!(search.level.backend, L => search.report_in::<L>(
            wanted,
            real,
            inlined!(|triangles, separation| S::manifold_from(&shape.wide(), triangles, separation, margin)),
        ))
    }
}
