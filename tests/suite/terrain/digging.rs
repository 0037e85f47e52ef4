//! A field that has been dug is the field that its new samples make.

use widehit::{Aabb, Error, HeightField, Ray, Vec3};

use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::terrain::Terrain;
use crate::support::terrain_checks::{check_ray, heading, twins};

#[test]
fn a_dug_field_answers_as_a_baked_one_and_tells_what_has_changed() {
    let rng = &mut Rng(340);
    for _ in 0..rounds(30) {
        let mut terrain = Terrain::random(rng, 50);
        let mut field = terrain.field();
        assert!(
            field.take_changes().contains(&field.bsp().aabb()) && field.take_changes().is_empty()
        );
        for _ in 0..6 {
            let before = terrain.triangles();
            (0..1 + rng.below(2)).for_each(|_| terrain.dig(rng, &mut field));
            let changes = field.take_changes();
            for (old, new) in
                before.iter().zip(terrain.triangles()).filter(|(old, new)| *old != new)
            {
                assert!(changes.contains(&old.aabb()) && changes.contains(&new.aabb()));
            }
        }
        let baked = terrain.baked();
        let twins = twins(&field.bsp(), &baked.bsp());
        assert!(
            twins[0].aabb() == baked.bsp().aabb()
                && twins[0].triangles().eq(baked.bsp().triangles())
        );
        for _ in 0..40 {
            let direction = heading(rng, &terrain);
            check_ray(&twins, &Ray::new(terrain.point_near(rng) - direction * 20.0, direction));
        }
    }
}

#[test]
fn the_samples_within_a_region_are_just_those() {
    let rng = &mut Rng(341);
    for _ in 0..rounds(300) {
        let terrain = Terrain::random(rng, 20);
        let mut region = Aabb::from_corners(terrain.point_near(rng), terrain.point_near(rng));
        let more = Vec3::splat(rng.pick(&[0.0, 0.0, 3.0, f32::INFINITY]));
        region = Aabb::new(region.min - more, region.max + more);
        let [columns, rows] = terrain.field().samples_within(&region);
        let expected = |side: usize, step: f32, low: f32, high: f32| {
            (0..side).filter(move |&at| (low..=high).contains(&(at as f32 * step)))
        };
        assert!(
            columns.eq(expected(terrain.sides[0], terrain.scale.x, region.min.x, region.max.x)),
            "{region:?}"
        );
        assert!(
            rows.eq(expected(terrain.sides[1], terrain.scale.z, region.min.z, region.max.z)),
            "{region:?}"
        );
    }
    let mut field = Terrain::rolling(9).field();
    for region in [Aabb::EMPTY, Aabb::new([20.0; 3], [30.0; 3]), Aabb::new([-30.0; 3], [-20.0; 3])]
    {
        field.dig(field.samples_within(&region), |_, _| unreachable!()).unwrap();
    }
}

#[test]
fn a_height_is_rounded_to_a_sample_or_refused() {
    let mut samples = [100_u16; 9];
    let mut field = HeightField::new(&mut samples, [3, 3], [1.0, 0.5, 1.0]).unwrap();
    field.dig([0..3, 0..1], |[x, _], _| [0.2, 0.3, 32_767.6][x]).unwrap();
    for bad in [-0.3, 32_768.0, 1e30, f32::NAN, f32::INFINITY] {
        let result = field.dig([0..3, 1..3], |[x, z], _| if [x, z] == [1, 1] { bad } else { 7.0 });
        assert_eq!(result, Err(Error::BadSample { x: 1, z: 1 }));
    }
    assert_eq!(field.bsp().aabb(), Aabb::new(Vec3::ZERO, [2.0, 32_767.5, 2.0]));
    assert_eq!(
        field.dig([0..4, 0..1], |_, _| 0.0),
        Err(Error::IndexOutOfRange { index: 4, len: 3 })
    );
    assert_eq!(
        field.set_holes([0..1, 0..3], |_| true),
        Err(Error::IndexOutOfRange { index: 3, len: 2 })
    );
    drop(field);
    assert_eq!(samples, [0, 1, 65_535, 14, 100, 100, 100, 100, 100]);

    let refusal = HeightField::new(&samples, [3, 3], [1.0; 3])
        .unwrap()
        .dig([0..1, 0..1], |_, _| 0.0)
        .unwrap_err();
    assert!(refusal.to_string().contains("`&mut` or in a `Vec`"));
}
