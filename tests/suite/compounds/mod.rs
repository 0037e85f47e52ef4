//! Compounds give the answers of their parts.

mod cases;
mod seams;
mod stored;
mod sunk;
mod worlds;

use widehit::{
    Aabb, Affine, AnyShape, Backend, BakedCompound, Compound, Containment, Obb, Plane, Ray, Side,
    Sphere, Swing, Triangle, Vec3, VecBatch,
};

use crate::support::compounds::{HULLS, check_pair, check_ray, scattered};
use crate::support::levels::{bake, hall};
use crate::support::rng::Rng;
use crate::support::scenes::{central_frustum, uniform};
use crate::support::surfaces::Prop;
use crate::support::world_model::Thing;
use crate::support::{assert_reached, rounds};

const UPRIGHT: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

/// With one part, one block, and two and three tiers.
fn some(rng: &mut Rng) -> [BakedCompound; 5] {
    [(1, 0.5), (2, 1.0), (8, 1.5), (9, 2.0), (70, 4.0)]
        .map(|(count, reach)| scattered(rng, count, reach))
}

fn anywhere<'a>(rng: &mut Rng, all: &'a [BakedCompound], center: Vec3) -> Compound<'a> {
    let (compound, backends) =
        (all[rng.below(all.len())].compound(), Vec::from_iter(Backend::available()));
    let placed = compound.placed(
        center,
        rng.pick(&[UPRIGHT, rng.clone().quat()]),
        rng.pick(&[1.0, 1.0, 0.4, -1.5]),
    );
    placed.with_backend(rng.pick(&backends))
}

fn swing(rng: &mut Rng, center: Vec3) -> Swing {
    Swing::new(
        center + rng.vector(-1.0, 1.0),
        rng.vector(-4.0, 4.0),
        rng.vector(-1.0, 1.0) * rng.pick(&[0.0, 1.0, 4.0]),
    )
}

#[test]
fn against_every_shape() {
    let (mut rng, mut touching) = (Rng(341), 0);
    let all = some(&mut rng);
    for _ in 0..rounds(500) {
        let (center, other) = (rng.vector(-2.0, 2.0), Thing::new(&mut rng, 10, 3).shape());
        let (compound, margin) = (anywhere(&mut rng, &all, center), rng.pick(&[0.0, 0.1, 1.0]));
        touching += usize::from(check_pair(&compound, &other, &swing(&mut rng, center), margin));
    }
    assert!((rounds(50)..rounds(450)).contains(&touching), "{touching}");
}

/// Checks two of `all`, and tells whether they touch.
fn check_two(rng: &mut Rng, all: &[BakedCompound]) -> bool {
    let center = rng.vector(-1.0, 1.0) * rng.pick(&[1.0, 1.0, 2000.0]);
    let (a, away) = (anywhere(rng, all, center), rng.vector(-2.0, 2.0));
    let b = anywhere(rng, &all[..4], center + away);
    check_pair(&a, &b.into(), &swing(rng, center), rng.pick(&[0.0, 0.1]))
}

#[test]
fn against_each_other_near_the_origin_and_far_from_it() {
    let mut rng = Rng(342);
    let all = some(&mut rng);
    let touching = (0..rounds(100)).filter(|_| check_two(&mut rng, &all)).count();
    assert!((rounds(10)..rounds(90)).contains(&touching), "{touching}");
}

/// In these two poses, the slide to a way out ends early, against a plane that faces back.
#[test]
fn a_tangle_of_parts_keeps_a_contact() {
    assert!(check_two(&mut Rng(5_513_803_199_223_894_762), &some(&mut Rng(342))));

    let (all, baked) = (some(&mut Rng(343)), bake(&hall()));
    let tangle = all[4].compound().placed([3.836_563, 3.105_941_8, 3.904_908_7], UPRIGHT, 1.0);
    let rooms = baked.bsp();
    let level = rooms.placed(Vec3::ZERO, UPRIGHT, 1.5);
    assert!(tangle.manifold(&AnyShape::from(level), 0.1).unwrap().1.distance() < 0.0);
}

