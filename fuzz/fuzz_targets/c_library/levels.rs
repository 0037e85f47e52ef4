//! The calls on a level.

use widehit::{Affine, Bsp, Face, Ray, Vec3, WorldContact};
use widehit_fuzz::Input;

use crate::answers::*;
use crate::level::queries::*;
use crate::level::*;
use crate::status::{Outcome, WhStatus};
use crate::twins::{self, Stored, cast, opaque, with};
use crate::walk::wh_level_walk;

pub fn level(input: &mut Input, stored: &Stored) {
    queries((&*stored.level, stored.twin), input, stored);
}

pub fn queries((whole, twin): (*const WhLevel, &Bsp), input: &mut Input, stored: &Stored) {
    let (mut rest, tags) = (opaque(), u32::from(input.byte()));
    ok(c!(wh_level_ignoring(whole, tags, &mut *rest)));
    let (ours, level): (*const WhLevel, Bsp) = (&*rest, twin.ignoring(tags));
    let ((query, shape), (options, walk)) = (stored.shape(input), twins::walk(input));
    let (point, motion, margin, room) =
        (input.vector(), input.vector(), input.float(), input.byte());

    let triangle = level.triangle(room.into()).map(|it| all![it.a, it.b, it.c]);
    expect(triangle.ok_or(WhStatus::WH_BAD_INDEX), |out| {
        c!(wh_level_triangle(ours, room.into(), out))
    });
    expect(Ok(level.triangle_count() as u32), |out| c!(wh_level_triangle_count(ours, out)));
    expect(Ok(level.is_solid(point)), |out| c!(wh_level_is_solid(ours, cast(point), out)));
    expect(Ok(level.line_of_sight(point, motion)), |out| {
        c!(wh_level_line_of_sight(ours, cast(point), cast(motion), out))
    });

    let (mut faces, mut contacts) = (Vec::new(), Vec::new());
    let listed: Outcome = with!(shape: solid => {
        level.query(&shape).for_each(|face| faces.push(face));
        level.contacts(&shape, margin).for_each(|face, it| contacts.push(all![face, Unnamed, *it]));
        Ok(())
    });
    expect_list(room, listed.map(|()| faces), |out, room, count| {
        c!(wh_level_overlaps(ours, &query, out, room, count))
    });
    expect_list(room, listed.map(|()| contacts), |out, room, count| {
        c!(wh_level_contacts(ours, &query, margin, out, room, count))
    });
    let impact =
        |hit: Option<_>| found(hit.map(|(face, hit): (Face, _)| (face, WithoutPoint(hit))));
    expect(with!(shape: solid => Ok(impact(level.sweep(&shape, motion)))), |out| {
        c!(wh_level_sweep(ours, &query, cast(motion), out))
    });
    expect(with!(shape: solid => Ok(found(level.nearest(&shape, margin)))), |out| {
        c!(wh_level_nearest(ours, &query, margin, out))
    });
    let (turn, swing) = twins::swing(input);
    expect(with!(shape: solid => Ok(found(level.swing(&shape, &swing)))), |out| {
        c!(wh_level_swing(ours, &query, &turn, out))
    });

    let (moved, mut velocity) =
        (with!(shape => Ok(level.walk(&shape, motion, &walk))), cast(point));
    let [x, y, z] = Affine::IDENTITY.axes;
    let still = all![surface(None::<WorldContact>), Vec3::ZERO, x, y, z];
    expect(moved.map(|it| all![step(&it), still]), |out| {
        c!(wh_level_walk(ours, &query, cast(motion), &options, &mut velocity, out))
    });
    expect_value(moved.map_or(point, |it| it.clip(point)), &velocity);

    // A few rays are repeated, so that a short input fills several packets.
    let rays: Vec<Ray> = input.shapes(4).into_iter().cycle().take(room.into()).collect();
    let hits: Vec<Vec<Field>> = rays.iter().map(|ray| found(level.cast(ray))).collect();
    if let Some(&ray) = rays.first() {
        expect(Ok(hits[0].clone()), |out| c!(wh_level_cast(ours, &cast(ray), out)));
        let mut all = [None; 256];
        let all = level.cast_all(&ray, &mut all).unwrap().iter().copied().map(found);
        expect_list(room, Ok(all.collect()), |out, room, count| {
            c!(wh_level_cast_all(ours, &cast(ray), out, room, count))
        });
    }
    let mut are_clear: Vec<bool> = vec![false; rays.len()];
    level.lines_of_sight(&rays, &mut are_clear).unwrap();
    expect_each(rays.len(), Ok(are_clear), |out| {
        c!(wh_level_lines_of_sight(ours, rays.as_ptr().cast(), rays.len() as u32, out))
    });
    expect_each(rays.len(), Ok(hits), |out| {
        c!(wh_level_cast_many(ours, rays.as_ptr().cast(), rays.len() as u32, out))
    });
}
