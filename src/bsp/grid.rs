//! Tests that a source of triangles is all that a level needs: a plain grid gives the answers of its baked twin.

use alloc::vec::Vec;
use core::fmt::Debug;
use core::ops::ControlFlow;

use fastrand::Rng;

use super::format::{Indices, Node};
use super::path::{Path, padded};
use super::source::{Corners, Group, TriangleSource, VisitGroup};
use super::unpack::Unpacked;
use super::{Bsp, BspBuilder, Surface};
use crate::kernel::least_distance;
use crate::lanes::{Lanes, Mask, inlined};
use crate::narrow::Convex;
use crate::shape::Layout;
use crate::{
    Aabb, Backend, BakedHull, Capsule, Layers, Mesh, Obb, Ray, Sphere, Triangle, Vec3, VecBatch,
    VecWorld, Walk,
};

/// The cells along each side.
const SIDE: usize = 14;
const TRIANGLES: usize = 2 * SIDE * SIDE;

/// Terraces and slopes, with two triangles in each cell. They are made when they are asked for.
struct Grid;

impl Grid {
    fn corner(x: usize, z: usize) -> Vec3 {
        let height: f32 = (x / 4) as f32 * 0.25 + ((x * z) % 5) as f32 * f32::from(z > 6) * 0.125;
        Vec3::new(x as f32, height, z as f32)
    }

    /// Visits the triangles in order, where `is_near` passes them by the limit so far.
    #[inline(always)]
    fn walk<L: Lanes, T>(
        &self,
        mut limit: f32,
        is_near: impl Fn(&Group<L>, L) -> L::Mask,
        mut visit: impl VisitGroup<L, T>,
    ) -> ControlFlow<T> {
        let indices: [u32; TRIANGLES] = core::array::from_fn(|index| (index as u32).to_le());
        for first in (0..TRIANGLES).step_by(L::WIDTH) {
            let corners =
                Corners::Registers(Triangle::gather::<L>(|lane| self.triangle(first + lane)));
            let mut group = Group {
                corners,
                live: L::first(TRIANGLES - first),
                first,
                indices: Indices::Wide(&indices),
            };
            group.live = group.live & is_near(&group, L::splat(limit));
            if !group.live.none() {
                limit = visit(&group)?.unwrap_or(limit);
            }
        }
        ControlFlow::Continue(())
    }
}

impl TriangleSource for Grid {
    const IS_SPECIALISED: bool = false;

    #[inline(always)]
    fn along<L: Lanes, T>(
        &self,
        _: &Bsp,
        path: &Path,
        visit: impl VisitGroup<L, T>,
    ) -> ControlFlow<T> {
        self.walk(path.end, inlined!(|group: &Group<L>, end| group.near(&path.axes, end).0), visit)
    }

    #[inline(always)]
    fn around<L: Lanes>(&self, _: &Bsp, own: &Aabb, limit: f32, visit: impl VisitGroup<L, ()>) {
        let is_near = inlined!(|group: &Group<L>, limit| {
            least_distance(&own.wide(), &padded(group.triangles().bounds()), L::zero()).le(limit)
        });
        let _ = self.walk(limit, is_near, visit);
    }
}

impl Surface for Grid {
    fn triangle(&self, index: usize) -> Option<Triangle> {
        let (x, z) = (index / 2 % SIDE, index / 2 / SIDE);
        let [low, high] = [Self::corner(x, z), Self::corner(x + 1, z + 1)];
        let corners = match index % 2 {
            0 => [low, Self::corner(x, z + 1), high],
            _ => [low, high, Self::corner(x + 1, z)],
        };
        (index < TRIANGLES).then_some(corners.into())
    }

    fn tag(&self, index: usize) -> u32 {
        u32::from(index.is_multiple_of(7))
    }
}

