//! Baking any soup, and its queries against brute force.

#![no_main]

use widehit::{
    Aabb, Baked, Bsp, Capsule, Cylinder, Obb, Ray, Sphere, Triangle, Vec3, VecBatch, Walk,
};
use widehit_fuzz::support::level_checks::{self as checks, Walker};
use widehit_fuzz::support::levels::{bake, bake_with};
use widehit_fuzz::support::scenes::{Sample, central_frustum};
use widehit_fuzz::support::stored::exercise;
use widehit_fuzz::{Input, in_range};

fn moving<M: Walker>(forms: &[Bsp], center: Vec3, motion: Vec3, walk: &Walk) {
    let (level, mover) = (forms[0], M::standing(center, Vec3::Y, 0.5, 1.0));
    checks::query(forms, &mover);
    checks::sweep(forms, &mover, motion);
    // The contract measures a mover that is thinner than its slop differently.
    if level.slop(&mover) < 1e-3 && motion.length() < 1e3 {
        level.triangle(0).iter().for_each(|triangle| checks::sweep_pair(&mover, motion, triangle));
        let moved = checks::agreed(forms, |level| level.walk(&mover, motion, walk));
        assert!(moved.offset.is_finite() && moved.clip(motion).is_finite(), "{moved:?}");
        let after = M::standing(center + moved.offset, Vec3::Y, 0.499, 0.999);
        let was_clear: bool = !level.query(&M::standing(center, Vec3::Y, 0.51, 1.01)).any();
        assert!(!was_clear || !level.query(&after).any(), "{mover:?} {motion:?} {moved:?}");
    }
}

/// Ignoring a tag is like baking without its triangles; and calls for many are like calls for one.
fn tagged(forms: &[Bsp], soup: &[Triangle], ball: &Sphere, motion: Vec3) {
    let rest: Vec<Triangle> = soup.iter().copied().step_by(3).collect();
    let (rest, ray) = (bake(&rest), Ray::new(ball.center, motion));
    let rest: Bsp = rest.bsp();
    let (cast, count) =
        (rest.cast(&ray).map(|hit| (3 * hit.0.index, hit.1)), rest.query(ball).count());
    for level in forms.iter().map(|level| level.ignoring(3)) {
        let many = level.cast_many(&[ray], &mut [None]).unwrap()[0];
        assert_eq!(many.map(|(face, hit)| (face.index, hit)), cast);
        assert_eq!(level.query(ball).fill(&mut [0; 60]).unwrap().len(), count);
        assert_eq!(
            level.overlaps(&VecBatch::from_iter([*ball]), &mut [0]).unwrap().any(),
            count > 0
        );
    }

    let (level, frustum) = (forms[0], central_frustum(8.0));
    let cells = level.cells_near_to_far(ball.center).within(&frustum);
    let seen: Vec<usize> = cells.flat_map(|cell| cell.faces()).map(|face| face.index).collect();
    for (face, triangle) in level.triangles() {
        let shows: bool = triangle.corners().iter().any(|corner| frustum.intersects(corner));
        assert!(!shows || seen.contains(&face.index), "{triangle:?}");
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut input = Input(bytes);
    let (choice, point, motion, up) =
        (input.byte(), input.vector(), input.vector(), input.vector());
    let options: u8 = input.byte();
    let mut corners: Vec<Vec3> =
        std::iter::from_fn(|| (!input.0.is_empty()).then(|| input.vector())).take(60).collect();
    corners.retain(|corner| corner.is_finite() && corner.length() < 1e9);
    let soup: Vec<Triangle> = corners
        .windows(3)
        .step_by(1 + usize::from(choice >> 7) * 2)
        .map(|c| Triangle::new(c[0], c[1], c[2]))
        .collect();

    let tags: Vec<u32> = (0..soup.len() as u32).map(|index| index % 3).collect();
    let baked = bake_with(
        &soup,
        |builder| {
            builder.with_solid_outside(choice & 64 != 0).with_general_planes(options & 8 == 0)
        },
        &tags,
    );
    assert_eq!(Baked::from_bytes(baked.as_bytes()).as_ref(), Ok(&baked));
    let (level, mut memory) = (Bsp::from_bytes(baked.as_bytes()).unwrap(), Vec::new());
    assert_eq!(level.is_solid_outside(), choice & 64 != 0);
    assert_eq!(level.query(&level.aabb()).count(), baked.report().triangles);
    if !(soup.iter().all(in_range) && in_range(&point) && in_range(&motion)) {
        exercise(&level, point, motion);
        return;
    }
    let forms: Vec<Bsp> = checks::forms(&level, &mut memory);
    let walk = Walk::new(up)
        .with_step_height(0.3)
        .with_snap_distance(f32::from(choice >> 3 & 3) * 0.3)
        .with_constant_speed(options & 16 != 0)
        .with_flat_foot(options & 32 != 0)
        .with_max_slope(f32::from(options % 8) / 4.0)
        .with_skin(f32::from(options >> 6) / 64.0);
    match choice % 10 {
        0 => {
            checks::cast(&forms, &Ray::new(point, motion).with_max_distance(16.0));
            // The run goes from one eye, or side by side, in steps along `up`.
            let step: Vec3 = up.normalized().unwrap_or(Vec3::ZERO) / f32::from(1 + options / 2);
            let ray = |count: u8| -> Ray {
                let offset: Vec3 = step * f32::from(count);
                match options % 2 {
                    0 => Ray::new(point, motion + offset * motion.length()),
                    _ => Ray::new(point + offset, motion),
                }
            };
            checks::cast_many(&forms, &(0..20).map(ray).collect::<Vec<Ray>>());
        }
        1 => checks::query(
            &forms,
            &Obb::from_quat(point, [0.0, 1.0, 2.0], [motion.x, motion.y, motion.z, 1.0]),
        ),
        2 => moving::<Sphere>(&forms, point, motion, &walk),
        3 => moving::<Aabb>(&forms, point, motion, &walk),
        4 => moving::<Capsule>(&forms, point, motion, &walk),
        5 => tagged(&forms, &soup, &Sphere::new(point, 2.0), motion),
        6 => moving::<Obb>(&forms, point, motion, &walk),
        7 => {
            let (half, margin) =
                (Vec3::from(motion.to_array().map(f32::abs)), f32::from(options >> 6) / 8.0);
            let rotation: [f32; 4] = [up.x, up.y, up.z, 1.0];
            checks::closest_point(&forms, point, half.x);
            match options % 5 {
                0 => checks::contacts(&forms, &Sphere::placed(point, half, rotation), margin),
                1 => checks::contacts(&forms, &Capsule::placed(point, half, rotation), margin),
                2 => checks::contacts(&forms, &Aabb::placed(point, half, rotation), margin),
                3 => checks::contacts(&forms, &Cylinder::placed(point, half, rotation), margin),
                _ => checks::contacts(&forms, &Obb::placed(point, half, rotation), margin),
            };
        }
        8 => moving::<Cylinder>(&forms, point, motion, &walk),
        _ => {
            checks::agreed(&forms, |level| {
                (level.is_solid(point), level.line_of_sight(point, motion))
            });
            assert_eq!(
                level.line_of_sight(point, motion),
                level.cast(&Ray::between(point, motion)).is_none()
            );
            assert_eq!(level.cells_near_to_far(point).next(), Some(level.cell_at(point)));
        }
    }
});
