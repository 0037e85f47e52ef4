//! Compounds, and their answers against those of their parts taken one by one. Tests and the fuzzer share it.

use std::sync::LazyLock;

use widehit::{Aabb, AnyShape, BakedCompound, BakedHull, Compound, Manifold, Ray, Swing, Vec3};

use super::level_checks::has_landed;
use super::rng::Rng;
use super::surfaces::{Maker, PLAIN, hulls};

pub static HULLS: LazyLock<Vec<BakedHull>> = LazyLock::new(hulls);

/// Parts of every kind, about a unit across, within `reach` of the origin. Some lie on a grid, so that answers tie.
pub fn scattered(rng: &mut Rng, count: usize, reach: f32) -> BakedCompound {
    scattered_by(PLAIN, rng, count, reach)
}

pub fn scattered_by(make: Maker, rng: &mut Rng, count: usize, reach: f32) -> BakedCompound {
    let mut parts = Vec::<AnyShape>::new();
    while parts.len() < count {
        let center = rng.vector(-reach, reach);
        let on_grid = Vec3::from(center.to_array().map(f32::round));
        parts.push(match rng.below(8) {
            0 => Aabb::from_center_size(on_grid, [1.0; 3]).into(),
            1 if !parts.is_empty() => rng.pick(&parts),
            _ => make(rng, 0.7, &HULLS).at(center),
        });
    }
    BakedCompound::new(&parts).unwrap()
}

/// A compound's parts; or any other shape, whole.
pub fn singles<'a>(shape: &AnyShape<'a>) -> Vec<AnyShape<'a>> {
    if let AnyShape::Compound(compound) = shape { compound.parts().collect() } else { vec![*shape] }
}

/// Whether no other of the `parts` is near the one with this `index`, so that it has no seam.
pub fn stands_alone(parts: &[AnyShape], index: usize) -> bool {
    let Aabb { min, max } = parts[index].aabb();
    let room = Vec3::splat(0.01 * (max - min).length());
    let near = Aabb::new(min - room, max + room);
    parts.len() == 1 || parts.iter().filter(|part| part.aabb().intersects(&near)).count() == 1
}

/// The answer with the least key, of all that `ask` gives. Ties go to the lowest indices.
fn least<T>(
    [ours, theirs]: [&[AnyShape]; 2],
    ask: impl Fn(&AnyShape, &AnyShape) -> Option<T>,
    key: impl Fn(&T) -> f32,
) -> Option<([usize; 2], T)> {
    let pairs = (0..ours.len()).flat_map(|i| (0..theirs.len()).map(move |j| [i, j]));
    let answers = pairs.filter_map(|[i, j]| Some(([i, j], ask(&ours[i], &theirs[j])?)));
    answers.min_by(|a, b| key(&a.1).total_cmp(&key(&b.1)))
}

/// Checks each question in both orders, and tells whether the two touch.
#[track_caller]
pub fn check_pair(compound: &Compound, other: &AnyShape, swing: &Swing, margin: f32) -> bool {
    let (whole, motion) = (AnyShape::from(*compound), swing.translation);
    let (ours, theirs, case) = (singles(&whole), singles(other), (compound, other, swing, margin));
    // A level is not taken apart here, so its triangle is not known.
    let is_level = matches!(other, AnyShape::Level(_));
    let named = |[i, j]: [usize; 2]| [i, if is_level { 0 } else { j }];

    for (a, b, parts) in [(&whole, other, [&ours[..], &theirs]), (other, &whole, [&theirs, &ours])]
    {
        // Its lowest triangle wins a tie before the lowest part does.
        let ties =
            |found: Option<f32>, own: Option<f32>| matches!(a, AnyShape::Level(_)) && found == own;
        let touches = least(parts, |a, b| a.intersects(b).then_some(()), |()| 0.0).is_some();
        assert_eq!(a.intersects(b), touches, "{case:?}");
        let nearest = least(parts, |a, b| a.separation(b), |it| it.distance);
        let (found, expected) = (a.separation(b), nearest.map(|it| it.1));
        // Only a shape that is sunk may leave the whole in another way than a part.
        let is_mended = found.zip(expected).is_some_and(|(it, own)| {
            (it.distance, it.normal) != (own.distance, own.normal) && own.distance < 0.0
        });
        let is_tied = ties(found.map(|it| it.distance), expected.map(|it| it.distance));
        assert!(found == expected || is_mended || is_tied, "{found:?} {expected:?} {case:?}");

        let first = least(parts, |a, b| a.sweep_against(motion, b), |it| it.time - it.depth);
        let (found, expected) = (a.sweep_against(motion, b), first.map(|it| it.1));
        let is_freed = found.zip(expected).is_some_and(|(it, own)| {
            (it.depth, it.normal) != (own.depth, own.normal) && own.depth > 0.0
        });
        let is_tied =
            ties(found.map(|it| it.time - it.depth), expected.map(|it| it.time - it.depth));
        let is_landed = found.zip(expected).is_some_and(|(it, own)| {
            (it.time, it.point) == (own.time, own.point)
                && has_landed(it.normal, own.normal, motion)
        });
        assert!(
            found == expected || is_freed || is_tied || is_landed,
            "{found:?} {expected:?} {case:?}"
        );

        let swung =
            least(parts, |a, b| a.swing_against(swing, b, &Swing::REST), |it| it.time - it.depth);
        let (found, expected) = (a.swing_against(swing, b, &Swing::REST), swung.map(|it| it.1));
        let are_inside =
            found.zip(expected).is_some_and(|(it, own)| it.starts_inside() && own.starts_inside());
        let is_tied = ties(found.map(|it| it.time), expected.map(|it| it.time));
        let is_landed = found.zip(expected).is_some_and(|(it, own)| {
            let arm = it.point - swing.pivot - motion * it.time;
            (it.time, it.point) == (own.time, own.point)
                && has_landed(it.normal, own.normal, motion + swing.rotation.cross(arm))
        });
        assert!(
            found == expected || are_inside || is_tied || is_landed,
            "{found:?} {expected:?} {case:?}"
        );

        if std::ptr::eq(a, &whole) {
            let name = |found: Option<[usize; 2]>| found.map(named);
            assert!(
                is_mended
                    || name(compound.separation(other).map(|it| it.0)) == nearest.map(|it| it.0),
                "{case:?}"
            );
            assert!(
                is_freed
                    || name(compound.sweep_against(motion, other).map(|it| it.0))
                        == first.map(|it| it.0)
            );
            let found = compound.swing_against(swing, other, &Swing::REST);
            assert!(are_inside || name(found.map(|it| it.0)) == swung.map(|it| it.0), "{case:?}");
        }
    }
    check_contacts(compound, other, margin);
    whole.intersects(other)
}

