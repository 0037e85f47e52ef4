//! The stored form.

use widehit::{Aabb, BakedHull, Capsule, Hull, HullLoadError, Ray, Vec3};

use crate::support::rng::Rng;
use crate::support::rounds;
use crate::support::stored::{reseal, words};

/// A cone of six sides, whose radius is 1 and whose height is 0.5. Its rim has bevels.
const VERSION_1: &[u8] = include_bytes!("../../data/version-1.hull");

#[test]
fn the_first_version_opens_at_any_alignment() {
    for offset in 0..4 {
        let bytes = [&[0; 3][..offset], VERSION_1].concat();
        let hull = Hull::from_bytes(&bytes[offset..]).unwrap();
        assert_eq!((hull.vertices().len(), hull.faces().count()), (7, 7));
        assert!((hull.volume() - 3.0_f32.sqrt() / 4.0).abs() < 1e-6);
        assert!((hull.clearance(&Vec3::Y) - 0.75).abs() < 1e-6);
    }
    assert_eq!(BakedHull::from_bytes(VERSION_1).unwrap().as_bytes(), VERSION_1);
}

#[test]
fn damage_is_named() {
    let (open, len) = (|bytes: &[u8]| Hull::from_bytes(bytes).err(), VERSION_1.len());
    assert_eq!(open(b"v 0 0 0"), Some(HullLoadError::NotHull));
    assert_eq!(
        open(&[b"WHUL\x02", &VERSION_1[5..]].concat()),
        Some(HullLoadError::UnknownVersion { found: 2 })
    );
    assert_eq!(
        open(&[VERSION_1, b"\n"].concat()),
        Some(HullLoadError::Length { expected: len, found: len + 1 })
    );
    for position in 0..len {
        assert!(open(&VERSION_1[..position]).is_some());
        let mut bytes = VERSION_1.to_vec();
        bytes[position] ^= 1 << (position % 8);
        assert!(
            open(&bytes).is_some_and(|error| position < 24 || error == HullLoadError::Checksum)
        );
    }
}

#[test]
fn forged_hulls_are_refused_or_answer_truly() {
    let (mut rng, mut accepted) = (Rng(177), 0);
    for _ in 0..rounds(20_000) {
        let mut forged = words(VERSION_1);
        for _ in 0..=rng.below(2) {
            let at = 3 + rng.below(forged.len() - 3);
            let float = rng.pick(&[0.0, f32::NAN, f32::INFINITY, 1e30, -1.0]).to_bits();
            forged[at] = [float, rng.pick(&forged), forged[at] ^ 1 << rng.below(32)][rng.below(3)];
        }
        reseal(&mut forged);
        let Ok(hull) = Hull::from_bytes(bytemuck::cast_slice(&forged)) else { continue };
        accepted += 1;
        let Some(center) = hull.center_of_mass().filter(|center| center.length() < 9.0) else {
            continue;
        };
        let (other, above) =
            (hull.placed(rng.vector(-0.2, 0.2), rng.quat(), 1.0), center + Vec3::Y);
        assert!(
            hull.vertices().all(|corner| hull.clearance(&corner) < 1e-4) && hull.volume() < 0.44
        );
        assert!(
            hull.manifold(&other, 99.0).is_some() && hull.intersects(&Aabb::new(center, above))
        );
        assert!(Ray::new(above, -Vec3::Y).cast(&hull).is_some());
        assert!(Capsule::new(above, above, 0.1).sweep_against(-Vec3::Y, &hull).is_some());
    }
    assert!((1..rounds(20_000) / 2).contains(&accepted), "{accepted}");
}

#[test]
fn an_edge_must_be_known_to_both_its_faces() {
    let mut forged = words(VERSION_1);
    let (faces, corners) = (u32::from_le(forged[4]), u32::from_le(forged[5]) as usize);
    let first = forged.len() - (faces as usize / 2 + 1) - corners;
    for at in first..first + corners {
        let corner = u32::from_le(forged[at]);
        for neighbor in (0..faces).filter(|&face| face != corner >> 16) {
            forged[at] = (neighbor << 16 | corner & 0xffff).to_le();
            reseal(&mut forged);
            let opened = Hull::from_bytes(bytemuck::cast_slice(&forged));
            assert!(matches!(opened, Err(HullLoadError::Invalid { .. })), "{at} {neighbor}");
        }
        forged[at] = corner.to_le();
    }
}
