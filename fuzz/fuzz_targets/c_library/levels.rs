//! The calls on a level, and opening damaged bytes.

use widehit::{Affine, Bsp, Face, Hull, Ray, Vec3, WorldContact};
use widehit_fuzz::Input;

use crate::answers::*;
use crate::hull::wh_hull_open;
use crate::level::*;
use crate::pair::wh_bounds;
use crate::shapes::{wh_hull, wh_level};
use crate::status::{Outcome, WhStatus};
use crate::twins::{self, HULL_BYTES, LEVEL_WORDS, Stored, cast, opaque, with};
use crate::walk::wh_level_walk;

pub fn level(input: &mut Input, stored: &Stored) {
    let (mut rest, tags) = (opaque(), u32::from(input.byte()));
    expect_status(&Ok(()), c!(wh_level_ignoring(&*stored.level, tags, &mut *rest)));
    let (ours, level): (*const WhLevel, Bsp) = (&*rest, stored.twin.ignoring(tags));
    let ((query, shape), (options, walk)) = (stored.shape(input), twins::walk(input));
    let (point, motion, margin, room) =
        (input.vector(), input.vector(), input.float(), input.byte());

    let triangle = level.triangle(room.into()).map(|it| all![it.a, it.b, it.c]);
    expect(triangle.ok_or(WhStatus::WH_BAD_INDEX), |out| {
        c!(wh_level_triangle(ours, room.into(), out))
    });
    expect(Ok(level.is_solid(point)), |out| c!(wh_level_is_solid(ours, cast(point), out)));
    expect(Ok(level.line_of_sight(point, motion)), |out| {
        c!(wh_level_line_of_sight(ours, cast(point), cast(motion), out))
    });

    let (mut faces, mut contacts) = (Vec::new(), Vec::new());
    let listed: Outcome = with!(shape | Hull => {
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
    expect(with!(shape | Hull => Ok(impact(level.sweep(&shape, motion)))), |out| {
        c!(wh_level_sweep(ours, &query, cast(motion), out))
    });
    expect(with!(shape | Hull => Ok(found(level.nearest(&shape, margin)))), |out| {
        c!(wh_level_nearest(ours, &query, margin, out))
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
    }
    expect_each(rays.len(), Ok(hits), |out| {
        c!(wh_level_cast_many(ours, rays.as_ptr().cast(), rays.len() as u32, out))
    });
}

/// What fails to open is refused from then on.
pub fn bytes(input: &mut Input, _: &Stored) {
    let mut damage = |bytes: &mut [u8]| -> usize {
        bytes[usize::from(input.byte()) * 4 % bytes.len()] ^= input.byte();
        bytes.len() - usize::from(input.byte() % 8)
    };
    let (mut hull_bytes, mut words) = (HULL_BYTES.to_vec(), LEVEL_WORDS.clone());
    let level_bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut words);
    let (hull_len, level_len) = (damage(&mut hull_bytes), damage(level_bytes));
    let (mut hull, mut level, at, turn) = (opaque(), opaque(), Vec3::X, [0.0_f32, 1.0, 0.0, 1.0]);

    let opened: Outcome<Hull> = Hull::from_bytes(&hull_bytes[..hull_len]).map_err(Into::into);
    expect_status(&opened, c!(wh_hull_open(&mut *hull, hull_bytes.as_ptr().cast(), hull_len)));
    let bounds = opened.map(|it| it.placed(at, turn, 2.0).aabb());
    expect(bounds.or(Err(WhStatus::WH_NOT_INITIALIZED)), |out| {
        c!(wh_bounds(&wh_hull(&*hull, cast(at), cast(turn), 2.0), out))
    });

    let opened: Outcome<Bsp> = Bsp::from_bytes(&level_bytes[..level_len]).map_err(Into::into);
    expect_status(&opened, c!(wh_level_open(&mut *level, level_bytes.as_ptr().cast(), level_len)));
    let bounds = opened.map(|it| it.placed(at, turn, 2.0).aabb());
    expect(bounds.or(Err(WhStatus::WH_NOT_INITIALIZED)), |out| {
        c!(wh_bounds(&wh_level(&*level, cast(at), cast(turn), 2.0), out))
    });
}
