//! Building a compound, and its stored form.

use widehit::{
    Aabb, AnyShape, BakedCompound, BakedHull, Capsule, Compound, CompoundLoadError, Error, Obb,
    Ray, Sphere, Swing, Triangle, Vec3,
};

use super::UPRIGHT;
use crate::support::compounds::{HULLS, check_pair, check_ray};
use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::stored::{reseal, words};
use crate::support::world_model::CUBE;

/// Ten parts in a row along x, two apart: a ball, a capsule, a box, a cone, and so on.
const VERSION_1: &[u8] = include_bytes!("../../data/version-1.compound");

#[test]
fn the_first_version_opens_at_any_alignment() {
    for offset in 0..4 {
        let bytes = [&[0; 3][..offset], VERSION_1].concat();
        let row = Compound::from_bytes(&bytes[offset..]).unwrap();
        assert_eq!(row.len(), 10);
        for index in 0..10_u8 {
            let (part, hit) =
                row.cast(&Ray::new([2.0 * f32::from(index), 3.0, 0.0], -Vec3::Y)).unwrap();
            assert!(
                part == usize::from(index)
                    && (hit.distance - [2.5, 2.25, 2.75, 2.5][part % 4]).abs() < 1e-5,
                "{hit:?}"
            );
        }
    }
    assert_eq!(BakedCompound::from_bytes(VERSION_1).unwrap().as_bytes(), VERSION_1);
}

#[test]
fn parts_come_back_as_they_were_given_and_share_their_hulls() {
    let (cone, turn) = (HULLS[0].hull(), [0.1, 0.2, 0.3, 1.0]);
    let parts = [
        AnyShape::from(Sphere::new(Vec3::X, 0.5)),
        Capsule::new(Vec3::Y, Vec3::Z, 0.0).into(),
        Obb::from_quat(Vec3::Z, [1.0, 0.0, 3.0], turn).into(),
        cone.placed(Vec3::X * 4.0, turn, -2.0).into(),
    ];
    let baked = BakedCompound::new(&parts).unwrap();
    for (given, kept) in parts.iter().zip(Compound::from_bytes(baked.as_bytes()).unwrap().parts()) {
        assert!(given.aabb().abs_diff_eq(&kept.aabb(), 1e-5), "{given:?} {kept:?}");
        assert_eq!(std::mem::discriminant(given), std::mem::discriminant(&kept));
    }

    let mut memory = vec![0xff; baked.as_bytes().len()];
    assert_eq!(Compound::bytes_for(&parts), Ok(memory.len()));
    assert_eq!(Compound::new(&parts, &mut memory).unwrap().len(), 4);
    assert_eq!(memory, baked.as_bytes());
    let (needed, found) = (memory.len(), memory.len() - 1);
    assert_eq!(
        Compound::new(&parts, &mut memory[1..]).err(),
        Some(Error::BufferTooSmall { needed, found })
    );

    let hulls: usize = HULLS.iter().map(|hull| hull.as_bytes().len()).sum();
    for count in [4, 9, 65, 513, 2_000] {
        let wall = Vec::from_iter(
            (0..count).map(|at| HULLS[at % 4].hull().placed(Vec3::X * at as f32, UPRIGHT, 1.0)),
        );
        let baked = BakedCompound::new(&wall).unwrap();
        assert!(
            baked.as_bytes().len() <= 96 * count + 1_200 + hulls
                && Compound::from_bytes(baked.as_bytes()).is_ok()
        );
    }
}

#[test]
fn a_bad_part_is_named() {
    let (ball, far) = (Sphere::new(Vec3::ZERO, 1.0), f32::INFINITY);
    let inner = BakedCompound::new(&[ball]).unwrap();
    let nothing = BakedHull::from_points(&[] as &[Vec3]).unwrap();
    for (bad, cause) in [
        (AnyShape::from(inner.compound()), "must be a sphere"),
        (AnyShape::Level((&*CUBE).into()), "must be a sphere"),
        (Sphere::new([f32::NAN; 3], 1.0).into(), "must not be empty"),
        (Aabb::EMPTY.into(), "must not be empty"),
        (nothing.hull().into(), "must not be empty"),
        (Aabb::new([-far; 3], [far, 0.0, far]).into(), "within 2^30"),
        (Sphere::new([2e9; 3], 1.0).into(), "within 2^30"),
    ] {
        let error = BakedCompound::new(&[ball.into(), bad]).unwrap_err();
        assert!(
            matches!(error, Error::BadPart { index: 1, .. }) && error.to_string().contains(cause),
            "{error}"
        );
    }
    assert!(matches!(
        BakedCompound::new(&[Triangle::new(Vec3::X, Vec3::Y, Vec3::Z)]),
        Err(Error::BadPart { index: 0, .. })
    ));
    let (count, max) = (Compound::MAX_PARTS + 1, Compound::MAX_PARTS);
    assert_eq!(Compound::bytes_for(&vec![ball; count]), Err(Error::TooMany { count, max }));
}

#[test]
fn damage_is_named() {
    let (open, len) = (|bytes: &[u8]| Compound::from_bytes(bytes).err(), VERSION_1.len());
    assert_eq!(open(HULLS[0].as_bytes()), Some(CompoundLoadError::NotCompound));
    assert_eq!(
        open(&[b"WCMP\x02", &VERSION_1[5..]].concat()),
        Some(CompoundLoadError::UnknownVersion { found: 2 })
    );
    assert_eq!(
        open(&[VERSION_1, b"\n"].concat()),
        Some(CompoundLoadError::Length { expected: len, found: len + 1 })
    );
    for position in 0..len {
        assert!(open(&VERSION_1[..position]).is_some());
        let mut bytes = VERSION_1.to_vec();
        bytes[position] ^= 1 << (position % 8);
        assert!(
            open(&bytes).is_some_and(|error| position < 24 || error == CompoundLoadError::Checksum)
        );
    }
}

#[test]
fn forged_compounds_are_refused_or_answer_as_their_parts() {
    let (mut rng, mut accepted) = (Rng(352), 0);
    for _ in 0..rounds(3_000) {
        let mut forged = words(VERSION_1);
        for _ in 0..=rng.below(2) {
            let at = 3 + rng.below(forged.len() - 3);
            let float = rng.pick(&[0.0, f32::NAN, f32::INFINITY, 1e30, -1.0]).to_bits();
            forged[at] = [float, rng.pick(&forged), forged[at] ^ 1 << rng.below(32)][rng.below(3)];
        }
        reseal(&mut forged);
        let Ok(compound) = Compound::from_bytes(bytemuck::cast_slice(&forged)) else { continue };
        let center = Vec3::X * rng.range(0.0, 18.0) + rng.vector(-1.0, 1.0);
        check_pair(
            &compound,
            &Sphere::new(center, 0.5).into(),
            &Swing::new(center, Vec3::X * 3.0, Vec3::ZERO),
            0.1,
        );
        check_ray(&compound, &Ray::new(center, Vec3::X));
        accepted += 1;
    }
    assert!((1..rounds(3_000) / 2).contains(&accepted), "{accepted}");
}
