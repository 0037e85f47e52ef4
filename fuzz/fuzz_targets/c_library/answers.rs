//! The library's results as the header says that C gets them, and the comparison.

use bytemuck::must_cast;
use widehit::{
    Aabb, Contact, Face, Handle, Manifold, Moved, Part, RayHit, Separation, ShapeHit, SwingHit,
    Vec3, WorldContact,
};

use crate::status::{Outcome, WhStatus};

/// Calls the C library, or reads what that wrote.
macro_rules! c {
    ($call:expr) => {
        // SAFETY: each pointer is to a live local, or to a block of the size that goes with it.
        unsafe { $call }
    };
}

pub(crate) use c;

/// Four bytes of a struct.
#[derive(Clone, Copy, Debug)]
pub enum Field {
    Float(f32),
    Whole(u32),
}

/// A hit as a `WhImpact` has it.
pub struct WithoutPoint(pub ShapeHit);

pub trait Answer {
    fn fields(&self) -> Vec<Field>;
}

/// The fields of a list of answers, as an answer.
macro_rules! all {
    ($($answer:expr),*) => { [$($crate::answers::Answer::fields(&$answer)),*].concat() };
}

pub(crate) use all;

macro_rules! answers {
    ($($type:ty: |$it:ident| $fields:expr;)*) => {$(
        impl Answer for $type {
            fn fields(&self) -> Vec<Field> {
                let $it = self;
                $fields
            }
        }
    )*};
}

/// What two shapes have for a part.
pub struct Unnamed;

answers! {
    Vec<Field>: |it| it.clone();
    bool: |it| vec![Field::Whole(u32::from_ne_bytes([(*it).into(), 0, 0, 0]))];
    f32: |it| vec![Field::Float(*it)];
    u32: |it| vec![Field::Whole(*it)];
    u64: |it| must_cast::<u64, [u32; 2]>(*it).map(Field::Whole).to_vec();
    Vec3: |it| all![it.x, it.y, it.z];
    Aabb: |it| all![it.min, it.max];
    Handle: |it| all![it.index, it.generation];
    (Handle, Handle): |it| all![it.0, it.1];
    Unnamed: |_it| all![0_u64, u32::MAX, 0_u32];
    usize: |it| all![0_u64, *it as u32, 0_u32];
    Face: |it| all![0_u64, it.index as u32, it.tag];
    Part: |it| in_world(it.collider, it.face, it.index);
    RayHit: |it| all![it.distance, it.point, it.normal];
    ShapeHit: |it| all![it.time, it.normal, it.point, it.depth];
    SwingHit: |it| all![it.time, it.normal, it.point, it.depth, it.stopped_early];
    WithoutPoint: |it| all![it.0.time, it.0.normal, it.0.depth];
    Separation: |it| all![it.distance, it.normal, it.point_a, it.point_b];
    Contact: |it| all![it.face, it.normal, it.point];
    WorldContact: |it| all![in_world(it.collider, it.face, it.part), it.normal, it.point];
    Manifold: |it| {
        let points = it.points().iter().flat_map(|at| all![at.position, at.distance, at.id]);
        all![it.normal, it.points().len() as u32, Vec::from_iter(points)]
    };
    Option<Manifold>: |it| it.map_or(Vec::new(), |it| it.fields());
}

fn in_world(collider: Handle, face: Option<Face>, part: Option<usize>) -> Vec<Field> {
    let index: u32 = face.map(|it| it.index).or(part).map_or(u32::MAX, |index| index as u32);
    all![collider, index, face.map_or(0, |it| it.tag)]
}

pub fn found(result: Option<(impl Answer, impl Answer)>) -> Vec<Field> {
    result.map_or(all![false, Unnamed], |(part, result)| all![true, part, result])
}

pub fn unnamed(result: Option<impl Answer>) -> Vec<Field> {
    found(result.map(|result| (Unnamed, result)))
}

pub fn surface(contact: Option<impl Answer>) -> Vec<Field> {
    contact.map_or(all![false, Unnamed, Vec3::ZERO, Vec3::ZERO], |it| all![true, it])
}

pub fn step<C: Answer + Copy>(it: &Moved<C>) -> Vec<Field> {
    let [ground, slope, wall, ceiling] = [it.ground, it.slope, it.wall, it.ceiling].map(surface);
    all![it.offset, ground, slope, wall, ceiling, it.stepped, it.stuck]
}

/// Any fields after the `expected` must be zero, as must all padding.
#[track_caller]
fn assert_holds<C>(place: *const C, expected: &[Field]) {
    let len: usize = size_of::<C>().div_ceil(4);
    assert!(expected.len() <= len);
    for index in 0..len {
        let mut bytes: [u8; 4] = [0; 4];
        // A `bool` of its own has only one.
        let (start, used) = (place.cast::<u8>().wrapping_add(4 * index), size_of::<C>().min(4));
        c!(start.copy_to(bytes.as_mut_ptr(), used));
        let is_same: bool = match expected.get(index).copied().unwrap_or(Field::Whole(0)) {
            Field::Float(it) if it.is_nan() => f32::from_ne_bytes(bytes).is_nan(),
            Field::Float(it) => bytes == it.to_ne_bytes(),
            Field::Whole(it) => bytes == it.to_ne_bytes(),
        };
        assert!(is_same, "field {index} of {expected:?}");
    }
}

#[track_caller]
pub fn expect_value<C>(expected: impl Answer, value: &C) {
    assert_holds(value, &expected.fields());
}

pub fn outcome<T>(result: Result<T, impl Into<WhStatus>>) -> Outcome<T> {
    result.map_err(Into::into)
}

#[track_caller]
pub fn ok(status: WhStatus) {
    expect_status(&Ok(()), status);
}

#[track_caller]
pub fn expect_status<T>(expected: &Outcome<T>, status: WhStatus) {
    assert_eq!(status as i32, expected.as_ref().map_or_else(|&error| error as i32, |_| 0));
}

/// For a call that writes one result.
#[track_caller]
pub fn expect<C>(expected: Outcome<impl Answer>, call: impl FnOnce(*mut C) -> WhStatus) {
    expect_each(1, expected.map(|it| vec![it]), call);
}

/// For a call that writes `len` of them.
#[track_caller]
pub fn expect_each<C>(
    len: usize,
    expected: Outcome<Vec<impl Answer>>,
    call: impl FnOnce(*mut C) -> WhStatus,
) {
    let mut places = Box::<[C]>::new_uninit_slice(len);
    expect_status(&expected, call(places.as_mut_ptr().cast()));
    for (index, expected) in expected.iter().flatten().enumerate() {
        assert_holds(places[index].as_ptr(), &expected.fields());
    }
}

/// For a call that lists its results, and counts them even if there is no room.
#[track_caller]
pub fn expect_list<C>(
    capacity: u8,
    expected: Outcome<Vec<impl Answer>>,
    call: impl FnOnce(*mut C, u32, *mut u32) -> WhStatus,
) {
    let (len, mut count) = (expected.as_ref().ok().map(Vec::len), u32::MAX);
    let fits = |all: Vec<_>| Some(all).filter(|all| all.len() <= capacity.into());
    let expected = expected.and_then(|all| fits(all).ok_or(WhStatus::WH_TOO_SMALL));
    expect_each(capacity.into(), expected, |first| call(first, capacity.into(), &raw mut count));
    assert!(len.is_none_or(|len| len == count as usize), "{count} of {len:?}");
}
