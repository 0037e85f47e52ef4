//! Hulls and cylinders among other shapes in a tree, against brute force.

use widehit::{Capsule, Cylinder, Hull, Obb, Ray, ShapeId, Shapes, Sphere, VecBatch, VecTree};

use super::plain;
use crate::support::hulls::Rock;
use crate::support::rng::Rng;
use crate::support::scenes::central_frustum;

/// Gives `$body` the shape with this number.
macro_rules! with_shape {
    ($scene:ident[$index:expr], $shape:ident => $body:expr) => {
        match $scene.0.id($index).unwrap() {
            ShapeId::Sphere(row) => ($scene.1.get(row).map(|$shape| $body)).unwrap(),
            ShapeId::Capsule(row) => ($scene.2.get(row).map(|$shape| $body)).unwrap(),
            ShapeId::Hull(row) => ($scene.3.get(row).copied().map(|$shape| $body)).unwrap(),
            ShapeId::Cylinder(row) => ($scene.4.get(row).map(|$shape| $body)).unwrap(),
            other => panic!("{other:?}"),
        }
    };
}

#[test]
fn mixed_shapes_match_brute_force() {
    let mut rng = Rng(182);
    let spheres: VecBatch<Sphere> = (0..30).map(|_| plain(&mut rng, 4.0)).collect();
    let capsules: VecBatch<Capsule> = (0..30).map(|_| plain(&mut rng, 4.0)).collect();
    let rocks: Vec<_> =
        (0..60).map(|_| plain::<Rock>(&mut rng, 4.0)).map(|rock| (rock, rock.bake())).collect();
    let mut hulls: Vec<Hull> = rocks.iter().map(|(rock, baked)| rock.place(baked)).collect();
    hulls[7] = Hull::default();
    hulls.iter_mut().step_by(3).for_each(|hull| *hull = hull.rounded(0.1));
    let cylinders: VecBatch<Cylinder> = (0..20).map(|_| plain(&mut rng, 4.0)).collect();

    let mixed = Shapes::from(&spheres).with_hulls(&hulls).with_capsules(&capsules);
    assert_eq!((mixed.len(), mixed.id(60), mixed.id(120)), (120, Some(ShapeId::Hull(0)), None));
    let mixed = mixed.with_cylinders(&cylinders);
    for shapes in [mixed.with_margin(0.1), Shapes::from(&hulls[..]).with_margin(0.1)] {
        let (scene, mut tree, all) =
            ((&shapes, &spheres, &capsules, &hulls, &cylinders), VecTree::new(), 0..shapes.len());
        tree.rebuild(&shapes).unwrap();
        tree.refit(&shapes).unwrap();
        let pairs = || all.clone().flat_map(|a| (a + 1..all.end).map(move |b| (a, b)));

        let mut touching = Vec::new();
        tree.pairs().touching(&shapes).unwrap().for_each(|a, b| touching.push([a, b]));
        touching.sort_unstable();
        let expected = pairs().filter(
            |&(a, b)| with_shape!(scene[a], a => with_shape!(scene[b], b => a.intersects(&b))),
        );
        assert!(touching.len() > 20 && expected.map(|(a, b)| [a, b]).eq(touching));

        let (mut patches, mut gaps) = (Vec::new(), 0);
        tree.pairs()
            .manifolds(&shapes)
            .unwrap()
            .for_each(|a, b, patch| patches.push((a, b, *patch)));
        tree.pairs().separations(&shapes).unwrap().for_each(|_, _, _| gaps += 1);
        patches.sort_by_key(|&(a, b, _)| (a, b));
        let patch =
            |a, b| with_shape!(scene[a], a => with_shape!(scene[b], b => a.manifold(&b, 0.1)));
        assert!(
            gaps == patches.len()
                && pairs().filter_map(|(a, b)| Some((a, b, patch(a, b)?))).eq(patches)
        );

        let (frustum, mut kept) = (central_frustum(4.0), Vec::new());
        tree.query(&frustum).touching(&shapes).unwrap().for_each(|index| kept.push(index));
        kept.sort_unstable();
        assert!(
            all.clone()
                .filter(|&index| with_shape!(scene[index], shape => frustum.intersects(&shape)))
                .eq(kept)
        );

        for _ in 0..30 {
            let (probe, motion): (Obb, _) = (plain(&mut rng, 6.0), rng.vector(-6.0, 6.0));
            let (query, ray) = (tree.query(&probe), Ray::new(probe.center, motion));
            let touched = all
                .clone()
                .filter(|&index| with_shape!(scene[index], shape => probe.intersects(&shape)));
            assert_eq!(query.touching(&shapes).unwrap().count(), touched.count());

            let hits = all.clone().filter_map(|index| {
                Some((index, with_shape!(scene[index], shape => ray.cast(&shape))?))
            });
            assert_eq!(
                tree.query(&ray).cast(&shapes).unwrap(),
                hits.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance))
            );
            let hits = all.clone().filter_map(|index| {
                Some((
                    index,
                    with_shape!(scene[index], shape => probe.sweep_against(motion, &shape))?,
                ))
            });
            assert_eq!(
                query.sweep(motion, &shapes).unwrap(),
                hits.min_by(|a, b| (a.1.time - a.1.depth).total_cmp(&(b.1.time - b.1.depth)))
            );
            let gaps = all.clone().filter_map(|index| {
                Some((index, with_shape!(scene[index], shape => probe.separation(&shape))?))
            });
            assert_eq!(
                query.nearest_shape(&shapes, 99.0).unwrap(),
                gaps.min_by(|a, b| a.1.distance.total_cmp(&b.1.distance))
            );
        }
    }

    let (balls, rocks, mut trees) =
        (Shapes::from(&spheres), Shapes::from(&hulls[..]), [VecTree::new(), VecTree::new()]);
    trees[0].rebuild(&balls).unwrap();
    trees[1].rebuild(&rocks).unwrap();
    let expected: usize =
        spheres.iter().map(|ball| hulls.iter().filter(|hull| hull.intersects(&ball)).count()).sum();
    assert_eq!(
        trees[0].pairs_with(&trees[1]).touching_between(&balls, &rocks).unwrap().count(),
        expected
    );
}
