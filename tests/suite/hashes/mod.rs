//! One pinned hash for each scene, demanded from every back end and processor.

mod concave;
mod curved;

use widehit::traits::{Collider, Collides, Contains, Intersects, Target, Transform, Volume};
use widehit::{
    Aabb, Backend, BakedHull, Bsp, Capsule, Chunk, Containment, Dop26, DopTree, Frustum, Manifold,
    Mesh, Obb, Ray, Separation, ShapeHit, Shapes, Sphere, Triangle, Vec3, VecBatch, VecTree,
};

use crate::support::contact_checks::hard_pair;
use crate::support::crowds::{CROWDS, crowd};
use crate::support::hero::{Hero, WALK};
use crate::support::hulls::Rock;
use crate::support::level_checks::Walker;
use crate::support::rng::Rng;
use crate::support::scenes::{DENSE, Sample, affine, awkward, camera, spoiled, uniform};
use crate::support::terrain::Terrain;
use crate::support::touching::near_touching;
use crate::support::world_model::transcript::story;
use crate::support::{Hash, levels, surfaces};

#[track_caller]
fn pin(expected: u64, scene: impl Fn(Backend, &mut Hash)) {
    for backend in Backend::available() {
        let mut hash = Hash::default();
        scene(backend, &mut hash);
        assert!(hash.0 == expected, "{backend} gave {:#018x}, not {expected:#018x}", hash.0);
    }
}

/// Emulated runs set this, so that a silent fall back to another back end cannot pass.
#[test]
fn the_expected_back_end_runs() {
    let names: Vec<_> = Backend::available().map(Backend::name).collect();
    match std::env::var("WIDEHIT_EXPECT_BACKEND") {
        Ok(expected) => assert_eq!(Backend::best().name(), expected),
        Err(_) => assert_eq!(names[0], "scalar"),
    }
}

#[test]
fn overlaps() {
    fn add<A: Sample + Intersects<B>, B: Sample>(backend: Backend, hash: &mut Hash) {
        let mut rng = Rng(20);
        let (a, b): (VecBatch<A>, VecBatch<B>) =
            (0..2_001).map(|_| near_touching::<A, B>(&mut rng)).unzip();
        let mut words = [0; 32];
        a.with_backend(backend).overlaps_pairwise(&b, &mut words).unwrap();
        words.into_iter().for_each(|word| hash.add(word));

        let shapes = VecBatch::<B>::from_iter(spoiled(&mut rng, 1_003, DENSE));
        for query in spoiled::<A>(&mut rng, 24, DENSE) {
            shapes.with_backend(backend).overlaps(&query, &mut words).unwrap();
            words.into_iter().for_each(|word| hash.add(word));
        }
    }
    pin(0xd92bb54df7be3cc4, |backend, hash| {
        add::<Sphere, Triangle>(backend, hash);
        add::<Aabb, Triangle>(backend, hash);
        add::<Obb, Triangle>(backend, hash);
        add::<Capsule, Triangle>(backend, hash);
        add::<Ray, Triangle>(backend, hash);
        add::<Ray, Obb>(backend, hash);
    });
    pin(0x5693337f3717e796, |backend, hash| {
        add::<Vec3, Capsule>(backend, hash);
        let mut rng = Rng(25);
        let (balls, mut words) =
            (VecBatch::<Sphere>::from_iter(spoiled(&mut rng, 1_003, 9.0)), [0; 16]);
        for _ in 0..24 {
            let (rows, depth) = camera(&mut rng, Vec3::splat(4.0), 4.0);
            let frustum = Frustum::from_row_major(rows, depth).transform(affine(&mut rng, 1.0));
            balls.with_backend(backend).overlaps(&frustum, &mut words).unwrap();
            words.into_iter().for_each(|word| hash.add(word));
        }
    });
    pin(0x3238ab71cf481fd4, |backend, hash| each_volume_pair!(add(backend, hash)));
}

#[test]
fn pairs_in_order() {
    pin(0xa9aadbb8ac18961d, |backend, hash| {
        let mut rng = Rng(21);
        let spheres = VecBatch::<Sphere>::from_iter(spoiled(&mut rng, 700, 25.0));
        let aabbs = VecBatch::from_iter(awkward("uneven", 2_000));
        let obbs = VecBatch::<Obb>::from_iter(spoiled(&mut rng, 700, 25.0));
        let (shapes, mut tree) = (Shapes::new(&spheres, &aabbs, &obbs), VecTree::new());
        tree.rebuild(&shapes.with_backend(backend)).unwrap();
        let pairs = tree.pairs().with_backend(backend);
        for pairs in [pairs.clone(), pairs.touching(&shapes).unwrap()] {
            pairs.for_each(|a, b| hash.add((a as u64) << 32 | b as u64));
        }
        let query = tree.query(&Sphere::new([9.0; 3], 6.0));
        query.with_backend(backend).for_each(|index| hash.add(index as u64));
    });
}

