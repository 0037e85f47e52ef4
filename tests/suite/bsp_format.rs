//! Baking, and opening bytes that may be damaged.

use widehit::{Baked, Bsp, BspBuilder, Error, LoadError, Mesh, Ray, Triangle, Vec3, include_bsp};

use crate::support::levels::{bake, bake_with, block, hall, ramp};
use crate::support::rng::Rng;
use crate::support::scenes::uniform;
use crate::support::stored::{exercise, reseal, words};
use crate::support::{Hash, rounds};

fn open(words: &[u32]) -> Result<Bsp<'_>, LoadError> {
    Bsp::from_bytes(bytemuck::cast_slice(words))
}

/// A room, a ramp and four tilted slabs, tagged by index plus one, as the first release baked them.
#[test]
fn version_1_stays_readable() {
    let level = Bsp::from_bytes(include_bsp!("../data/version-1.bsp")).unwrap();
    assert_eq!((level.triangle_count(), level.is_solid_outside()), (72, true));
    assert_eq!(level.triangle(12), Some(ramp(0.0, 0.0, 2.0)[0]));
    let (face, hit) = level.cast(&Ray::new([2.0, 3.0, 0.5], -Vec3::Y)).unwrap();
    assert!(
        face.tag == face.index as u32 + 1
            && (12..24).contains(&face.index)
            && (hit.distance - 2.0).abs() < 1e-5
    );
    assert!(
        level.is_solid([3.0, 0.5, 0.0])
            && level.is_solid([99.0; 3])
            && !level.is_solid([3.0, 2.5, 0.0])
    );
    assert_eq!(level.query(&level.aabb()).count(), 72);
}

#[test]
fn every_machine_bakes_the_same_bytes() {
    let (baked, mut hash) = (bake(&hall()), Hash::default());
    baked.as_bytes().iter().for_each(|&byte| hash.add(byte.into()));
    assert_eq!(hash.0, 0xbe77c1b661a2e926, "{:#018x}", hash.0);
    let (level, report) = (Bsp::from_bytes(baked.as_bytes()).unwrap(), baked.report());
    assert!(!level.is_solid_outside());
    assert_eq!(baked.bsp().depth(), level.depth());
    assert_eq!(
        (report.depth, report.nodes, report.bytes),
        (level.depth(), level.node_count(), baked.as_bytes().len())
    );
}

#[test]
fn damage_gets_its_own_error() {
    let bytes: &[u8] = include_bsp!("../data/version-1.bsp");
    let (good, len) = (words(bytes), bytes.len());
    let changed = |at: usize, change: &dyn Fn(u32) -> u32| {
        let mut words = good.clone();
        words[at] = change(u32::from_le(words[at])).to_le();
        reseal(&mut words);
        open(&words).unwrap_err()
    };
    assert_eq!(changed(0, &|_| 0), LoadError::NotBsp);
    assert_eq!(changed(0, &u32::swap_bytes), LoadError::WrongEndian);
    assert_eq!(changed(1, &|_| 2), LoadError::UnknownVersion { found: 2 });
    assert_eq!(
        changed(3, &|flags| flags | 4),
        LoadError::Invalid { item: "header word", index: 3 }
    );
    assert!(matches!(changed(5, &|_| u32::MAX), LoadError::Truncated { .. }));
    assert_eq!(
        changed(9, &|_| f32::NAN.to_bits()),
        LoadError::Invalid { item: "header word", index: 9 }
    );
    assert_eq!(changed(16, &|link| link & 7), LoadError::NotATree { node: 0 });
    assert_eq!(changed(16, &|link| link | 7), LoadError::Invalid { item: "node", index: 0 });
    let planes = 15 + 2 * u32::from_le(good[7]) as usize;
    assert_eq!(
        changed(planes, &|_| 2.0_f32.to_bits()),
        LoadError::Invalid { item: "plane", index: 0 }
    );
    let vertices = planes + 4 * u32::from_le(good[6]) as usize;
    assert_eq!(
        changed(vertices + 3, &|_| 1e9_f32.to_bits()),
        LoadError::Invalid { item: "vertex", index: 1 }
    );
    let corners = vertices + 3 * u32::from_le(good[4]) as usize;
    assert_eq!(
        changed(corners + 72, &|_| 0xffff),
        LoadError::Invalid { item: "triangle", index: 0 }
    );
    assert!(matches!(
        changed(good.len() - 1, &|_| !0),
        LoadError::Invalid { item: "reference", .. }
    ));

    let mut flipped = good.clone();
    flipped[40] ^= 1;
    assert!(matches!(open(&flipped), Err(LoadError::Checksum { .. })));
    assert!(
        (0..len)
            .all(|cut| matches!(Bsp::from_bytes(&bytes[..cut]), Err(LoadError::Truncated { .. })))
    );
    assert_eq!(
        Bsp::from_bytes(&bytes[..9]).unwrap_err(),
        LoadError::Truncated { expected: 60, found: 9 }
    );
    let longer = [&good[..], &[0]].concat();
    assert_eq!(
        open(&longer).unwrap_err(),
        LoadError::TrailingBytes { expected: len as u64, found: len + 4 }
    );
    let mut shifted = longer;
    let shifted = &mut bytemuck::cast_slice_mut(&mut shifted)[1..=len];
    shifted.copy_from_slice(bytes);
    assert_eq!(Bsp::from_bytes(shifted).unwrap_err(), LoadError::Misaligned);
}