impl<'a> Bsp<'a> {
    /// A level over so many triangles of `surface`, which lie within `bounds`. Its tree is one leaf that lists none.
    fn over(surface: &'a dyn Surface, triangle_count: usize, bounds: Aabb) -> Self {
        Self {
            nodes: const { &[[0, (Node::LEAF as u32).to_le()]] },
            planes: &[],
            vertices: &[],
            tags: &[],
            corners: Indices::Wide(&[]),
            references: Indices::Wide(&[]),
            unpacked: Unpacked::default(),
            surface: Some(surface),
            triangle_count,
            reference_count: 0,
            bounds,
            root: 0,
            near_scale: bounds.max_abs(),
            depth: 0,
            solid_outside: false,
            ignored: 0,
            ignores_backs: false,
            backend: Backend::best(),
        }
    }
}

/// Gives `check` the grid and its twin: as they are, with some triangles ignored, and with their backs ignored.
fn each_form(mut check: impl FnMut(&mut Rng, [Bsp; 2])) {
    let triangles: Vec<Triangle> =
        (0..TRIANGLES).filter_map(|index| Grid.triangle(index)).collect();
    let tags: Vec<u32> = (0..TRIANGLES).map(|index| Grid.tag(index)).collect();
    let baked = BspBuilder::new(Mesh::from_triangles(&triangles)).with_tags(&tags).build().unwrap();
    let both =
        [Bsp::over(&Grid, TRIANGLES, Aabb::from_triangles(&triangles).unwrap()), baked.bsp()];
    for (seed, backend) in (0..).zip(Backend::available()) {
        let (rng, both) =
            (&mut Rng::with_seed(seed), both.map(|level| level.with_backend(backend)));
        check(rng, both);
        check(rng, both.map(|level| level.ignoring(1)));
        check(rng, both.map(|level| level.ignoring_backs()));
    }
}

#[track_caller]
fn agreed<L, T: PartialEq + Debug>([grid, baked]: &[L; 2], ask: impl Fn(&L) -> T) -> T {
    let answer: T = ask(grid);
    assert_eq!(answer, ask(baked));
    answer
}

/// On quarters, so that it often lies over a seam or a corner.
fn point(rng: &mut Rng) -> Vec3 {
    let [x, z] = [(); 2].map(|()| f32::from(rng.i8(-4..=4 * SIDE as i8 + 4)) / 4.0);
    Vec3::new(x, f32::from(rng.i8(-2..=8)) / 4.0, z)
}

fn vector(rng: &mut Rng) -> Vec3 {
    [(); 3].map(|()| f32::from(rng.i8(-8..=8)) / 4.0).into()
}

#[test]
fn its_triangles_rays_and_points() {
    let mut hits: usize = 0;
    each_form(|rng, levels| {
        agreed(&levels, |level| {
            (level.aabb(), Vec::from_iter(level.triangles()), level.triangle(TRIANGLES))
        });
        assert!(
            levels[0].cell_at(Vec3::ZERO).faces().eq(levels[1].triangles().map(|(face, _)| face))
        );
        assert!(
            levels[0]
                .cells_near_to_far(Vec3::ZERO)
                .map(|cell| cell.id())
                .eq(0..levels[0].node_count())
        );
        let eye: Vec3 = point(rng) + Vec3::Y * 3.0;
        let camera = (0..64_u8)
            .map(|at| Ray::new(eye, [f32::from(at % 8) / 64.0, -1.0, f32::from(at / 8) / 64.0]));
        let rays: Vec<Ray> =
            camera.chain((0..100).map(|_| Ray::new(point(rng), vector(rng)))).collect();
        for ray in &rays {
            let first = agreed(&levels, |level| level.cast(ray));
            hits += usize::from(first.is_some());
            agreed(&levels, |level| level.cast_all(ray, &mut [None; 64]).unwrap().to_vec());
            agreed(&levels, |level| level.line_of_sight(ray.origin, ray.at(2.0)));
            agreed(&levels, |level| {
                (level.closest_point(ray.origin, 0.75), level.is_solid(ray.origin))
            });
        }
        agreed(&levels, |level| level.cast_many(&rays, &mut [None; 164]).unwrap().to_vec());
        agreed(&levels, |level| level.lines_of_sight(&rays, &mut [false; 164]).unwrap().to_vec());
    });
    assert!(hits > 150, "{hits}");
}