#[test]
fn pairs_of_batches_in_order() {
    fn add<A: Sample + Intersects<B>, B: Sample>(backend: Backend, hash: &mut Hash) {
        let mut rng = Rng(26);
        for (name, lens) in CROWDS.into_iter().zip([[70, 600], [1_030, 30]].into_iter().cycle()) {
            let (first, second) = crowd::<A, B>(&mut rng, name, lens);
            let (first, second) = (VecBatch::from(&first[..]), VecBatch::from(&second[..]));
            let (first, mut pairs) = (first.with_backend(backend), vec![[0; 2]; lens[0] * lens[1]]);
            for &mut [a, b] in first.pairs_with(&second).fill(&mut pairs).unwrap() {
                hash.add(u64::from(a) << 32 | u64::from(b));
            }
            first
                .overlaps_any(&second, &mut [0; 17])
                .unwrap()
                .ones()
                .for_each(|a| hash.add(a as u64));
        }
    }
    pin(0x79ea471e50d9f0ad, |backend, hash| {
        add::<Aabb, Aabb>(backend, hash);
        add::<Sphere, Aabb>(backend, hash);
        add::<Sphere, Obb>(backend, hash);
        add::<Obb, Obb>(backend, hash);
    });
}

#[test]
fn measures_and_transforms() {
    fn add<V: Sample + Volume + Target + Transform + Contains<Obb>>(
        backend: Backend,
        hash: &mut Hash,
    ) {
        let mut rng = Rng(22);
        let shapes = VecBatch::<V>::from_iter(uniform(&mut rng, 203, DENSE));
        let (shapes, mut images) = (shapes.with_backend(backend), VecBatch::new());
        let mut classes = [Containment::Disjoint; 203];
        for _ in 0..20 {
            let (ray, ball) = (
                Ray::new(rng.vector(-9.0, 0.0), rng.vector(0.5, 1.0)),
                Sphere::new(rng.vector(0.0, 6.0), 0.1),
            );
            if let Some((index, hit)) = shapes.cast(&ray) {
                hash.add_floats(&[
                    Vec3::new(index as f32, hit.distance, 0.0),
                    hit.point,
                    hit.normal,
                ]);
            }
            shapes
                .clearances(&ball, &mut [0.0; 203])
                .unwrap()
                .iter()
                .for_each(|gap| hash.add_floats(gap));
            shapes
                .classify(&Obb::from(ball), &mut classes)
                .unwrap()
                .iter()
                .for_each(|&class| hash.add(class as u64));
            let (rows, depth) = camera(&mut rng, ball.center, 5.0);
            let frustum = Frustum::from_row_major(rows, depth);
            shapes
                .cull_classes(&frustum, &mut classes)
                .unwrap()
                .iter()
                .for_each(|&class| hash.add(class as u64));
            shapes.transform_into(affine(&mut rng, 9.0), &mut images).unwrap();
            images.iter().for_each(|image| hash.add_floats(&image));
        }
    }
    pin(0xed281b5a7799e118, |backend, hash| {
        add::<Sphere>(backend, hash);
        add::<Aabb>(backend, hash);
        add::<Obb>(backend, hash);
    });
}

#[test]
fn dops() {
    pin(0xc00d655d17ee1334, |backend, hash| {
        let triangles: Vec<Triangle> = uniform(&mut Rng(23), 500, 9.0);
        hash.add_floats(&Dop26::from_triangles(&triangles).unwrap());
        let mut tree = DopTree::<14, _>::new_in(Vec::new());
        tree.rebuild(&Mesh::from_triangles(&triangles)).unwrap();
        tree.pairs().with_backend(backend).for_each(|a, b| hash.add((a as u64) << 32 | b as u64));
    });
}