#[test]
fn two_that_have_just_met_have_the_manifolds_of_their_parts() {
    let (mut rng, mut met) = (Rng(363), 0);
    let balls = Vec::from_iter(
        (0..6_u8).map(|at| Sphere::new([f32::from(at) - 2.5, f32::from(at % 2), 0.0], 0.3)),
    );
    let beads = BakedCompound::new(&balls).unwrap();
    for _ in 0..rounds(200) {
        let (way, turn) = (rng.direction().round() * 8.0, rng.quat());
        let (a, b) = (beads.compound(), |place: Vec3| beads.compound().placed(place, turn, 1.0));
        let Some((_, hit)) = b(way).sweep_against(-way, &a) else { continue };
        let (b, mut found) = (b(way * (1.0 - hit.time - 0.005)), Vec::new());
        a.contacts(&b, 0.2).for_each(|parts, patch| found.push((parts, *patch)));
        found.sort_by_key(|it| it.0);
        let pairs = (0..6).flat_map(|i| (0..6).map(move |j| [i, j]));
        let own = pairs.filter_map(|[i, j]| Some(([i, j], a.part(i)?.manifold(&b.part(j)?, 0.2)?)));
        let own = Vec::from_iter(own);
        // Between two balls that face each other it is wedged, and has the contacts of its way out.
        let sunk = || own.iter().map(|it| it.1).filter(|it| it.distance() < 0.0);
        if sunk().any(|a| sunk().any(|b| a.normal.dot(b.normal) < 0.0)) {
            continue;
        }
        assert_eq!(found, own);
        met += 1;
    }
    assert!(met > rounds(40), "{met}");
}

#[test]
fn as_the_query_of_a_level() {
    let (mut rng, baked, mut touching) = (Rng(343), bake(&hall()), 0);
    let (all, level) = (some(&mut rng), baked.bsp());
    for _ in 0..rounds(60) {
        let level = level.placed(
            Vec3::ZERO,
            rng.pick(&[UPRIGHT, [0.1, 0.3, 0.0, 1.0]]),
            rng.pick(&[1.0, 1.5]),
        );
        let center =
            Vec3 { y: rng.range(0.5, 4.0), ..rng.vector(-8.0, 8.0) }.transform(level.pose());
        let (compound, swing, whole) =
            (anywhere(&mut rng, &all, center), swing(&mut rng, center), AnyShape::from(level));
        touching += usize::from(check_pair(&compound, &whole, &swing, 0.1));

        let (mut found, mut expected) = (Vec::new(), Vec::new());
        level.query(&compound).for_each(|face| found.push(face.index));
        compound
            .parts()
            .for_each(|part| level.query(&part).for_each(|face| expected.push(face.index)));
        found.sort_unstable();
        expected.sort_unstable();
        expected.dedup();
        assert_eq!(found, expected);
        let by_face = |([_, face], hit): ([usize; 2], _)| (face, hit);
        let swept = level.sweep(&compound, swing.translation).map(|(face, hit)| (face.index, hit));
        assert_eq!(swept, compound.sweep_against(swing.translation, &whole).map(by_face));
        let nearest = level.nearest(&compound, f32::INFINITY).map(|(face, gap)| (face.index, gap));
        assert_eq!(nearest, compound.separation(&whole).map(|([_, face], gap)| (face, gap)));
        assert_eq!(level.contacts(&compound, 0.1).count(), compound.contacts(&whole, 0.1).count());
    }
    assert!((rounds(6)..rounds(55)).contains(&touching), "{touching}");
}