#[track_caller]
fn check_contacts(compound: &Compound, other: &AnyShape, margin: f32) {
    let (ours, theirs) = (Vec::from_iter(compound.parts()), singles(other));
    let (mut found, mut expected) = (Vec::new(), Vec::<([usize; 2], Manifold)>::new());
    compound.contacts(other, margin).for_each(|parts, patch| found.push((parts, *patch)));
    for (i, part) in ours.iter().enumerate() {
        match other {
            AnyShape::Level(level) => {
                level
                    .contacts(part, margin)
                    .for_each(|face, patch| expected.push(([i, face.index], patch.swapped())));
            }
            _ => expected.extend(
                (0..theirs.len())
                    .filter_map(|j| Some(([i, j], part.manifold(&theirs[j], margin)?))),
            ),
        }
    }
    found.sort_by_key(|it| it.0);
    expected.sort_by_key(|it| it.0);
    let case = (compound, other, margin);
    assert!(found.windows(2).all(|pair| pair[0].0 != pair[1].0));
    let deepest = found.iter().copied().min_by(|a, b| a.1.distance().total_cmp(&b.1.distance()));
    assert_eq!(compound.manifold(other, margin), deepest, "{case:?}");

    let own = expected.iter().map(|it| it.1.distance()).fold(f32::INFINITY, f32::min);
    assert!(own >= 0.0 || deepest.is_some(), "every contact is lost: {case:?}");
    // Parts that are sunk may disagree on the way out, or be in each other's way. Then the whole has its own.
    let is_shallow_and_own = own > -0.01 && found.iter().all(|it| expected.contains(it));
    if own < 0.0
        && !is_shallow_and_own
        && (ours.len() > 1 || theirs.len() > 1)
        && matches!(other, AnyShape::Level(_) | AnyShape::Compound(_))
    {
        return;
    }
    assert!(
        found.iter().all(|it| expected.iter().any(|own| own.0 == it.0)),
        "{found:?} {expected:?} {case:?}"
    );
    let is_alone = |&([i, j], _): &([usize; 2], Manifold)| {
        stands_alone(&ours, i) && (theirs.len() == 1 || stands_alone(&theirs, j))
    };
    found.retain(is_alone);
    expected.retain(is_alone);
    assert_eq!(found, expected, "{case:?}");
}

/// Checks a ray, and tells whether it hits.
#[track_caller]
pub fn check_ray(compound: &Compound, ray: &Ray) -> bool {
    let hits =
        compound.parts().enumerate().filter_map(|(index, part)| Some((index, ray.cast(&part)?)));
    let first = hits.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance));
    assert_eq!(
        (compound.cast(ray), ray.cast(compound)),
        (first, first.map(|it| it.1)),
        "{compound:?} {ray:?}"
    );
    assert_eq!(
        compound.intersects(ray),
        compound.parts().any(|part| part.intersects(ray)),
        "{compound:?} {ray:?}"
    );
    first.is_some()
}
