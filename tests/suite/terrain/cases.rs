//! Small fields of the kinds that other libraries have got wrong, and the inputs that are refused.

use widehit::{Aabb, Chunk, Diagonal, Error, HeightField, Ray, Vec3};

use crate::support::terrain::DIAGONALS;

fn distance_down(field: &HeightField, origin: [f32; 3], drift: f32) -> Option<f32> {
    field.bsp().cast(&Ray::new(origin, [0.0, -1.0, drift])).map(|(_, hit)| hit.distance)
}

#[test]
fn rays_down_a_border_hit() {
    for diagonal in DIAGONALS {
        let field = HeightField::new(&[1.0; 21 * 21], [21, 21], [5.0, 1.0, 5.0])
            .unwrap()
            .with_diagonal(diagonal);
        for origin in
            [[5.0, 10.0, 2.6], [9.5, 10.0, 5.0], [10.0; 3], [0.0, 10.0, 0.0], [100.0, 10.0, 100.0]]
        {
            for drift in [0.0, 1e-10] {
                assert!(
                    (distance_down(&field, origin, drift).unwrap() - 9.0).abs() < 1e-5,
                    "{origin:?}"
                );
            }
        }
    }
}

#[test]
fn rays_follow_the_scale() {
    let field = HeightField::new(&[5_u16; 4], [2, 2], [10.0, 2.0, 10.0]).unwrap();
    for origin in [[1.0, 100.0, 1.0], [9.0, 100.0, 9.0]] {
        assert_eq!(distance_down(&field, origin, 0.0), Some(90.0));
    }
}

#[test]
fn the_diagonal_is_the_one_that_was_chosen() {
    let saddles = [1.0, -1.0, 1.0, -1.0, 1.0, -1.0];
    let expected = [[4.0, 6.0], [6.0, 4.0], [4.0, 4.0], [6.0, 6.0]];
    for (diagonal, expected) in DIAGONALS.into_iter().zip(expected) {
        let field = HeightField::new(&saddles, [3, 2], [1.0; 3]).unwrap().with_diagonal(diagonal);
        assert_eq!(
            [0.5, 1.5].map(|x| distance_down(&field, [x, 5.0, 0.5], 0.0).unwrap()),
            expected
        );
    }
    assert_eq!(Diagonal::default(), DIAGONALS[0]);
}

#[test]
fn the_last_row_counts_and_negative_heights_face_up() {
    let field = HeightField::new(&[-5_i16; 15], [3, 5], [1.0; 3]).unwrap();
    let (level, cube) = (field.bsp(), Aabb::from_center_size([1.7, -4.8, 3.7], [0.5; 3]));
    assert!(level.contacts(&cube, 0.0).any());
    level.contacts(&cube, 0.0).for_each(|face, patch| {
        assert!(patch.normal == Vec3::Y && (patch.distance() + 0.05).abs() < 1e-5, "{patch:?}");
        assert_eq!(field.cell_of(face.index), [1, 3]);
    });
}

#[test]
fn holes_are_where_they_were_cut_in_a_field_that_is_not_square() {
    let mut field = HeightField::new(&[0.0; 12 * 5], [12, 5], [1.0; 3]).unwrap();
    let holes = [[0, 0], [7, 1], [10, 3], [3, 2]];
    field.set_holes([0..11, 0..4], |cell| holes.contains(&cell)).unwrap();
    for cell @ [x, z] in (0..44).map(|cell| [cell % 11, cell / 11]) {
        let (x, z, is_whole) = (x as f32 + 0.4, z as f32 + 0.7, !holes.contains(&cell));
        let found =
            [distance_down(&field, [x, 1.0, z], 0.0).is_some(), field.bsp().is_solid([x, -9.0, z])];
        assert!(found == [is_whole; 2] && field.height_at(x, z).is_some() == is_whole, "{cell:?}");
    }
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let error = |samples: &[f32], sides, scale: [f32; 3]| {
        HeightField::new(samples, sides, scale).unwrap_err()
    };
    for bad in [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, 2e9] {
        let samples = [0.0, 0.0, 0.0, 0.0, 0.0, bad, bad, 0.0, 0.0];
        assert_eq!(error(&samples, [3, 3], [1.0; 3]), Error::BadSample { x: 2, z: 1 });
    }
    assert!(Error::BadSample { x: 2, z: 1 }.to_string().contains("column 2, row 1"));
    assert_eq!(error(&[0.0; 5], [3, 2], [1.0; 3]), Error::LengthMismatch { expected: 6, found: 5 });
    for side in [HeightField::MAX_SIDE + 1, usize::MAX] {
        assert_eq!(error(&[], [side; 2], [1.0; 3]), Error::TooMany { count: side, max: 16_385 });
        assert_eq!(HeightField::chunks_for([2, side]), 0);
    }
    for (sides, len) in [([1, 4], 4), ([0, 0], 0)] {
        assert!(
            error(&[0.0; 4][..len], sides, [1.0; 3]).to_string().contains("at least 2 samples")
        );
    }
    for (axis, bad) in
        (0..3).flat_map(|axis| [0.0, -1.0, f32::NAN, f32::INFINITY, 2e9].map(|bad| (axis, bad)))
    {
        let scale = std::array::from_fn(|at| if at == axis { bad } else { 1.0 });
        assert!(error(&[0.0; 4], [2, 2], scale).to_string().contains("scale must be positive"));
    }
    let (needed, mut memory) = (HeightField::chunks_for([2, 2]), [Chunk::ZERO]);
    let refused = HeightField::new_in(&[0.0; 4], [2, 2], [1.0; 3], &mut memory).unwrap_err();
    assert_eq!(refused, Error::BufferTooSmall { needed, found: 1 });
    let refused =
        HeightField::new(&[0.0; 6], [3, 2], [1.0; 3]).unwrap().with_tags(&[0_u8; 6]).unwrap_err();
    assert_eq!(refused, Error::LengthMismatch { expected: 2, found: 6 });
}

#[test]
fn a_field_needs_less_than_a_byte_a_sample() {
    for side in [256, 1_024, 1_025, 4_096, HeightField::MAX_SIDE] {
        assert!(
            HeightField::chunks_for([side; 2]) * size_of::<Chunk>() <= side * side * 3 / 4,
            "{side}"
        );
    }
}

#[test]
fn the_longest_fields_reach_to_their_ends() {
    for sides in [[HeightField::MAX_SIDE, 3], [3, HeightField::MAX_SIDE]] {
        let mut field =
            HeightField::new(vec![0_i16; sides[0] * sides[1]], sides, [1.0; 3]).unwrap();
        field.dig(sides.map(|side| side - 2..side), |_, _| 8.0).unwrap();
        let end = field.sample(sides.map(|side| side - 1)).unwrap() - Vec3::new(0.5, 4.0, 0.5);
        let start = if sides[0] == 3 { Vec3 { z: -9.0, ..end } } else { Vec3 { x: -9.0, ..end } };
        let (_, hit) = field.bsp().cast(&Ray::between(start, end)).unwrap();
        assert!(((hit.point - end).length() - 1.0).abs() < 0.02, "{hit:?}");
    }
}
