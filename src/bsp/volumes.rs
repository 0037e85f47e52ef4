//! A volume in a level, with a triangle in each lane.

use super::candidates::Candidates;
use super::contacts::{StopAtContact, Wanted};
use super::nearest::Nearest;
use super::overlap::StopAtFace;
use super::{Bsp, Face};
use crate::batch::Bits;
use crate::contact::{Answer, Collides, Kernel, Rows, Separation, Table};
use crate::kernel::{Bounded, Impact, Intersects, Motion, Mover, OnTriangle};
use crate::lanes::{Lanes, Mask, dispatch, inlined};
use crate::math::Vec3;
use crate::precompiled::precompiled;
use crate::seamless::Zone;
use crate::shape::{Aabb, Layout, Triangle};

#[inline(always)]
pub(super) fn touched<V: Intersects<Triangle>>(
    level: &Bsp,
    shape: &V,
    candidates: &Candidates,
) -> Bits {
    let mut touched = 0;
    dispatch!(level.backend, L => candidates.for_each_group::<L>(inlined!(|triangles, live, first| {
        touched |= (V::overlap(&shape.wide(), triangles) & live).bits() << first;
    })));
    Bits(touched.into())
}

/// The overlap search of `InLevel::search`, for a volume or a triangle.
#[inline]
pub(super) fn search<V: Bounded + Intersects<Triangle>>(
    level: &Bsp,
    volume: &V,
    stop: Option<StopAtFace>,
) -> bool {
    #[inline(never)]
    fn run<V: Bounded + Intersects<Triangle>>(
        level: &Bsp,
        volume: &V,
        stop: Option<StopAtFace>,
    ) -> bool {
        level.find_touched(&volume.aabb(), &|candidates| touched(level, volume, candidates), stop)
    }
    precompiled!(run::<V> as fn(&Bsp, &V, Option<StopAtFace>) -> bool, for volumes [Triangle])(
        level, volume, stop,
    )
}

#[inline]
pub(super) fn first_impact<V: Mover>(
    level: &Bsp,
    mover: &V,
    motion: Motion,
) -> Option<(Face, Impact)> {
    #[inline(never)]
    fn run<V: Mover>(level: &Bsp, mover: &V, motion: Motion) -> Option<(Face, Impact)> {
        level.find_impact(&mover.aabb(), mover.thickness(), motion, inlined!(|candidates, motion, first| {
            dispatch!(level.backend, L => candidates.for_each_group::<L>(inlined!(|triangles, live, start| {
                let blocked = mover.sweep_lanes(motion, triangles, live);
                for lane in Bits(blocked.lanes.bits().into()) {
                    let (time, index) = (blocked.time.lane(lane), candidates.index(start + lane));
                    first.offer(motion, time, index, inlined!(|| blocked.normal.lane(lane)));
                }
            })));
        }))
    }
    precompiled!(run::<V> as fn(&Bsp, &V, Motion) -> Option<(Face, Impact)>, for volumes)(
        level, mover, motion,
    )
}

#[inline]
pub(super) fn each_contact<V: OnTriangle>(
    level: &Bsp,
    volume: &V,
    wanted: Wanted,
    stop: StopAtContact,
) -> bool {
    fn run<V: OnTriangle>(level: &Bsp, volume: &V, wanted: Wanted, stop: StopAtContact) -> bool {
        // An overlap test is far cheaper than a separation, and rules out most triangles near the shape.
        let near = |zone: Zone, stop: StopAtFace| {
            search(level, &volume.moved(zone.offset).inflated(zone.reach), Some(stop))
        };
        !volume.is_empty() && level.find_contacts(volume, &near, wanted, stop)
    }
    precompiled!(run::<V> as fn(&Bsp, &V, Wanted, StopAtContact) -> bool, for volumes)(
        level, volume, wanted, stop,
    )
}

#[inline]
pub(super) fn nearest_triangle<V: Collides<Triangle>>(
    level: &Bsp,
    volume: &V,
    max_distance: f32,
) -> Nearest {
    #[inline(never)]
    fn run(
        level: &Bsp,
        (fields, bounds): (&[f32], &Aabb),
        kernel: &Kernel<Separation>,
        max_distance: f32,
    ) -> Nearest {
        level.nearest_to(
            bounds,
            &|triangles, _, found| {
                let sources = [
                    Rows::One(fields),
                    Rows::Each(Table::new(triangles)),
                    Rows::One(&[f32::INFINITY]),
                ];
                kernel.run(&sources, level.backend, found);
            },
            max_distance,
        )
    }
    run(
        level,
        (volume.fields(), &volume.aabb()),
        &Separation::kernel::<V, Triangle>(),
        max_distance,
    )
}

/// The point of `triangle` that is nearest to a `volume` which it has stopped. `normal` points toward the volume.
#[inline]
pub(super) fn point_on<V: OnTriangle>(
    triangle: &Triangle,
    volume: &V,
    normal: Vec3,
) -> Option<Vec3> {
    fn run<V: OnTriangle>(triangle: &Triangle, volume: &V, normal: Vec3) -> Option<Vec3> {
        let (volume, triangle) = (volume.wide::<f32>(), triangle.wide());
        if let (true, point) = V::touch(&volume, &triangle, normal.wide()) {
            return Some(point.lane(0));
        }
        Separation::from_lane(&V::separation_from(&volume, &triangle)).map(|found| found.point_a)
    }
    precompiled!(run::<V> as fn(&Triangle, &V, Vec3) -> Option<Vec3>, for volumes)(
        triangle, volume, normal,
    )
}
