//! Queries, and trees and worlds in the caller's memory, allocate nothing.

use std::hint::black_box;
use std::ops::ControlFlow::Break;

use allocation_counter::measure;
use widehit::storage::{Slot, WorldMemory};
use widehit::{
    Aabb, AnyShape, ArrayWorld, BakedHull, Bsp, Chunk, Compound, Cylinder, Handle, HeightField,
    Hull, Layers, Obb, Ray, Shapes, Sphere, Swing, Tree, Vec3, VecBatch, VecTree, Walk, World,
};

use crate::support::compounds::HULLS;
use crate::support::levels::{bake, hall};
use crate::support::rng::Rng;
use crate::support::scenes::{central_frustum, uniform};
use crate::support::terrain::Terrain;
use crate::support::world_model::Thing;

/// Runs `work` with `kib` of stack left, and a little more. A small thread would not do: the C library takes kilobytes
/// of it for its own data, and may hand out a larger one that has ended. So this goes most of the way down a large one.
fn with_stack<T: Send>(kib: usize, work: impl FnOnce() -> T + Send) -> T {
    const WHOLE: usize = 16 << 20;
    const THREAD_DATA: usize = 8 << 10;

    #[inline(never)]
    fn descend(top: Option<usize>, depth: usize, work: &mut dyn FnMut()) {
        let step = [0_u8; 256];
        let here = black_box(&step).as_ptr().addr();
        match top.unwrap_or(here) {
            top if top - here < depth => descend(Some(top), depth, work),
            _ => work(),
        }
        black_box(&step);
    }
    let job = || {
        let (mut work, mut result) = (Some(work), None);
        descend(None, WHOLE - THREAD_DATA - kib * 1024, &mut || {
            result = work.take().map(|it| it())
        });
        result.unwrap()
    };
    let thread = std::thread::Builder::new().stack_size(WHOLE);
    std::thread::scope(|scope| thread.spawn_scoped(scope, job).unwrap().join().unwrap())
}

#[test]
fn building_refitting_and_searching() {
    let mut rng = Rng(1);
    let spheres = VecBatch::<Sphere>::from_iter(uniform(&mut rng, 1_000, 20.0));
    let aabbs = VecBatch::<Aabb>::from_iter(uniform(&mut rng, 1_000, 20.0));
    let obbs = VecBatch::<Obb>::from_iter(uniform(&mut rng, 1_000, 20.0));
    let (shapes, layers) = (Shapes::new(&spheres, &aabbs, &obbs), vec![Layers::ALL; 3_000]);
    let (mut memory, mut owner) = (vec![Chunk::ZERO; Tree::chunks_for(3_000)], VecTree::new());
    assert_eq!(measure(|| owner.rebuild(&shapes).unwrap()).count_total, 1);

    let used = measure(|| {
        let mut tree = Tree::build(&shapes, &mut memory).unwrap();
        tree.refit(&shapes).unwrap();
        owner.rebuild(&aabbs).unwrap();
        owner.rebuild_layered(&shapes, &layers).unwrap();
        assert!(tree.pairs().touching(&shapes).unwrap().count() > 0);
        assert!(tree.pairs_with(&owner).split(4).all(|part| part.count() > 0));
        assert!(tree.query(&Sphere::new([9.0; 3], 3.0)).count() > 0);
        assert!(obbs.any_pair(&spheres) && spheres.pairs_with(&aabbs).count() > 0);
        assert!(
            tree.pairs().manifolds(&shapes).unwrap().try_for_each(|_, _, _| Break(())).is_break()
        );
        assert!(
            tree.query(&Vec3::ZERO).nearest_shapes(&shapes, 9.0, &mut [None; 4]).unwrap().len()
                == 4
        );
        assert!(
            obbs.separations_indexed(&spheres, &[[1, 2]; 9], &mut [None; 9]).unwrap()[8].is_some()
        );
    });
    assert_eq!(used.count_total, 0);
}