#[test]
fn levels() {
    fn add<M: Walker>(level: &Bsp, ray: &Ray, hash: &mut Hash) {
        let mover = M::standing(ray.origin, Vec3::Y, 0.2, 0.4);
        if let Some((face, impact)) = level.sweep(&mover, ray.direction * 3.0) {
            hash.add_floats(&[
                Vec3::new(face.index as f32, impact.time, impact.depth),
                impact.normal,
                impact.point,
            ]);
        }
        level.query(&mover).for_each(|face| hash.add(face.index as u64));
    }
    let (triangles, baked) = (levels::hall(), levels::bake(&levels::hall()));
    let mut memory = vec![Chunk::ZERO; baked.bsp().unpacked_chunks()];
    let scene = |level: Bsp, hash: &mut Hash| {
        for ray in levels::rays(&mut Rng(24), &triangles, 400) {
            if let Some((face, hit)) = level.cast(&ray) {
                hash.add_floats(&[Vec3::new(face.index as f32, hit.distance, 0.0), hit.normal]);
            }
            hash.add(
                level.cell_at(ray.origin).id() as u64 * 2 + u64::from(level.is_solid(ray.origin)),
            );
            add::<Sphere>(&level, &ray, hash);
            add::<Aabb>(&level, &ray, hash);
            add::<Capsule>(&level, &ray, hash);
        }
    };
    let pictures = |level: Bsp, hash: &mut Hash| {
        let mut hits = [None; 400];
        for eye in levels::rays(&mut Rng(26), &triangles, 8) {
            for (face, hit) in
                level.cast_many(&levels::view(&eye, [100, 4]), &mut hits).unwrap().iter().flatten()
            {
                hash.add_floats(&[
                    Vec3::new(face.index as f32, hit.distance, 0.0),
                    hit.point,
                    hit.normal,
                ]);
            }
        }
    };
    for level in [baked.bsp(), baked.bsp().unpack(&mut memory).unwrap()] {
        pin(0x6d8197e5ab026004, |backend, hash| pictures(level.with_backend(backend), hash));
        pin(0xd17ba2747c160b4f, |backend, hash| scene(level.with_backend(backend), hash));
    }
}

#[test]
fn walks() {
    fn add<M: Walker>(level: Bsp, ray: &Ray, hash: &mut Hash) {
        let walk = WALK
            .with_max_slope(0.7)
            .with_constant_speed(ray.direction.x > 0.0)
            .with_flat_foot(ray.direction.z > 0.0);
        let mut hero = Hero::<M>::new(level, walk, 30.0, ray.origin);
        hero.velocity = ray.direction * 5.0;
        for _ in 0..25 {
            let moved = hero.run(ray.direction.cross(Vec3::Y) * 6.0);
            hash.add_floats(&[moved.offset, hero.velocity, Vec3::splat(moved.stepped)]);
            for contact in [moved.ground, moved.slope, moved.wall, moved.ceiling].iter().flatten() {
                hash.add_floats(&[
                    contact.normal,
                    contact.point,
                    Vec3::splat(contact.face.index as f32),
                ]);
            }
        }
    }
    let (triangles, baked) = (levels::hall(), levels::bake(&levels::hall()));
    let mut memory = vec![Chunk::ZERO; baked.bsp().unpacked_chunks()];
    for level in [baked.bsp(), baked.bsp().unpack(&mut memory).unwrap()] {
        pin(0xf0515b2236f6c694, |backend, hash| {
            for ray in levels::rays(&mut Rng(27), &triangles, 60) {
                each_plain_mover!(add(level.with_backend(backend), &ray, hash));
            }
        });
    }
}

#[test]
fn capsules() {
    fn add<A: Sample + Intersects<B>, B: Sample>(backend: Backend, hash: &mut Hash) {
        let (mut rng, mut words) = (Rng(28), [0; 16]);
        let (a, b): (VecBatch<A>, VecBatch<B>) =
            (0..1_001).map(|_| near_touching::<A, B>(&mut rng)).unzip();
        a.with_backend(backend).overlaps_pairwise(&b, &mut words).unwrap();
        words.into_iter().for_each(|word| hash.add(word));
    }
    pin(0xa428e6da33b527ae, |backend, hash| each_capsule_pair!(add(backend, hash)));
}

fn add_separation(gap: Option<Separation>, hash: &mut Hash) {
    hash.add(gap.is_some().into());
    gap.inspect(|gap| {
        hash.add_floats(&[Vec3::splat(gap.distance), gap.normal, gap.point_a, gap.point_b])
    });
}

fn add_manifold(patch: &Manifold, hash: &mut Hash) {
    for point in patch.points() {
        hash.add_floats(&[Vec3::splat(point.distance), patch.normal, point.position]);
        hash.add(point.id.into());
    }
}