#[test]
fn against_rays_planes_frusta_points_and_triangles() {
    let (mut rng, mut hits) = (Rng(344), 0);
    let all = some(&mut rng);
    for _ in 0..rounds(600) {
        let (center, point) = (rng.vector(-2.0, 2.0), rng.vector(-3.0, 3.0));
        let compound = anywhere(&mut rng, &all, center);
        let parts = Vec::from_iter(compound.parts());
        let direction = rng.pick(&[Vec3::X, -Vec3::Y, center - point, Vec3::ZERO]);
        hits += usize::from(check_ray(
            &compound,
            &Ray::new(point, direction).with_max_distance(rng.pick(&[1.0, f32::INFINITY])),
        ));
        assert!(parts.iter().all(|part| compound.aabb().contains(&part.aabb())));

        let plane = Plane::new(rng.direction().round(), rng.range(-5.0, 5.0));
        let sides = Vec::from_iter(parts.iter().map(|part| plane.side(part)));
        let shared = sides[0].filter(|_| sides.iter().all(|side| *side == sides[0]));
        assert_eq!(plane.side(&compound), shared.or(Some(Side::Crossing)));
        assert_eq!(plane.intersects(&compound), parts.iter().any(|part| plane.intersects(part)));
        let frustum = central_frustum(8.0).transform(Affine::from_translation(point * 2.0));
        assert_eq!(
            frustum.intersects(&compound),
            parts.iter().any(|part| frustum.intersects(part))
        );
        assert_eq!(frustum.keeps(&compound), parts.iter().any(|part| frustum.keeps(part)));
        let is_inside = parts.iter().all(|part| frustum.cull_class(part) == Containment::Contains);
        assert_eq!(frustum.cull_class(&compound) == Containment::Contains, is_inside);

        let triangle = Triangle::from([(); 3].map(|()| point + rng.vector(-1.0, 1.0)));
        assert_eq!(
            triangle.intersects(&compound),
            parts.iter().any(|part| triangle.intersects(part))
        );
        assert_eq!(compound.intersects(&point), parts.iter().any(|part| part.intersects(&point)));
        let least = parts
            .iter()
            .map(|part| part.separation(&point).unwrap().distance)
            .fold(f32::MAX, f32::min);
        let (part, nearest) = compound.closest_point(point).unwrap();
        assert!(
            ((nearest - point).length() - least.max(0.0)).abs() < 1e-4
                && parts[part].separation(&nearest).unwrap().distance < 1e-4
        );
        assert!(least <= 1e-4 || compound.clearance(&point) == least);
    }
    assert_reached(hits, 40);
}

#[test]
fn as_the_query_of_a_batch() {
    let mut rng = Rng(345);
    let (all, boxes) = (some(&mut rng), VecBatch::<Obb>::from_iter(uniform(&mut rng, 100, 6.0)));
    for _ in 0..rounds(20) {
        let compound = anywhere(&mut rng, &all, Vec3::splat(3.0));
        let touched = (0..100).filter(|&index| {
            compound.parts().any(|part| part.intersects(&boxes.get(index).unwrap()))
        });
        assert!(boxes.overlaps(&compound, &mut [0; 2]).unwrap().ones().eq(touched));
        let gaps = Vec::from_iter(boxes.iter().map(|it| compound.separation(&it).map(|it| it.1)));
        assert_eq!(boxes.separations(&compound, &mut [None; 100]).unwrap(), gaps);
    }
}