#[test]
fn opening_and_querying_a_level() {
    let (baked, ball) = (
        crate::support::levels::bake(&crate::support::levels::hall()),
        Sphere::new([-1.0, 0.5, 0.0], 0.6),
    );
    let used = measure(|| {
        let level = Bsp::from_bytes(baked.as_bytes()).unwrap();
        assert!(
            level.cast(&Ray::new(ball.center, Vec3::X)).is_some() && level.query(&ball).count() > 0
        );
        let rays = [Ray::new(ball.center, Vec3::X); 9];
        assert!(level.cast_many(&rays, &mut [None; 9]).unwrap()[8].is_some());
        assert!(level.is_solid(ball.center) && level.cells_near_to_far(ball.center).count() > 1);
        assert!(level.walk(&ball, Vec3::X, &Walk::new(Vec3::Y)).wall.is_some());
        assert!(
            level.closest_point(ball.center, 9.0).is_some() && level.nearest(&ball, 0.0).is_some()
        );
    });
    assert_eq!(used.count_total, 0);
}

#[test]
fn opening_and_querying_a_hull() {
    let (stored, baked) = (
        BakedHull::cylinder(1.0, 2.0, 128).unwrap(),
        crate::support::levels::bake(&crate::support::levels::hall()),
    );
    let work = || {
        let (barrel, level) = (Hull::from_bytes(stored.as_bytes()).unwrap(), baked.bsp());
        let other = barrel.placed([0.5, 1.0, 0.0], [0.1, 0.2, 0.3, 1.0], 0.5);
        assert!(barrel.manifold(&other, 0.0).is_some() && barrel.volume() > 6.0);
        assert!(
            other.sweep_against(Vec3::X, &barrel).is_some()
                && level.sweep(&other, -Vec3::Y).is_some()
        );
        assert!(
            Hull::manifolds_pairwise([(&barrel, &other); 9], 0.0, &mut [None; 9]).unwrap()[8]
                .is_some()
        );
        assert!(Ray::new([9.0, 0.0, 0.0], -Vec3::X).cast(&barrel).is_some());
    };
    let contacts = || {
        let (barrel, level) = (stored.hull(), baked.bsp());
        assert!(level.contacts(&barrel, 0.1).try_for_each(|_, _| Break(())).is_break());
        assert!(level.contacts(&barrel, 0.1).merged().any());
    };
    let list = || {
        let (barrel, ball) = (stored.hull().into(), Sphere::new(Vec3::X, 1.0).into());
        let pairs = [(&barrel, &barrel, 0.0), (&ball, &barrel, 0.0), (&ball, &ball, 0.0)];
        assert!(AnyShape::manifolds_pairwise(pairs, &mut [None; 3]).unwrap()[2].is_some());
    };
    for (work, kib) in [(&work as &(dyn Fn() + Sync), 48), (&contacts, 64), (&list, 64)] {
        assert_eq!(measure(work).count_total, 0);
        with_stack(kib, work);
    }
}

#[test]
fn queries_fit_in_the_stated_stack() {
    let (baked, ball) = (
        crate::support::levels::bake(&crate::support::levels::hall()),
        Sphere::new([-1.0, 0.5, 0.0], 0.6),
    );
    let mut memory = vec![Chunk::ZERO; baked.bsp().unpacked_chunks()];
    let level = baked.bsp().unpack(&mut memory).unwrap();
    let (obbs, mut tree) =
        (VecBatch::<Obb>::from_iter(uniform(&mut Rng(1), 1_000, 20.0)), VecTree::new());
    let sunk = Obb::from_quat([-1.0, 0.2, 0.0], [0.6, 0.5, 0.4], [0.1, 0.2, 0.3, 1.0]);
    let mut pairs = vec![[0; 2]; 10_000];
    let work = || {
        tree.rebuild(&obbs).unwrap();
        let ray = Ray::new(ball.center, Vec3::X);
        tree.pairs().touching(&Shapes::from(&obbs)).unwrap().any()
            && obbs.pairs_with(&obbs).fill(&mut pairs).is_ok()
            && tree.query(&Ray::new(Vec3::ZERO, [1.0; 3])).nearest(|_| Some(1.0)).is_some()
            && level.cast_many(&[ray; 9], &mut [None; 9]).unwrap()[8].is_some()
            && level.query(&level.aabb()).count() > 300
            && level.sweep(&sunk, Vec3::X).is_some_and(|(_, hit)| hit.depth > 0.0)
            && level.nearest(&sunk, 0.0).is_some()
            && level
                .walk(&ball, Vec3::X, &Walk::new(Vec3::Y).with_step_height(0.3))
                .ground
                .is_some()
    };
    assert!(with_stack(32, work));
}