fn add_hit(hit: Option<ShapeHit>, hash: &mut Hash) {
    hash.add(hit.is_some().into());
    hit.inspect(|hit| {
        hash.add_floats(&[Vec3::new(hit.time, hit.depth, 0.0), hit.normal, hit.point])
    });
}

#[test]
fn contacts_of_pairs() {
    fn add<A: Sample + Collides<B>, B: Sample>(backend: Backend, hash: &mut Hash) {
        let mut rng = Rng(29);
        let (mut a, mut b): (VecBatch<A>, VecBatch<B>) =
            (0..150).map(|_| hard_pair::<A, B>(&mut rng)).unzip();
        a.extend(uniform::<A>(&mut rng, 51, 2.0));
        b.extend(uniform::<B>(&mut rng, 51, 2.0));
        let (a, motions) =
            (a.with_backend(backend), VecBatch::<Vec3>::from_iter(uniform(&mut rng, 201, 2.0)));
        a.separations_pairwise(&b, &mut [None; 201])
            .unwrap()
            .iter()
            .for_each(|gap| add_separation(*gap, hash));
        a.manifolds_pairwise(&b, 0.1, &mut [None; 201])
            .unwrap()
            .iter()
            .flatten()
            .for_each(|patch| add_manifold(patch, hash));
        a.sweeps_pairwise(&motions, &b, &mut [None; 201])
            .unwrap()
            .iter()
            .for_each(|hit| add_hit(*hit, hash));
    }
    pin(0xcc1e2fd175acf596, |backend, hash| {
        each_volume_pair!(add(backend, hash));
        each_capsule_pair!(add(backend, hash));
        add::<Sphere, Triangle>(backend, hash);
        add::<Triangle, Capsule>(backend, hash);
        add::<Aabb, Triangle>(backend, hash);
        add::<Triangle, Obb>(backend, hash);
    });
}

#[test]
fn contacts_in_a_tree() {
    fn batch<S: Sample>(seed: u64) -> VecBatch<S> {
        uniform(&mut Rng(seed), 90, 12.0).into_iter().collect()
    }
    let (spheres, aabbs, obbs, capsules) = (batch(1), batch(2), batch(3), batch(4));
    let (shapes, mut tree) = (
        Shapes::new(&spheres, &aabbs, &obbs).with_capsules(&capsules).with_margin(0.1),
        VecTree::new(),
    );
    tree.rebuild(&shapes).unwrap();
    pin(0x23b85785b91eaebb, |backend, hash| {
        tree.pairs().with_backend(backend).manifolds(&shapes).unwrap().for_each(|a, b, patch| {
            hash.add((a as u64) << 32 | b as u64);
            add_manifold(patch, hash);
        });
        for capsule in uniform::<Capsule>(&mut Rng(31), 30, 14.0) {
            let query = tree.query(&capsule).with_backend(backend);
            add_hit(query.sweep([3.0, -4.0, 1.0], &shapes).unwrap().map(|(_, hit)| hit), hash);
            add_separation(query.nearest_shape(&shapes, 1.0).unwrap().map(|(_, gap)| gap), hash);
        }
    });
}

#[test]
fn contacts_in_a_level() {
    fn add<M: Walker + Collider>(level: Bsp, ray: &Ray, hash: &mut Hash) {
        let shape = M::standing(ray.origin, Vec3::Y, 0.5, 0.9);
        level.contacts(&shape, 0.1).for_each(|face, patch| {
            hash.add(face.index as u64);
            add_manifold(patch, hash);
        });
        add_separation(level.nearest(&shape, 2.0).map(|(_, gap)| gap.swapped()), hash);
    }
    let (triangles, baked) = (levels::hall(), levels::bake(&levels::hall()));
    let mut memory = vec![Chunk::ZERO; baked.bsp().unpacked_chunks()];
    for level in [baked.bsp(), baked.bsp().unpack(&mut memory).unwrap()] {
        pin(0x3fd65ca9b54565c5, |backend, hash| {
            let level = level.with_backend(backend);
            for ray in levels::rays(&mut Rng(32), &triangles, 60) {
                each_plain_mover!(add(level, &ray, hash));
                add::<Obb>(level, &ray, hash);
                // A long, tilted slab often needs a search for its way out.
                let slab = Obb::from_quat(
                    ray.origin,
                    [1.0, 0.02, 0.4],
                    [ray.direction.x, ray.direction.y, ray.direction.z, 1.0],
                );
                level.contacts(&slab, 0.1).merged().for_each(|_, patch| add_manifold(patch, hash));
                hash.add_floats(
                    &level.closest_point(ray.origin + ray.direction, f32::INFINITY).unwrap().1,
                );
                let swept =
                    level.sweep(&Obb::standing(ray.origin, Vec3::Y, 0.2, 0.3), ray.direction * 3.0);
                swept.inspect(|(_, impact)| {
                    hash.add_floats(&[Vec3::splat(impact.time), impact.normal, impact.point])
                });
            }
        });
    }
}

