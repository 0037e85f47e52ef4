//! The optional features.

use widehit::{
    Aabb, Affine, Capsule, Containment, Cylinder, DepthRange, Dop14, Frustum, Layers, Mesh, Obb,
    Plane, Ray, Sphere, Triangle, Vec3, VecBatch, VecTree,
};

/// Passes a point at (1, 2, 3) to every kind of call that takes one.
macro_rules! check_point {
    ($point:expr) => {{
        let (point, ours) = ($point, Vec3::new(1.0, 2.0, 3.0));
        let (ball, room) = (Sphere::new(point, 1.0), Aabb::new([0.0; 3], [4.0; 3]));
        assert_eq!(Aabb::from_points(&[point]), Ok(Aabb::new(ours, ours)));
        assert!(ball.intersects(&point) && room.contains(&point));
        assert!(
            Frustum::from_planes([]).intersects(&point) && Dop14::from(point).intersects(&point)
        );
        assert_eq!((ball.clearance(&point), ball.closest_point(point)), (-1.0, Some(ours)));
        assert_eq!((ball.merge(&point), Aabb::EMPTY.merge(&point)), (ball, ours.aabb()));

        let (rooms, mut tree) = (VecBatch::from_iter([room]), VecTree::new());
        tree.rebuild(&rooms).unwrap();
        assert_eq!((rooms.first(&point), tree.query(&point).count()), (Some(0), 1));
        assert_eq!(rooms.least_clearance(&point), Some((0, -1.0)));
        let classes = &mut [Containment::Disjoint];
        assert_eq!(rooms.classify(&point, classes).unwrap(), [Containment::Contains]);
    }};
}

macro_rules! check_glam {
    ($glam:ident) => {{
        use $glam::{Affine3, Affine3A, Mat4, Quat, Vec3A, vec3};

        let (turn, at) = (Quat::from_xyzw(0.0, 0.6, 0.0, 0.8), vec3(1.0, 2.0, 3.0));
        check_point!(at);
        check_point!(Vec3A::from(at));
        let map = Affine3A::from_scale_rotation_translation(vec3(2.0, 2.0, 2.0), turn, at);
        let (ours, expected) = (Affine::from(map), Vec3::from(map.transform_point3(at)));
        assert!(Vec3::from(at).transform(map).abs_diff_eq(&expected, 1e-5));
        assert_eq!([Affine::from(Mat4::from(map)), Affine3::from(map).into()], [ours; 2]);
        assert_eq!(
            (map, Affine3::from(map), Mat4::from(map)),
            (ours.into(), ours.into(), ours.into())
        );
        assert!(Vec3::from(at).transform(turn).abs_diff_eq(&(turn * at).into(), 1e-5));

        let obb = Obb::from_quat(at, Vec3A::ONE, turn);
        assert!(obb.axes[0].abs_diff_eq(&(turn * vec3(1.0, 0.0, 0.0)).into(), 1e-6));
        assert_eq!(Mesh::new(&[at], &[[0; 3]]).unwrap().get(0), Some([at; 3].into()));
        let padded = [Vec3A::ZERO, at.into()];
        assert_eq!(Mesh::new(&padded, &[[1; 3]]).unwrap().get(0), Some([at; 3].into()));
    }};
}

#[test]
fn both_releases_of_glam_go_straight_in() {
    check_glam!(glam);
    check_glam!(glam_033);
}

#[test]
fn mint_types_go_straight_in() {
    check_point!(mint::Point3::from([1.0, 2.0, 3.0]));
    check_point!(mint::Vector3::from([1.0, 2.0, 3.0]));
    let turn = [0.0, 0.6, 0.0, 0.8];
    let map = Affine::from_scale_rotation_translation([2.0; 3], turn, Vec3::X);
    assert_eq!(Affine::from(mint::ColumnMatrix3x4::from(map)), map);
    assert_eq!(
        Obb::from_quat(Vec3::X, [1.0; 3], mint::Quaternion::from(turn)),
        Obb::from_quat(Vec3::X, [1.0; 3], turn)
    );
}