#[test]
fn querying_a_cylinder_and_a_rounded_hull() {
    let (baked, die) = (bake(&hall()), HULLS[3].hull().rounded(0.2));
    let work = || {
        measure(|| {
            let (level, drum) =
                (baked.bsp(), Cylinder::new(Vec3::Y * 0.3, [1.0, 2.0, 3.0], 0.5, 0.4));
            let (other, swing) =
                (Cylinder { axis: Vec3::X, ..drum }, Swing::new(Vec3::X, Vec3::X, Vec3::Y));
            assert!(drum.manifold(&other, 0.0).is_some() && die.manifold(&drum, 0.0).is_some());
            assert!(
                drum.sweep_against(Vec3::X, &die).is_some() && level.swing(&drum, &swing).is_some()
            );
            assert!(level.contacts(&drum, 0.1).merged().any() && level.contacts(&die, 0.1).any());
            assert!(level.walk(&drum, -Vec3::Y, &Walk::Y_UP).offset.y > 0.0);
        })
    };
    assert_eq!(with_stack(64, work).count_total, 0);
}

#[test]
fn a_world_inline_or_in_lent_memory() {
    fn play<M: WorldMemory<'static>>(
        world: &mut World<M>,
        shapes: &[Vec<AnyShape<'static>>],
    ) -> usize {
        let (mut handles, mut found) = ([Handle::default(); 64], 0);
        for (frame, shapes) in shapes.iter().enumerate() {
            let _ = world.remove(handles[frame]);
            for (handle, &shape) in handles.iter_mut().zip(shapes) {
                if world.set(*handle, shape).is_err() {
                    *handle = world.insert(shape, Layers::ALL, 0).unwrap();
                }
            }
            world.update().unwrap();
            let (pairs, view, ball) =
                (world.pairs().unwrap(), world.view(), Sphere::new([1.0; 3], 1.0));
            pairs.manifolds(0.1).for_each(|_, _, _| found += 1);
            found += pairs.began().chain(pairs.ended()).chain(pairs.touching()).count();
            found += view.overlapping(&ball, &mut [Handle::default(); 64]).unwrap().len();
            found += view.cull(&central_frustum(4.0), &mut [Handle::default(); 64]).unwrap().len();
            assert!(
                view.cast(&Ray::new([9.0; 3], [-1.0; 3])).is_some()
                    && view.sweep(&ball, [-4.0; 3]).is_some()
            );
            assert!(view.nearest(&ball, 9.0, &mut [None; 4]).len() == 4);
            assert!(
                view.walk(&ball, [-1.0; 3], &Walk::Y_UP.with_step_height(0.3), None)
                    .moved
                    .offset
                    .is_finite()
            );
        }
        found
    }
    let mut rng = Rng(2);
    let mut things = [(); 64].map(|()| Thing::new(&mut rng, 6, 3));
    let frames = Vec::from_iter((0..20).map(|_| {
        things.iter_mut().step_by(3).for_each(|thing| thing.center += rng.vector(-0.05, 0.05));
        things.iter().map(Thing::shape).collect()
    }));
    let (mut slots, mut memory) =
        (vec![Slot::EMPTY; 64], vec![Chunk::ZERO; World::chunks_for(64, 500)]);
    let mut inline = Box::new(ArrayWorld::<64, 500>::new());
    let work = || {
        let used = measure(|| {
            let mut lent = World::new_in(&mut slots, &mut memory).unwrap();
            let found = play(&mut lent, &frames);
            assert!(
                found > 1_000
                    && play(&mut *inline, &frames) == found
                    && lent.copy_from(&inline).is_ok()
            );
        });
        assert_eq!(used.count_total, 0);
    };
    with_stack(64, work);
}