#[test]
fn built_hulls() {
    pin(0x692164333a79cc3d, |_, hash| {
        let cloud: Vec<Vec3> = uniform(&mut Rng(33), 300, 2.0);
        for baked in [
            BakedHull::from_points(&cloud),
            BakedHull::from_points_limited(&cloud, 10),
            BakedHull::cylinder(0.3, 1.7, 23),
        ] {
            baked.unwrap().as_bytes().iter().for_each(|&byte| hash.add(byte.into()));
        }
    });
}

#[test]
fn contacts_of_hulls() {
    let (triangles, baked) = (levels::hall(), levels::bake(&levels::hall()));
    pin(0x9af83c8646431ffe, |backend, hash| {
        let (mut rng, level) = (Rng(34), baked.bsp().with_backend(backend));
        for ray in levels::rays(&mut rng, &triangles, 150) {
            let (first, second) = hard_pair::<Rock, Rock>(&mut rng);
            let (stored, size) = ([first.bake(), second.bake()], first.frame.half_extents.length());
            let (a, b) = (first.place(&stored[0]).with_backend(backend), second.place(&stored[1]));
            let (motion, pill) = (
                rng.vector(-size, size),
                Capsule::new(first.frame.center, second.frame.center, 0.1 * size),
            );
            hash.add(a.intersects(&b).into());
            add_separation(a.separation(&b), hash);
            [a.manifold(&b, 0.1 * size), a.manifold(&pill, size), second.frame.manifold(&a, size)]
                .iter()
                .flatten()
                .for_each(|patch| add_manifold(patch, hash));
            add_hit(a.sweep_against(motion, &b), hash);
            let shot = Ray::new(first.frame.center - motion * 2.0, motion).cast(&a);
            shot.inspect(|hit| hash.add_floats(&[Vec3::splat(hit.distance), hit.normal]));
            hash.add_floats(&[a.aabb().min, a.aabb().max, a.center_of_mass().unwrap()]);

            let prop = a.placed(ray.origin, [0.1, 0.2, 0.3, 0.9], 1.0 / size);
            level.contacts(&prop, 0.1).for_each(|_, patch| add_manifold(patch, hash));
            level.sweep(&prop, ray.direction).inspect(|(_, impact)| {
                hash.add_floats(&[Vec3::splat(impact.time), impact.normal, impact.point])
            });
        }
    });
}

#[test]
fn height_fields() {
    let hulls = surfaces::hulls();
    pin(0xd30267f260c7be58, |backend, hash| {
        let rng = &mut Rng(35);
        for _ in 0..12 {
            let mut terrain = Terrain::random(rng, 40);
            let mut field = terrain.field();
            terrain.dig(rng, &mut field);
            let level = field.bsp().with_backend(backend);
            level.query(&level.aabb()).for_each(|face| hash.add(face.index as u64));
            for _ in 0..12 {
                let (point, motion) = (terrain.point_near(rng), rng.vector(-9.0, 9.0));
                let shape = surfaces::Prop::random(rng, 0.7, &hulls).at(point);
                let hit = level.cast(&Ray::new(point - motion, motion));
                hit.inspect(|(_, hit)| hash.add_floats(&[hit.point, hit.normal]));
                hash.add_floats(&field.height_at(point.x, point.z).unwrap_or(0.0));
                add_hit(level.sweep(&shape, motion).map(|(_, hit)| hit), hash);
                level.contacts(&shape, 0.1).for_each(|_, patch| add_manifold(patch, hash));
                hash.add_floats(&level.walk(&Sphere::new(point, 0.5), motion * 0.1, &WALK).offset);
            }
        }
    });
}

#[test]
fn worlds() {
    pin(0xd15d48d7e691b925, |backend, hash| {
        story(backend).bytes().for_each(|byte| hash.add(byte.into()))
    });
}