#[test]
fn containment_and_mass() {
    let barrel = HULLS[1].hull();
    let parts = [
        AnyShape::from(Aabb::new([-1.0; 3], [1.0; 3])),
        Sphere::new([5.0, 0.0, 0.0], 1.0).into(),
        barrel.placed(Vec3::Y * 5.0, UPRIGHT, 1.0).into(),
    ];
    let baked = BakedCompound::new(&parts).unwrap();
    let compound = baked.compound().placed(Vec3::Z * 10.0, UPRIGHT, 2.0);
    let mut rng = Rng(346);
    for center in [Vec3::ZERO, Vec3::X * 10.0, Vec3::Y * 10.0].map(|it| it + Vec3::Z * 10.0) {
        let prop = Prop::random(&mut rng, 0.4, &HULLS);
        let classes = [0.0, 2.0, 4.0].map(|y| compound.classify(&prop.at(center + Vec3::Y * y)));
        assert_eq!(
            classes,
            [Containment::Contains, Containment::Intersects, Containment::Disjoint]
        );
    }
    assert!(
        compound.contains(&compound)
            && barrel.placed(Vec3::Z * 10.0, UPRIGHT, 30.0).contains(&compound)
    );
    assert!(!barrel.placed(Vec3::Z * 10.0, UPRIGHT, 12.0).contains(&compound));

    let volumes = [8.0, Sphere::new(Vec3::ZERO, 1.0).volume(), barrel.volume()].map(|it| it * 8.0);
    let total: f32 = volumes.iter().sum();
    assert!((compound.volume() - total).abs() < 1e-3);
    assert!(
        (compound.surface_area() / 4.0 - 24.0 - 4.0 * std::f32::consts::PI - barrel.surface_area())
            .abs()
            < 1e-3
    );
    let center = Vec3::new(volumes[1], volumes[2], total) * (10.0 / total);
    assert!(compound.center_of_mass().unwrap().abs_diff_eq(&center, 1e-4));
}

#[test]
fn empty_ones_meet_nothing() {
    let (baked, none) =
        (scattered(&mut Rng(347), 9, 1.0), BakedCompound::new(&[] as &[Sphere]).unwrap());
    let (whole, everywhere) =
        (baked.compound(), Aabb::new([f32::NEG_INFINITY; 3], [f32::INFINITY; 3]));
    let broken = [
        whole.placed(Vec3::ZERO, [0.0; 4], 1.0),
        whole.placed(Vec3::ZERO, UPRIGHT, 0.0),
        whole.placed([f32::NAN; 3], UPRIGHT, 1.0),
    ];
    for empty in broken.into_iter().chain([none.compound(), Compound::default()]) {
        assert!(
            empty.is_empty()
                && empty.aabb().is_empty()
                && empty.parts().next().is_none()
                && empty.part(0).is_none()
        );
        assert!(
            empty.volume() == 0.0
                && empty.center_of_mass().is_none()
                && empty.clearance(&Vec3::ZERO) == f32::INFINITY
        );
        for other in [AnyShape::from(everywhere), whole.into(), empty.into()] {
            assert!(!check_pair(&empty, &other, &Swing::new(Vec3::ZERO, Vec3::X, Vec3::Y), 9.0));
        }
        assert!(!check_ray(&empty, &Ray::new(-Vec3::X, Vec3::X)) && !whole.contains(&empty));
    }
    assert!(check_pair(&whole, &everywhere.into(), &Swing::new(Vec3::ZERO, Vec3::X, Vec3::Y), 0.0));
}

/// Each lies wholly within the other's bounds. Taken pair by pair, these would be 80 million tests a query.
#[test]
fn two_large_ones_that_interlock() {
    let shell = |radius: f32| {
        let mut rng = Rng(348);
        BakedCompound::new(&Vec::from_iter(
            (0..9_000).map(|_| Sphere::new(rng.direction().round() * radius, 0.2)),
        ))
        .unwrap()
    };
    let (outer, inner) = (shell(20.0), shell(15.0));
    let (outer, inner) =
        (outer.compound(), inner.compound().placed(Vec3::X, [1.0, 2.0, 3.0, 4.0], 1.0));
    let ([i, j], gap) = outer.separation(&inner).unwrap();
    assert!(!outer.intersects(&inner) && (3.6..3.7).contains(&gap.distance));
    assert_eq!(Some(gap), outer.part(i).unwrap().separation(&inner.part(j).unwrap()));
    assert!(outer.contacts(&inner, gap.distance).any() && !outer.contacts(&inner, 3.5).any());
    assert!(
        inner.sweep_against(Vec3::X * 8.0, &outer).is_some_and(|(_, hit)| hit.time >= 3.6 / 8.0)
    );
}
