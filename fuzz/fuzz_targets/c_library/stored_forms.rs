//! Stored levels, hulls and compounds: to bake them, to open them when they are damaged, and to read them back.

use widehit::{AnyShape, BakedCompound, Bsp, Compound, Hull, Vec3};
use widehit_fuzz::Input;

use crate::answers::*;
use crate::compound::*;
use crate::constructors::{wh_compound, wh_hull, wh_level};
use crate::hull::*;
use crate::level::wh_level_open;
use crate::pair::wh_bounds;
use crate::shapes::WhShape;
use crate::status::{Outcome, WhStatus};
use crate::twins::{COMPOUND, HULL, HULL_BYTES, LEVEL_WORDS, Stored, Twin, cast, opaque, with};

/// What fails to open is refused from then on. Padding makes no difference to what opens.
pub fn damaged(input: &mut Input, _: &Stored) {
    let (at, turn): (Vec3, [f32; 4]) = (Vec3::X, [0.0, 1.0, 0.0, 1.0]);
    macro_rules! check {
        ($type:ty, $whole:expr, $open:ident, $place:ident) => {
            let mut words: Vec<u32> = bytemuck::pod_collect_to_vec($whole);
            let (len, padding): (usize, u8) = ($whole.len(), input.byte() % 4);
            words.extend((0..padding).map(|_| u32::from(input.byte())));
            let bytes: &mut [u8] = bytemuck::cast_slice_mut(&mut words);
            bytes[usize::from(input.byte()) * 4 % len] ^= input.byte();
            let bytes: &[u8] = &bytes[..bytes.len() - usize::from(input.byte() % 8)];

            let mut ours = opaque();
            let status: WhStatus = c!($open(&mut *ours, bytes.as_ptr().cast(), bytes.len()));
            let opened: Outcome<$type> = outcome(<$type>::from_bytes(&bytes[..len.min(bytes.len())]));
            // A damaged count makes the length wrong for Rust. C may take the rest for padding, and find it corrupt.
            let is_miscounted: bool = matches!(opened, Err(WhStatus::WH_WRONG_LENGTH));
            if !(is_miscounted && matches!(status, WhStatus::WH_CORRUPT)) {
                expect_status(&opened, status);
            }
            let bounds = opened.map(|it| it.placed(at, turn, 2.0).aabb());
            expect(bounds.or(Err(WhStatus::WH_NOT_INITIALIZED)), |out| {
                c!(wh_bounds(&$place(&*ours, cast(at), cast(turn), 2.0), out))
            });
        };
    }
    check!(Hull, HULL_BYTES, wh_hull_open, wh_hull);
    check!(Bsp, bytemuck::cast_slice::<u32, u8>(&LEVEL_WORDS), wh_level_open, wh_level);
    check!(Compound, COMPOUND.as_bytes(), wh_compound_open, wh_compound);
}

pub fn hull(input: &mut Input, stored: &Stored) {
    let (ours, room): (*const WhHull, u8) = (&*stored.hull, input.byte());
    expect_list(room, Ok(HULL.vertices().collect()), |out, room, count| {
        c!(wh_hull_vertices(ours, out, room, count))
    });
    let numbers = HULL.faces().flat_map(|face| [face.len()].into_iter().chain(face));
    expect_list(room, Ok(numbers.map(|it| it as u32).collect()), |out, room, count| {
        c!(wh_hull_faces(ours, out, room, count))
    });

    let (mut rounded, radius, turn) = (opaque(), input.float(), [0.0_f32, 0.0, 0.0, 1.0]);
    ok(c!(wh_hull_rounded(ours, radius, &mut *rounded)));
    expect(Ok(HULL.rounded(radius).placed(Vec3::X, turn, 2.0).aabb()), |out| {
        c!(wh_bounds(&wh_hull(&*rounded, cast(Vec3::X), cast(turn), 2.0), out))
    });
}

pub fn compound(input: &mut Input, stored: &Stored) {
    let (len, lacking) = (input.byte() % 6, usize::from(input.byte() % 4 == 1));
    let (ours, twins): (Vec<WhShape>, Vec<Twin>) = (0..len).map(|_| stored.shape(input)).unzip();
    let parts: Outcome<Vec<AnyShape>> =
        twins.into_iter().map(|part| with!(part | Hull => Ok(part.into()))).collect();
    let baked: Outcome<BakedCompound> = parts.and_then(|parts| outcome(BakedCompound::new(&parts)));
    let stored: &[u8] = baked.as_ref().map_or(&[0; 9], BakedCompound::as_bytes);

    let (mut bytes, mut needed): (Box<[u8]>, usize) =
        (vec![0xa5; stored.len() - lacking].into(), 0);
    let (data, room) = (bytes.as_mut_ptr().cast(), bytes.len());
    let status: WhStatus = c!(wh_compound_bake(ours.as_ptr(), len.into(), data, room, &mut needed));
    if baked.is_err() {
        return expect_status(&baked, status);
    }
    assert_eq!(needed, stored.len());
    if lacking > 0 {
        return expect_status(&Err::<(), _>(WhStatus::WH_TOO_SMALL), status);
    }
    let mut opened = opaque();
    ok(status);
    assert_eq!(&*bytes, stored);
    ok(c!(wh_compound_open(&mut *opened, bytes.as_ptr().cast(), room)));
    expect(Ok(u32::from(len)), |out| c!(wh_compound_part_count(&*opened, out)));
}
