//! Box3D's entries in the races on a height field.

use std::ffi::{c_int, c_void};
use std::hint::black_box;
use std::mem::zeroed;

use boxddd_sys::ffi::*;
use parry3d::math::{Matrix, Pose, Vector};
use widehit::{Aabb, Obb, Ray, Vec3};

use super::box3d::{bounds, vector};
use crate::race::{Entry, entry};
use crate::support::terrain::Terrain;
use crate::terrain::{CRATE, MARGIN};

/// It keeps its own copy, in 16 bits a sample.
fn field(terrain: &Terrain) -> *const b3HeightFieldData {
    let (mut heights, mut materials): (Vec<f32>, Vec<u8>) =
        (terrain.samples.clone(), vec![0; terrain.holes.len()]);
    let definition = b3HeightFieldDef {
        globalMinimumHeight: heights.iter().copied().fold(f32::MAX, f32::min),
        globalMaximumHeight: heights.iter().copied().fold(f32::MIN, f32::max),
        heights: heights.as_mut_ptr(),
        materialIndices: materials.as_mut_ptr(),
        scale: vector(terrain.scale),
        countX: terrain.sides[0] as c_int,
        countZ: terrain.sides[1] as c_int,
        clockwiseWinding: false,
    };
    // SAFETY: the definition points at arrays of the lengths that it gives, and Box3D copies them.
    unsafe { b3CreateHeightField(&definition) }
}

/// The rays end at a distance of one.
pub fn rays(terrain: &Terrain, rays: &[Ray]) -> Entry<'static> {
    let convert = |ray: &Ray| b3RayCastInput {
        origin: vector(ray.origin),
        translation: vector(ray.direction),
        maxFraction: 1.0,
    };
    let (field, rays): (_, Vec<b3RayCastInput>) =
        (field(terrain), rays.iter().map(convert).collect());
    // SAFETY: the field is never destroyed.
    entry("Box3D", move || {
        rays.iter()
            .filter(|&ray| black_box(unsafe { b3RayCastHeightField(field, ray) }).hit)
            .count()
    })
}

/// Sweeps the capsule with this `core`, placed at each path's origin, along its direction.
pub fn sweeps<'a>(terrain: &Terrain, core: &[Vec3; 2], radius: f32, paths: &'a [Ray]) -> Entry<'a> {
    let (field, core) = (field(terrain), *core);
    let hits = move |path: &&Ray| -> bool {
        let points: [b3Vec3; 2] = core.map(|end| vector(path.origin + end));
        let proxy = b3ShapeProxy { points: points.as_ptr(), count: 2, radius };
        let input = b3ShapeCastInput {
            proxy,
            translation: vector(path.direction),
            maxFraction: 1.0,
            canEncroach: false,
        };
        // SAFETY: the field is never destroyed, and the proxy has two points.
        black_box(unsafe { b3ShapeCastHeightField(field, &input) }).hit
    };
    entry("Box3D", move || paths.iter().filter(hits).count())
}

/// The manifold of each triangle, in the box's frame, as its world finds them. That goes on to remove ghosts and to
/// merge them, which this leaves out.
pub fn contacts<'a>(terrain: &Terrain, boxes: &'a [Obb], poses: &'a [Pose]) -> Entry<'a> {
    struct Search {
        hull: *const b3HullData,
        center: Vector,
        turn_back: Matrix,
        points: c_int,
        /// The separating axis that was last found for each triangle, in the order of the visits.
        axes: *mut Vec<b3SATCache>,
        next: usize,
    }
    unsafe extern "C" fn collide(
        a: b3Vec3,
        b: b3Vec3,
        c: b3Vec3,
        _: c_int,
        search: *mut c_void,
    ) -> bool {
        const ROOM: usize = 8;
        // SAFETY: the context is the search below, zeros are empty, and the manifold has room for that many points.
        unsafe {
            let search = &mut *search.cast::<Search>();
            let [a, b, c] = [a, b, c].map(|b3Vec3 { x, y, z }| {
                vector(
                    (search.turn_back * (Vector::new(x, y, z) - search.center)).to_array().into(),
                )
            });
            let (mut points, axes): ([b3LocalManifoldPoint; ROOM], _) =
                (zeroed(), &mut *search.axes);
            if search.next == axes.len() {
                axes.push(zeroed());
            }
            let mut manifold = b3LocalManifold { points: points.as_mut_ptr(), ..zeroed() };
            b3CollideTriangleAndHull(
                &mut manifold,
                ROOM as c_int,
                a,
                b,
                c,
                0,
                search.hull,
                &mut axes[search.next],
                true,
            );
            (search.points, search.next) = (search.points + manifold.pointCount, search.next + 1);
        }
        true
    }
    // SAFETY: it takes and gives plain values.
    let cuboid: b3BoxHull = unsafe { b3MakeBoxHull(CRATE.x, CRATE.y, CRATE.z) };
    // A box starts with its hull's header, and the arrays follow that.
    let (field, hull): (_, *const b3HullData) =
        (field(terrain), Box::into_raw(Box::new(cuboid)).cast());
    let mut kept: Vec<Vec<b3SATCache>> = vec![Vec::new(); boxes.len()];
    let touches = move |((obb, pose), axes): ((&Obb, &Pose), &mut Vec<b3SATCache>)| -> usize {
        let (Aabb { min, max }, margin) = (obb.aabb(), Vec3::splat(MARGIN));
        let turn_back = Matrix::from_quat(pose.rotation.inverse());
        let mut search =
            Search { hull, center: pose.translation, turn_back, points: 0, axes, next: 0 };
        let near: b3AABB = bounds(&Aabb::new(min - margin, max + margin));
        // SAFETY: the field is never destroyed, and the callback takes this context.
        unsafe { b3QueryHeightField(field, near, Some(collide), (&raw mut search).cast()) };
        (search.points > 0).into()
    };
    entry("Box3D", move || boxes.iter().zip(poses).zip(&mut kept).map(touches).sum())
}