#[test]
fn a_height_field_is_opened_dug_and_searched() {
    let mut samples = Terrain::rolling(200).samples;
    let mut memory = vec![Chunk::ZERO; HeightField::chunks_for([200; 2])];
    let work = || {
        measure(|| {
            let mut field =
                HeightField::new_in(&mut samples, [200; 2], [1.0; 3], &mut memory).unwrap();
            field.dig([90..110, 90..110], |_, point| point.y - 1.0).unwrap();
            let (level, ground) = (field.bsp(), field.sample([100; 2]).unwrap());
            let sunk = Obb::from_quat(ground - Vec3::Y * 0.3, [0.5; 3], [0.1, 0.2, 0.3, 1.0]);
            assert!(level.cast(&Ray::new(Vec3::Y * 30.0, ground - Vec3::Y * 30.0)).is_some());
            assert!(level.contacts(&sunk, 0.1).any() && level.sweep(&sunk, Vec3::X).is_some());
            assert!(level.walk(&sunk, -Vec3::Y, &Walk::Y_UP).offset.y > 0.3);
        })
    };
    assert_eq!(with_stack(64, work).count_total, 0);
}

#[test]
fn compounds_meshes_and_swings() {
    let hall = bake(&hall());
    let tile = |at: u8| {
        HULLS[1].hull().placed(
            [f32::from(at % 5), 0.9, f32::from(at / 5)],
            [0.0, 0.0, 0.0, 1.0],
            1.0,
        )
    };
    let parts = Vec::from_iter((0..40).map(tile));
    let (mut bytes, mut chunks) = (vec![0; 8_192], vec![Chunk::ZERO; hall.bsp().unpacked_chunks()]);
    let mut world = Box::new(ArrayWorld::<4, 8>::new());
    let (level, whole) =
        (hall.bsp().unpack(&mut chunks).unwrap(), Compound::new(&parts, &mut bytes).unwrap());
    let (other, mut room) =
        (whole.placed([0.3, 1.95, 0.3], [0.0, 0.1, 0.0, 1.0], 1.0), vec![0; 8_192]);
    let work = || {
        measure(|| {
            let (swing, ball) =
                (Swing::new(Vec3::ZERO, Vec3::X, Vec3::Y), Sphere::new([1.0, 5.0, 1.0], 0.5));
            assert!(
                Compound::new(&parts, &mut room).is_ok()
                    && whole.contacts(&other, 0.1).count() > 40
            );
            assert!(level.swing(&whole, &swing).is_some() && level.contacts(&whole, 0.1).any());
            let turned = level.placed(Vec3::Y, [0.1, 0.0, 0.0, 1.0], 0.5);
            assert!(level.separation(turned, 9.0).is_some() && hall.bsp().intersects(turned));
            for shape in [AnyShape::from(whole), other.into(), AnyShape::Level((&level).into())] {
                world.insert(shape, Layers::ALL, 0).unwrap();
            }
            world.update().unwrap();
            assert!(
                world.pairs().unwrap().manifolds(0.1).count() > 80
                    && world.view().swing(&other, &swing).is_some()
            );
            assert!(
                world.view().walk(&ball, -Vec3::Y * 2.0, &Walk::Y_UP, None).moved.ground.is_some()
            );
        })
    };
    assert_eq!(with_stack(96, work).count_total, 0);
}
