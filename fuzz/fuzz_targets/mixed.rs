//! A tree of every kind of shape, and lists of pairs, against the one-pair calls.

#![no_main]

use widehit::{
    Aabb, BakedHull, Capsule, Cylinder, Hull, Obb, Ray, ShapeId, Shapes, Sphere, Vec3, VecBatch,
    VecTree,
};
use widehit_fuzz::support::contact_checks::assert_same;
use widehit_fuzz::support::scenes::Sample;
use widehit_fuzz::{Input, in_range};

struct Scene<'a> {
    spheres: VecBatch<Sphere>,
    aabbs: VecBatch<Aabb>,
    obbs: VecBatch<Obb>,
    capsules: VecBatch<Capsule>,
    cylinders: VecBatch<Cylinder>,
    hulls: Vec<Hull<'a>>,
}

impl Scene<'_> {
    fn shapes(&self) -> Shapes<'_> {
        let shapes = Shapes::new(&self.spheres, &self.aabbs, &self.obbs);
        shapes.with_capsules(&self.capsules).with_cylinders(&self.cylinders).with_hulls(&self.hulls)
    }
}

/// Gives `$body` the shape with this number.
macro_rules! with {
    ($scene:ident[$index:expr], $shape:ident => $body:expr) => {
        match $scene.shapes().id($index).unwrap() {
            ShapeId::Sphere(row) => $scene.spheres.get(row).map(|$shape| $body),
            ShapeId::Aabb(row) => $scene.aabbs.get(row).map(|$shape| $body),
            ShapeId::Obb(row) => $scene.obbs.get(row).map(|$shape| $body),
            ShapeId::Capsule(row) => $scene.capsules.get(row).map(|$shape| $body),
            ShapeId::Cylinder(row) => $scene.cylinders.get(row).map(|$shape| $body),
            ShapeId::Hull(row) => $scene.hulls.get(row).copied().map(|$shape| $body),
            _ => None,
        }
        .unwrap()
    };
}

fn batch<S: Sample>(input: &mut Input) -> VecBatch<S> {
    let most = usize::from(input.byte() % 6);
    input.shapes::<S>(most).into_iter().filter(in_range).collect()
}

/// A tree may leave out a pair that only the tolerance brings within the margin, and nothing else.
fn pairs(scene: &Scene, tree: &VecTree, margin: f32) {
    let shapes: Shapes = scene.shapes().with_margin(margin);
    let (mut patches, mut gaps, mut between) = (Vec::new(), Vec::new(), 0);
    tree.pairs().manifolds(&shapes).unwrap().for_each(|a, b, it| patches.push(([a, b], *it)));
    tree.pairs().separations(&shapes).unwrap().for_each(|a, b, it| gaps.push(([a, b], *it)));
    let both_ways = tree.pairs_with(tree).manifolds_between(&shapes, &shapes).unwrap();
    both_ways.for_each(|a, b, _| between += usize::from(a < b));
    assert_eq!(between, patches.len());
    for (a, b) in (0..shapes.len()).flat_map(|b| (0..b).map(move |a| (a, b))) {
        let (gap, patch) =
            with!(scene[a], a => with!(scene[b], b => (a.separation(&b), a.manifold(&b, margin))));
        let found_patch = patches.iter().find(|it| it.0 == [a, b]).map(|it| it.1);
        let found_gap = gaps.iter().find(|it| it.0 == [a, b]).map(|it| it.1);
        let is_clearly_near: bool = gap.is_some_and(|gap| {
            let size: f32 = with!(scene[a], a => with!(scene[b], b => a.aabb().merge(&b.aabb()).size().length()));
            gap.distance < margin - size * widehit::TOLERANCE
        });
        assert!(found_patch == patch || found_patch.is_none() && !is_clearly_near, "{a} {b}");
        assert!(found_gap == gap || found_gap.is_none() && !is_clearly_near, "{a} {b}");
    }
}