/// `.ci/run` also runs these tests with the real `serde_json/arbitrary_precision`.
#[test]
fn numbers_of_arbitrary_precision_are_numbers() {
    let read = |number: &str| serde_json::from_str::<Vec3>(&format!("[1, {number}, 3]")).ok();
    let expected = Some(Vec3::new(1.0, 0.1, 3.0));
    assert_eq!(read(r#"{"$serde_json::private::Number": "1e-1"}"#), expected);
    assert_eq!(read("0.1000000000000000000000000000000000000001"), expected);
    assert_eq!([read(r#"{"y": "0.1"}"#), read(r#""0.1""#), read("{}")], [None; 3]);
    let tree = serde_json::json!([1, 0.1, 3]);
    assert_eq!(serde_json::from_value(tree).ok(), expected);
}

/// These texts are what the first release wrote. They must always open.
#[test]
fn serialised_shapes_keep_their_form() {
    macro_rules! check {
        ($($shape:expr => $text:literal;)*) => {$(
            assert_eq!(serde_json::to_string(&$shape).unwrap(), $text);
            same(&$shape, serde_json::from_str($text).unwrap());
            same(&$shape, postcard::from_bytes(postcard::to_slice(&$shape, &mut [0; 128]).unwrap()).unwrap());
        )*};
    }
    fn same<T: PartialEq + std::fmt::Debug>(a: &T, b: T) {
        assert_eq!(*a, b);
    }
    let identity =
        [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0], [0.0, 0.0, 0.0, 1.0]];
    check! {
        Sphere::new([0.1, 2.0, 3.0], 4.0) => r#"{"center":[0.1,2.0,3.0],"radius":4.0}"#;
        Aabb::EMPTY => r#"{"min":["inf","inf","inf"],"max":["-inf","-inf","-inf"]}"#;
        Obb::from(Vec3::X) => r#"{"center":[1.0,0.0,0.0],"half_extents":[0.0,0.0,0.0],"axes":[[1.0,0.0,0.0],[0.0,1.0,0.0],[0.0,0.0,1.0]]}"#;
        Capsule::new(Vec3::X, Vec3::Y, 0.5) => r#"{"a":[1.0,0.0,0.0],"b":[0.0,1.0,0.0],"radius":0.5}"#;
        Cylinder::new(Vec3::X, Vec3::Y, 2.0, 0.5) =>
            r#"{"center":[1.0,0.0,0.0],"half_height":2.0,"radius":0.5,"axis":[0.0,1.0,0.0]}"#;
        Triangle::new(Vec3::X, Vec3::Y, Vec3::Z) => r#"{"a":[1.0,0.0,0.0],"b":[0.0,1.0,0.0],"c":[0.0,0.0,1.0]}"#;
        Plane::new(Vec3::Y, 2.0) => r#"{"normal":[0.0,1.0,0.0],"offset":2.0}"#;
        Ray::new(Vec3::X, Vec3::Y) => r#"{"origin":[1.0,0.0,0.0],"direction":[0.0,1.0,0.0],"max_distance":"inf"}"#;
        Dop14::from_limits([1.0; 14]) => "[1.0,1.0,1.0,1.0,1.0,1.0,1.0,1.0,1.0,1.0,1.0,1.0,1.0,1.0]";
        Affine::IDENTITY => r#"{"axes":[[1.0,0.0,0.0],[0.0,1.0,0.0],[0.0,0.0,1.0]],"translation":[0.0,0.0,0.0]}"#;
        Layers::new(1, 2) => r#"{"membership":1,"filter":2}"#;
    }
    let frustum = Frustum::from_row_major(identity, DepthRange::ZeroToOne);
    let text = serde_json::to_string(&frustum).unwrap();
    assert!(text.starts_with(r#"{"planes":[{"normal":[1.0,0.0,0.0],"offset":-1.0},"#));
    same(&frustum, serde_json::from_str(&text).unwrap());
    assert!(
        serde_json::from_str::<Sphere>(r#"{"center":[1,-2,"nan"],"radius":1}"#).unwrap().is_empty()
    );
    assert!(
        serde_json::from_str::<Vec3>("[1,2]")
            .unwrap_err()
            .to_string()
            .contains("expected 3 numbers")
    );
}

#[test]
fn handles_and_footholds_can_be_saved() {
    let collider = widehit::Handle { index: 3, generation: 7 };
    assert_eq!(serde_json::to_string(&collider).unwrap(), r#"{"index":3,"generation":7}"#);
    let (mut world, ball) = (widehit::VecWorld::new(), Sphere::new(Vec3::Y, 1.0));
    world.insert(Aabb::new([f32::NEG_INFINITY; 3], [9.0, 0.0, 9.0]), Layers::ALL, 0).unwrap();
    let foothold = world.view().walk(&ball, -Vec3::Y, &widehit::Walk::Y_UP, None).foothold.unwrap();
    let text = serde_json::to_string(&foothold).unwrap();
    assert_eq!(serde_json::from_str::<widehit::Foothold>(&text).unwrap(), foothold);
}
