//! Box3D's entries.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use boxddd_sys::ffi::*;
use widehit::{Aabb, Bsp, Capsule, Ray, Triangle, Vec3};

use crate::race::{Entry, entry};
use crate::support::levels::bake;

unsafe extern "C" {
    /// What `b3World_CollideMover` calls for a mesh. Calling it directly spares Box3D its world.
    fn b3CollideMoverAndMesh(
        planes: *mut b3PlaneResult,
        capacity: c_int,
        mesh: *const b3Mesh,
        mover: *const b3Capsule,
    ) -> c_int;
}

pub fn vector(Vec3 { x, y, z }: Vec3) -> b3Vec3 {
    b3Vec3 { x, y, z }
}

pub fn bounds(aabb: &Aabb) -> b3AABB {
    b3AABB { lowerBound: vector(aabb.min), upperBound: vector(aabb.max) }
}

pub fn mesh(triangles: &[Triangle]) -> b3Mesh {
    let mut vertices: Vec<b3Vec3> =
        triangles.iter().flat_map(Triangle::corners).map(vector).collect();
    let mut indices: Vec<i32> = (0..vertices.len() as i32).collect();
    let definition = b3MeshDef {
        vertices: vertices.as_mut_ptr(),
        indices: indices.as_mut_ptr(),
        materialIndices: null_mut(),
        weldTolerance: 1e-6,
        vertexCount: vertices.len() as c_int,
        triangleCount: triangles.len() as c_int,
        weldVertices: true,
        useMedianSplit: false,
        identifyEdges: false,
    };
    // SAFETY: the definition points at arrays of the lengths that it gives, and Box3D copies them.
    b3Mesh {
        data: unsafe { b3CreateMesh(&definition, null_mut(), 0) },
        scale: vector(Vec3::splat(1.0)),
    }
}

/// Sweeps the rounded hull of the points `core`, placed at each ray's origin, along its direction.
pub fn sweep(triangles: &[Triangle], core: &[Vec3], radius: f32, paths: &[Ray]) -> Entry<'static> {
    let mesh = mesh(triangles);
    let points: Vec<b3Vec3> =
        paths.iter().flat_map(|path| core.iter().map(|&at| vector(path.origin + at))).collect();
    let motions: Vec<b3Vec3> = paths.iter().map(|path| vector(path.direction)).collect();
    let count: usize = core.len();
    entry("Box3D", move || {
        let hits = |&(points, &translation): &(&[b3Vec3], &b3Vec3)| -> bool {
            let proxy = b3ShapeProxy { points: points.as_ptr(), count: count as c_int, radius };
            let input =
                b3ShapeCastInput { proxy, translation, maxFraction: 1.0, canEncroach: false };
            // SAFETY: the mesh is never destroyed, and the proxy has `count` points.
            unsafe { b3ShapeCastMesh(&mesh, &input) }.hit
        };
        points.chunks(count).zip(&motions).filter(hits).count()
    })
}

/// The triangles that Box3D should report for capsules this much wider. It leaves out those without
/// area, and those that the axis pierces.
fn expected_faces(level: &Bsp, capsules: &[Capsule], widening: f32) -> usize {
    let mut count: usize = 0;
    for &Capsule { a, b, radius } in capsules {
        level.query(&Capsule::new(a, b, radius * widening)).for_each(|face| {
            let triangle: Triangle = level.triangle(face.index).unwrap();
            let is_pierced: bool = Capsule::new(a, b, 0.0).intersects(&triangle);
            count += usize::from(triangle.area() > 1e-6 && !is_pierced);
        });
    }
    count
}

/// Many of the capsules just graze a floor, so the count is checked against a range here, and the
/// entry reports it as widehit's.
pub fn faces(triangles: &[Triangle], capsules: &[Capsule]) -> Entry<'static> {
    const ROOM: usize = 4096;
    let (mesh, mut planes) = (mesh(triangles), Vec::<b3PlaneResult>::with_capacity(ROOM));
    let convert = |capsule: &Capsule| b3Capsule {
        center1: vector(capsule.a),
        center2: vector(capsule.b),
        radius: capsule.radius,
    };
    let movers: Vec<b3Capsule> = capsules.iter().map(convert).collect();
    let mut search = move || -> usize {
        // SAFETY: the mesh is never destroyed, and there is room for that many planes.
        let touched = |mover: &b3Capsule| unsafe {
            b3CollideMoverAndMesh(planes.as_mut_ptr(), ROOM as c_int, &mesh, mover) as usize
        };
        movers.iter().map(touched).sum()
    };

    let (baked, found) = (bake(triangles), search());
    let [least, most] = [0.999, 1.001].map(|by| expected_faces(&baked.bsp(), capsules, by));
    assert!((least..=most).contains(&found), "Box3D found {found}, and not {least} to {most}");
    let ours: usize = capsules.iter().map(|capsule| baked.bsp().query(capsule).count()).sum();
    entry("Box3D", move || search() + ours - found)
}

fn tree(boxes: &[Aabb]) -> b3DynamicTree {
    // SAFETY: each call gets the tree that the first one made.
    unsafe {
        let mut tree = b3DynamicTree_Create(boxes.len() as c_int);
        for (aabb, index) in boxes.iter().zip(0..) {
            b3DynamicTree_CreateProxy(&mut tree, bounds(aabb), 1, index);
        }
        b3DynamicTree_Rebuild(&mut tree, true);
        tree
    }
}

pub fn tree_query(boxes: &[Aabb], queries: &[Aabb]) -> Entry<'static> {
    unsafe extern "C" fn count(_: c_int, _: u64, found: *mut c_void) -> bool {
        // SAFETY: the context is the counter below.
        unsafe { *found.cast::<usize>() += 1 };
        true
    }
    let (tree, queries) = (tree(boxes), queries.iter().map(bounds).collect::<Vec<_>>());
    entry("Box3D", move || {
        let mut found: usize = 0;
        for &query in &queries {
            // SAFETY: the tree is never destroyed, and the callback takes this context.
            unsafe {
                b3DynamicTree_Query(&tree, query, 1, false, Some(count), (&raw mut found).cast())
            };
        }
        found
    })
}

/// The rays end at a distance of one.
pub fn tree_rays<'a>(boxes: &'a [Aabb], rays: &'a [Ray]) -> Entry<'a> {
    struct Search<'a> {
        boxes: &'a [Aabb],
        ray: &'a Ray,
        least: f32,
    }
    unsafe extern "C" fn clip(
        _: *const b3RayCastInput,
        _: c_int,
        index: u64,
        search: *mut c_void,
    ) -> f32 {
        // SAFETY: the context is the search below.
        let search = unsafe { &mut *search.cast::<Search>() };
        let Some(hit) = search.ray.cast(&search.boxes[index as usize]) else { return -1.0 };
        search.least = search.least.min(hit.distance);
        search.least
    }
    let tree = tree(boxes);
    entry("Box3D", move || {
        let hits = |&ray: &&Ray| -> bool {
            let (origin, translation) = (vector(ray.origin), vector(ray.direction));
            let input = b3RayCastInput { origin, translation, maxFraction: 1.0 };
            let mut search = Search { boxes, ray, least: f32::INFINITY };
            // SAFETY: the tree is never destroyed, and the callback takes this context.
            unsafe {
                b3DynamicTree_RayCast(&tree, &input, 1, false, Some(clip), (&raw mut search).cast())
            };
            search.least.is_finite()
        };
        rays.iter().filter(hits).count()
    })
}