#[test]
fn its_shapes_plain_and_placed() {
    fn check(levels: &[Bsp; 2], shape: &impl Convex, motion: Vec3) -> usize {
        macro_rules! ask {
            ($levels:expr) => {{
                agreed($levels, |it| it.query(shape).fill(&mut [0; 256]).unwrap().to_vec());
                agreed($levels, |it| {
                    (it.sweep(shape, motion), it.slop(shape), it.nearest(shape, 1.0))
                });
                agreed($levels, |it| {
                    it.contacts(shape, 0.1).fill(&mut [None; 64]).unwrap().to_vec()
                })
                .len()
            }};
        }
        ask!(levels)
            + ask!(&levels.each_ref().map(|it| it.placed(
                [0.5, 0.0, 0.0],
                [0.0, 0.1, 0.0, 1.0],
                1.125
            )))
    }
    let (barrel, mut contacts) = (BakedHull::cylinder(0.5, 1.0, 6).unwrap(), 0);
    each_form(|rng, levels| {
        for _ in 0..12 {
            let (at, motion, Vec3 { x, y, z }) = (point(rng), vector(rng), vector(rng));
            contacts += check(&levels, &Sphere::new(at, 0.5), motion)
                + check(&levels, &Capsule::new(at, at + vector(rng) * 0.5, 0.25), motion)
                + check(&levels, &Aabb::from_center_size(at, [1.0; 3]), motion)
                + check(&levels, &Obb::from_quat(at, [0.5; 3], [x, y, z, 1.0]), motion)
                + check(&levels, &barrel.hull().placed(at, [x, y, z, 1.0], 1.0), motion);
        }
        let balls = VecBatch::from_iter((0..64).map(|_| Sphere::new(point(rng), 0.25)));
        agreed(&levels, |level| Vec::from_iter(level.overlaps(&balls, &mut [0]).unwrap().ones()));
        // An answer that is too long to sort comes in each source's own order.
        let faces = agreed(&levels, |level| {
            let mut faces: Vec<u32> =
                level.query(&level.aabb()).fill(&mut [0; TRIANGLES]).unwrap().to_vec();
            faces.sort_unstable();
            faces
        });
        assert_eq!(faces.len(), levels[1].triangles().count());
    });
    assert!(contacts > 500, "{contacts}");
}

#[test]
fn its_walker_alone_and_in_a_world() {
    let (walk, mut grounded) = (Walk::Y_UP.with_step_height(0.3), 0);
    each_form(|rng, levels| {
        let mut worlds = levels.each_ref().map(|level| {
            let mut world = VecWorld::new();
            world.insert(level, Layers::ALL, 0).unwrap();
            world.insert(Sphere::new(Grid::corner(8, 8), 0.5), Layers::ALL, 1).unwrap();
            world
        });
        worlds.iter_mut().for_each(|world| world.update().unwrap());
        let found = agreed(&worlds, |it| {
            it.pairs().unwrap().manifolds(0.0).fill(&mut [None; 16]).unwrap().to_vec()
        });
        assert!(!found.is_empty());

        let mut feet = Vec3::new(1.0, 0.5, 2.0 + rng.f32());
        for _ in 0..60 {
            let body = Capsule::new(feet + Vec3::Y * 0.3, feet + Vec3::Y * 1.5, 0.3);
            let motion = Vec3::new(0.2, -0.1, 0.2 * rng.f32() + 0.05);
            agreed(&worlds, |world| world.view().walk(&body, motion, &walk, None));
            agreed(&levels, |level| {
                level.placed(Vec3::X, [0.0, 0.0, 0.0, 1.0], 1.0).walk(&body, motion, &walk)
            });
            let moved = agreed(&levels, |level| level.walk(&body, motion, &walk));
            (feet, grounded) =
                (feet + moved.offset, grounded + usize::from(moved.ground.is_some()));
        }
    });
    assert!(grounded > 120, "{grounded}");
}