fn searches(scene: &Scene, tree: &VecTree, probe: &Capsule, motion: Vec3, limit: f32) {
    let (shapes, query, ray) = (scene.shapes(), tree.query(probe), Ray::new(probe.a, motion));
    let all = || 0..shapes.len();

    let mut touched: Vec<usize> = Vec::new();
    query.touching(&shapes).unwrap().for_each(|index| touched.push(index));
    for index in all() {
        let (touches, bounds) = with!(scene[index], it => (probe.intersects(&it), it.aabb()));
        let is_found: bool = touched.contains(&index);
        assert!(is_found == touches || !is_found && !probe.intersects(&bounds), "{index}");
    }

    let gaps = all().filter_map(|at| Some((at, with!(scene[at], it => probe.separation(&it))?)));
    let mut near = Vec::from_iter(gaps.filter(|(_, gap)| gap.distance <= limit));
    near.sort_by(|a, b| a.1.distance.total_cmp(&b.1.distance));
    assert_eq!(query.nearest_shape(&shapes, limit), Ok(near.first().copied()));
    let mut out = [None; 3];
    let found = query.nearest_shapes(&shapes, limit, &mut out).unwrap();
    assert!(found.iter().flatten().eq(near.iter().take(3)), "{found:?} {near:?}");

    let hits = all()
        .filter_map(|at| Some((at, with!(scene[at], it => probe.sweep_against(motion, &it))?)));
    let first = hits.min_by(|a, b| (a.1.time - a.1.depth).total_cmp(&(b.1.time - b.1.depth)));
    assert_eq!(query.sweep(motion, &shapes), Ok(first));

    if let Some((index, hit)) = tree.query(&ray).cast(&shapes).unwrap() {
        assert_eq!(with!(scene[index], it => ray.cast(&it)), Some(hit));
    }
}

fn lists(Scene { capsules, obbs, .. }: &Scene, probe: &Capsule, motion: Vec3, margin: f32) {
    let rows = (0..capsules.len() * obbs.len()).map(|at| [at / obbs.len(), at % obbs.len()]);
    let pairs: Vec<[u32; 2]> = rows.clone().map(|pair| pair.map(|row| row as u32)).collect();
    let shapes = rows.map(|[a, b]| (capsules.get(a).unwrap(), obbs.get(b).unwrap()));
    let motions = VecBatch::from_iter(pairs.iter().map(|_| motion));
    let (gaps, patches, hits) = (&mut [None; 25], &mut [None; 25], &mut [None; 25]);
    macro_rules! check {
        ($pairs:expr, $($found:expr),*) => {
            let (mut found, expected) = (($($found.unwrap().to_vec()),*), $pairs);
            for (a, b) in expected.rev() {
                let alone = (a.separation(&b), a.manifold(&b, margin), a.sweep_against(motion, &b));
                let last = (found.0.pop().unwrap(), found.1.pop().unwrap(), found.2.pop().unwrap());
                assert_same(&[last], &[alone], &(a, b));
            }
            assert!(found.0.is_empty());
        };
    }
    check!(
        shapes,
        capsules.separations_indexed(obbs, &pairs, gaps),
        capsules.manifolds_indexed(obbs, &pairs, margin, patches),
        capsules.sweeps_indexed(&motions, obbs, &pairs, hits)
    );
    check!(
        Vec::from_iter(obbs.iter().map(|obb| (*probe, obb))).into_iter(),
        obbs.separations(probe, gaps),
        obbs.manifolds(probe, margin, patches),
        obbs.sweeps(probe, motion, hits)
    );
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input: &mut Input = &mut Input(bytes);
    let (margin, limit) = (f32::from(input.byte() % 8) / 8.0, f32::from(input.byte()) / 8.0);
    let (probe, motion): (Capsule, Vec3) = (input.shape(), input.vector());
    static CONE: std::sync::LazyLock<BakedHull> =
        std::sync::LazyLock::new(|| BakedHull::cone(1.0, 1.0, 5).unwrap());
    let place = |at: Obb| {
        let radius: f32 = at.half_extents.y.fract();
        CONE.hull().rounded(radius).placed_along(at.center, at.axes, at.half_extents.x)
    };
    let scene = Scene {
        hulls: batch::<Obb>(input).iter().map(place).collect(),
        spheres: batch(input),
        aabbs: batch(input),
        obbs: batch(input),
        capsules: batch(input),
        cylinders: batch(input),
    };
    lists(&scene, &probe, motion, margin);

    let mut tree = VecTree::new();
    tree.rebuild(&scene.shapes().with_margin(margin)).unwrap();
    pairs(&scene, &tree, margin);
    if in_range(&probe) && in_range(&motion) {
        searches(&scene, &tree, &probe, motion, limit);
    }
});
