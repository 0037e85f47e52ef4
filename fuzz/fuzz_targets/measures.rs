//! What a batch measures against the one-pair calls, bit for bit; and the constructors of shapes.

#![no_main]

use std::fmt::Debug;

use widehit::traits::Shape;
use widehit::{
    Aabb, Affine, Backend, Containment, DepthRange, Dop14, Dop18, Frustum, Obb, Plane, Sphere,
    Triangle, Vec3, VecBatch,
};
use widehit_fuzz::support::oracle::Exact;
use widehit_fuzz::support::vector::v;
use widehit_fuzz::{Input, in_range};

const MOST: usize = 11;

/// As text, all NaNs are equal and the two zeros are not.
#[track_caller]
fn same<T: Debug>(batch: impl IntoIterator<Item = T>, each: impl IntoIterator<Item = T>) {
    let [batch, each] = [Vec::from_iter(batch), Vec::from_iter(each)];
    assert_eq!(format!("{batch:?}"), format!("{each:?}"));
}

/// What a call writes into a batch.
fn written<S: Shape>(call: impl FnOnce(&mut VecBatch<S>) -> Result<(), widehit::Error>) -> Vec<S> {
    let mut out = VecBatch::new();
    call(&mut out).unwrap();
    out.iter().collect()
}

fn row(input: &mut Input) -> [f32; 4] {
    [(); 4].map(|()| input.float())
}

macro_rules! volumes {
    ($shape:ty, $input:ident) => {{
        let (choice, ball): (u8, Sphere) = ($input.byte(), $input.shape());
        let rows: [[f32; 4]; 4] = [(); 4].map(|()| row($input));
        let shapes: Vec<$shape> = $input.shapes(MOST);
        let (owned, each) = (VecBatch::from(&shapes[..]), shapes.iter());
        let (classes, point) = (&mut [Containment::Disjoint; MOST], ball.center);
        for batch in Backend::available().map(|backend| owned.with_backend(backend)) {
            let each = each.clone();
            match choice % 7 {
                0 => {
                    same(
                        batch.classify(&ball, classes).unwrap().to_vec(),
                        each.clone().map(|s| s.classify(&ball)),
                    );
                    same(
                        batch.classify_in(&ball, classes).unwrap().to_vec(),
                        each.map(|s| ball.classify(s)),
                    );
                }
                1 => {
                    let gaps: Vec<f32> = each.map(|shape| shape.clearance(&ball)).collect();
                    same(batch.clearances(&ball, &mut [0.0; MOST]).unwrap().to_vec(), gaps.clone());
                    let finite = gaps.into_iter().enumerate().filter(|gap| gap.1 < f32::INFINITY);
                    let least = finite.reduce(|a, b| if b.1 < a.1 { b } else { a });
                    assert_eq!(batch.least_clearance(&ball), least);
                }
                2 => {
                    let points = written(|out| batch.closest_points_into(point, out));
                    let valid = |at: Vec3| at.to_array().iter().all(|x| !x.is_nan()).then_some(at);
                    same(points.into_iter().map(valid), each.map(|s| s.closest_point(point)));
                }
                3 => {
                    let map = Affine::from_rows([rows[0], rows[1], rows[2]]);
                    same(
                        written(|out| batch.transform_into(map, out)),
                        each.map(|s| s.transform(map)),
                    );
                }
                4 => {
                    let others: VecBatch<$shape> = each.clone().rev().copied().collect();
                    let merged = each.zip(&others).map(|(shape, other)| shape.merge(&other));
                    same(written(|out| batch.merge_into(&others, out)), merged);
                }
                5 => {
                    let bounds = written(|out| batch.aabbs_into(0.0, out));
                    assert!(
                        bounds
                            .into_iter()
                            .zip(each)
                            .all(|(aabb, s)| aabb.abs_diff_eq(&s.aabb(), 0.0))
                    );
                }
                _ => {
                    let frustum = Frustum::from_column_major(rows, DepthRange::ZeroToOne);
                    same(
                        batch.cull(&frustum, &mut [0]).unwrap(),
                        (0..shapes.len()).filter(|&i| frustum.keeps(&shapes[i])),
                    );
                    same(
                        batch.cull_classes(&frustum, classes).unwrap().to_vec(),
                        each.map(|s| frustum.cull_class(s)),
                    );
                }
            }
        }
        for shape in shapes.iter().filter(|shape| in_range(*shape) || shape.is_empty()) {
            assert!(shape.volume() >= 0.0 && shape.surface_area() >= 0.0, "{shape:?}");
            assert!(!shape.is_empty() || shape.surface_area() == 0.0, "{shape:?}");
        }
    }};
}

/// Whatever they are given, they make a sound shape or an empty one.
fn constructors(input: &mut Input) {
    let [a, b, c] = [(); 3].map(|()| input.vector());
    let (rotation, half) = (row(input), Vec3::splat(1.0));
    for obb in
        [Obb::from_axes(Vec3::ZERO, half, [a, b, c]), Obb::from_quat(Vec3::ZERO, half, rotation)]
    {
        for (i, j) in (0..3).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            let error: f64 = v(obb.axes[i]).dot(v(obb.axes[j])) - f64::from(i == j);
            assert!(error.abs() <= Obb::AXIS_TOLERANCE.into(), "{obb:?}");
        }
    }
    let triangle = Triangle::new(a, b, c);
    let planes =
        [Plane::new(a, rotation[0]), triangle.plane()].into_iter().filter(|p| !p.is_empty());
    for unit in planes.map(|plane| plane.normal).chain(triangle.normal()).chain(a.normalized()) {
        assert!((v(unit).length() - 1.0).abs() < 1e-6, "{triangle:?} {unit:?}");
    }
    let (map, sides) = (Affine { axes: [a, b, c], translation: half }, [a, b, c, -a, -b, -c]);
    let frustum = Frustum::from_planes(sides.map(|normal| Plane::new(normal, -rotation[0])));
    for corners in [frustum, frustum.transform(map)].iter().filter_map(Frustum::corners) {
        assert!(corners.iter().flat_map(|at| at.to_array()).all(f32::is_finite), "{frustum:?}");
    }
    if let Some(inverse) = map.inverse() {
        assert!(inverse.axes.iter().flat_map(|at| at.to_array()).all(f32::is_finite), "{map:?}");
    }
    if !in_range(&triangle) {
        return;
    }
    let aabb = Aabb::from_center_size(a, b);
    assert_eq!(aabb.is_empty(), b.to_array().iter().any(|&size| size < 0.0));
    assert!(aabb.is_empty() || aabb.body().signed_distance(v(a)) <= 0.0);
    assert!(triangle.area() <= Aabb::from(triangle).surface_area());
    assert_eq!(a.transform(Affine::from_translation(b)), a + b);

    let (coarse, fine) = (Dop14::from_triangles(&[triangle]).unwrap(), Dop18::from(triangle));
    assert!(triangle.corners().iter().all(|at| coarse.contains(at) && fine.contains(at)));
    assert_eq!(
        Dop14::from_limits([coarse.min(), coarse.max()].concat().try_into().unwrap()),
        coarse
    );
    assert!(fine.aabb().contains(&triangle));
    assert!((0.0..=fine.aabb().volume() * 1.001).contains(&fine.volume()), "{triangle:?}");
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = &mut Input(bytes);
    match input.byte() % 4 {
        0 => volumes!(Sphere, input),
        1 => volumes!(Aabb, input),
        2 => volumes!(Obb, input),
        _ => constructors(input),
    }
});
