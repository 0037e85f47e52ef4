//! Tampering with a stored level.

use widehit::{Aabb, Bsp, Capsule, Chunk, Ray, Sphere, Vec3, Walk};

/// The bytes as aligned words, unchanged in memory.
pub fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&word| u32::from_ne_bytes(word)).collect()
}

/// Makes the checksum right again.
pub fn reseal(words: &mut [u32]) {
    let step = |crc: u32, _| if crc & 1 == 1 { crc >> 1 ^ 0xedb8_8320 } else { crc >> 1 };
    let bytes: &[u8] = bytemuck::cast_slice(&words[3..]);
    words[2] =
        (!bytes.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), step))).to_le();
}

/// Runs every query, and checks what must hold even if the tree does not fit its triangles.
pub fn exercise(level: &Bsp, point: Vec3, motion: Vec3) -> bool {
    let mut memory = vec![Chunk::ZERO; level.unpacked_chunks()];
    let (unpacked, ray) = (level.unpack(&mut memory).unwrap(), Ray::new(point, motion));
    for (face, _) in [level.cast(&ray), unpacked.cast(&ray)].into_iter().flatten() {
        assert!(ray.intersects(&level.triangle(face.index).unwrap()));
    }
    assert_eq!(unpacked.query(&level.aabb()).any(), level.triangles().next().is_some());
    assert!(level.is_solid(point) || !level.query(&Sphere::new(point, 0.0)).any());
    assert_eq!(level.cells_far_to_near(point).count(), level.node_count() / 2 + 1);
    assert!(level.cell_at(point).faces().all(|face| level.tag(face.index) == Some(face.tag)));
    assert!(level.query(&Aabb::from_corners(point, motion)).count() <= level.triangle_count());
    let impact = level.sweep(&Sphere::new(point, 1.0), motion);
    assert!(impact.is_none_or(|(_, impact)| (0.0..=1.0).contains(&impact.time)));
    let walk = Walk::new(Vec3::Y).with_step_height(0.5);
    level.walk(&Capsule::new(point, point + Vec3::Y, 0.5), motion, &walk).offset.is_finite()
}
