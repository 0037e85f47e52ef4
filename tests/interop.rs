//! The optional features.

#![cfg(all(feature = "glam", feature = "mint", feature = "serde"))]

use widehit::{
    Aabb, Affine, Capsule, DepthRange, Dop14, Frustum, Layers, Obb, Plane, Ray, Sphere, Triangle,
    Vec3,
};

#[test]
fn glam_and_mint_types_go_straight_in() {
    let (turn, at) = (glam::Quat::from_xyzw(0.0, 0.6, 0.0, 0.8), glam::Vec3::new(1.0, 2.0, 3.0));
    let map = glam::Affine3A::from_scale_rotation_translation(glam::Vec3::splat(2.0), turn, at);
    let expected = Vec3::from(map.transform_point3(at));
    let through_mint = Affine::from(mint::ColumnMatrix3x4::from(Affine::from(map)));
    for map in [map.into(), glam::Mat4::from(map).into(), through_mint] {
        assert!(Vec3::from(at).transform(map).abs_diff_eq(&expected, 1e-5));
    }
    assert_eq!(glam::Affine3A::from(through_mint), map);

    let obb = Obb::from_quat(at, glam::Vec3A::ONE, turn);
    assert!(obb.axes[0].abs_diff_eq(&(turn * glam::Vec3::X).into(), 1e-6));
    assert_eq!(
        Obb::from_quat(
            mint::Point3::from(obb.center),
            [1.0; 3],
            mint::Quaternion::from(turn.to_array())
        ),
        obb
    );
    assert_eq!(widehit::Mesh::new(&[at], &[[0; 3]]).unwrap().get(0), Some([at; 3].into()));
    assert_eq!(Aabb::from_points(&[at, -at]), Ok(Aabb::new(-at, at)));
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
