//! Compounds of any floats, whole and damaged, against their parts one by one. The checksum of a damaged one is made
//! right, so that the damage reaches the checks behind it.

#![no_main]

use widehit::{
    Aabb, AnyShape, BakedCompound, Capsule, Compound, Cylinder, Obb, Ray, Sphere, Swing,
};
use widehit_fuzz::support::compounds::{HULLS, check_pair, check_ray};
use widehit_fuzz::support::stored::{reseal, words};
use widehit_fuzz::support::world_model::CUBE;
use widehit_fuzz::{Input, in_range};

fn convex(input: &mut Input) -> AnyShape<'static> {
    match usize::from(input.byte() % 10) {
        0 => input.shape::<Sphere>().into(),
        1 => input.shape::<Capsule>().into(),
        2 | 3 => input.shape::<Aabb>().into(),
        4 => input.shape::<Obb>().into(),
        5 => input.shape::<Cylinder>().into(),
        other => {
            let Obb { center, half_extents, axes } = input.shape();
            let radius: f32 = if other < 8 { 0.0 } else { half_extents.y };
            HULLS[other % HULLS.len()]
                .hull()
                .rounded(radius)
                .placed_along(center, axes, half_extents.x)
                .into()
        }
    }
}

fn is_sound(shape: &AnyShape) -> bool {
    let (bounds, size) = (shape.aabb(), shape.aabb().size().length());
    in_range(&bounds) && (1e-3..1e3).contains(&size)
}

fn exercise(compound: Compound, input: &mut Input) {
    let (choice, margin) = (input.byte(), f32::from(input.byte()) / 64.0);
    let placed: Compound =
        compound.placed(input.vector(), [(); 4].map(|()| input.float()), input.float());
    let swing = Swing::new(input.vector(), input.vector(), input.vector());
    let other: AnyShape = match choice % 4 {
        0 => compound.into(),
        1 => AnyShape::Level((&*CUBE).into()),
        _ => convex(input),
    };
    let ray = Ray::new(swing.pivot, swing.translation);
    let are_sound: bool =
        placed.parts().chain(compound.parts()).chain([other]).all(|it| is_sound(&it));
    // In very many turns a part may run out of steps, where the whole is known to be out of reach.
    if are_sound
        && swing.rotation.length() < 8.0
        && [swing.pivot, swing.translation, swing.rotation].iter().all(in_range)
    {
        check_pair(&placed, &other, &swing, margin);
        check_ray(&placed, &ray);
    } else {
        // Out of range the answers may be wrong, but there must be some.
        let hit = placed.swing_against(&swing, &other, &Swing::REST);
        assert!(
            hit.is_none_or(
                |(parts, hit)| parts[0] < placed.len() && (0.0..=1.0).contains(&hit.time)
            )
        );
        placed.contacts(&other, margin).for_each(|parts, _| assert!(parts[0] < placed.len()));
        assert!(placed.cast(&ray).is_none_or(|(part, _)| part < placed.len()));
        assert!(placed.separation(&other).is_none() || !placed.is_empty());
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input: &mut Input = &mut Input(bytes);
    assert!(
        Compound::from_bytes(bytes)
            .err()
            .is_none_or(|error| error.to_string().contains("compound"))
    );
    let parts: Vec<AnyShape> = (0..input.byte() % 12).map(|_| convex(input)).collect();
    let Ok(baked) = BakedCompound::new(&parts) else { return };

    let mut stored: Vec<u32> = words(baked.as_bytes());
    let (target, damage): (&mut [u8], u8) =
        (bytemuck::cast_slice_mut(&mut stored), input.byte().saturating_sub(248));
    for _ in 0..damage {
        let [low, high, value] = [(); 3].map(|()| input.byte());
        target[usize::from(u16::from_le_bytes([low, high])) % target.len()] = value;
    }
    reseal(&mut stored);
    match Compound::from_bytes(bytemuck::cast_slice(&stored)) {
        Ok(compound) => exercise(compound, input),
        Err(error) => assert!(damage > 0, "{error}"),
    }
});