#[test]
fn the_deepest_tree_works_and_a_deeper_one_is_refused() {
    let chain = |depth: u32| {
        let mut words = words(bake(&[]).as_bytes());
        words.truncate(15);
        words[7] = (2 * depth + 1).to_le();
        words.extend([0, (1_u32 << 3).to_le()]);
        for level in 1..=depth {
            let behind = if level < depth { (2 * level + 1) << 3 } else { 4 };
            words.extend([0, behind, 0, 4].map(u32::to_le));
        }
        reseal(&mut words);
        words
    };
    let deepest = chain(Bsp::MAX_DEPTH as u32);
    let level = open(&deepest).unwrap();
    assert_eq!((level.depth(), level.cells_near_to_far(-Vec3::X).count()), (40, 41));
    assert_eq!(open(&chain(41)).unwrap_err(), LoadError::TooDeep { node: 79 });
}

#[test]
fn whatever_is_accepted_can_be_queried() {
    let (good, mut rng, mut accepted) = (words(include_bsp!("../data/version-1.bsp")), Rng(70), 0);
    for _ in 0..rounds(3_000) {
        let (mut words, at) = (good.clone(), 3 + rng.below(good.len() - 3));
        words[at] ^= 1 << rng.below(32);
        reseal(&mut words);
        accepted += open(&words).map_or(0, |level| {
            usize::from(exercise(&level, rng.vector(-9.0, 9.0), rng.vector(-9.0, 9.0)))
        });
    }
    assert!(accepted > 0);
}

#[test]
fn any_soup_bakes_to_a_valid_level() {
    let sliver = Triangle::new([0.0; 3], [1.0; 3], [2.0; 3]);
    let collapsed = Triangle::new([0.0; 3], [1.0; 3], [-0.0; 3]);
    let fan = (0..400_u16)
        .map(|i| Triangle::new([0.0; 3], [9.0, f32::from(i), 1.0], [-9.0, 1.0, f32::from(i)]));
    let one = block([0.0; 3], [1.0; 3])[0];
    let soups = [
        vec![],
        vec![sliver],
        vec![collapsed, sliver],
        vec![one; 500],
        fan.collect(),
        uniform(&mut Rng(71), 400, 0.1),
    ];
    for soup in soups {
        let baked = bake(&soup);
        let (level, skipped) = (
            Bsp::from_bytes(baked.as_bytes()).unwrap(),
            soup.iter().filter(|&&t| t == collapsed).count(),
        );
        assert_eq!(
            (baked.report().skipped, level.query(&level.aabb()).count()),
            (skipped, soup.len() - skipped)
        );
        assert_eq!(Baked::from_bytes(&[&[0], baked.as_bytes()].concat()[1..]).as_ref(), Ok(&baked));
        assert!(baked.report().bytes <= 200 + 400 * soup.len());
    }
}

#[test]
fn large_levels_use_wide_indices() {
    let soup: Vec<Triangle> = uniform(&mut Rng(72), 65_537, 400.0);
    let baked = bake_with(&soup, |builder| builder.with_general_planes(false), &[]);
    let level = Bsp::from_bytes(baked.as_bytes()).unwrap();
    assert_eq!(level.triangle(65_536), soup.last().copied());
    assert!(level.query(&soup[65_536].aabb()).fill(&mut [0; 9]).unwrap().contains(&65_536));
}

#[test]
fn a_bake_reports_progress_and_names_bad_input() {
    let mut vertices = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]];
    let build = |vertices: &[[f32; 3]], tags: &[u32]| {
        BspBuilder::new(Mesh::new(vertices, &[[0, 1, 2]])?).with_tags(tags).build()
    };
    assert_eq!(build(&vertices, &[1, 2]), Err(Error::LengthMismatch { expected: 1, found: 2 }));
    vertices[2][1] = 3e9;
    assert_eq!(build(&vertices, &[1]), Err(Error::TooFar { index: 2 }));
    vertices[1][0] = f32::NAN;
    assert_eq!(build(&vertices, &[1]), Err(Error::NonFinite { index: 1 }));

    let (level, mut seen) = (hall(), Vec::new());
    BspBuilder::new(Mesh::from_triangles(&level))
        .build_with_progress(|done| seen.push(done))
        .unwrap();
    assert!(seen.len() > 10 && seen.is_sorted() && seen.last() == Some(&1.0));
}
