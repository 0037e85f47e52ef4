//! What generic code, and code with types of its own, can do.

use widehit::traits::{AsShape, Bounded, Contains, Intersects, Merge, Mover, Transform, Volume};
use widehit::{Aabb, Affine, Containment, Dop14, Obb, Sphere, Triangle, Vec3, VecBatch, VecTree};

#[test]
fn generic_code_makes_the_public_calls() {
    fn check<S>(unit: S)
    where
        S: Volume + Bounded + Transform + Merge + Mover + Contains<Vec3> + Intersects<Obb>,
    {
        let moved = unit.transform(Affine::from_translation(Vec3::X * 4.0));
        assert!(moved.aabb().center().abs_diff_eq(&(Vec3::X * 4.0), 1e-5) && !moved.is_empty());
        assert!(unit.intersects(&Obb::from(Vec3::X)) && !moved.intersects(&Vec3::X));
        assert!(unit.merge(&moved).contains(&(Vec3::X * 2.0)) && !unit.abs_diff_eq(&moved, 1.0));
        assert_eq!(moved.classify(&Vec3::ZERO), Containment::Disjoint);
        assert_eq!(unit.clearance(&(Vec3::Y * 3.0)), 2.0);
        assert_eq!(unit.closest_point(Vec3::Y * 3.0), Some(Vec3::Y));
        assert!((unit.surface_area() / unit.volume() - 3.0).abs() < 1e-6);
        let wall = Triangle::new([3.0, -9.0, -9.0], [3.0, 9.0, -9.0], [3.0, 0.0, 9.0]);
        assert_eq!(wall.sweep_against(Vec3::X * -4.0, &unit).map(|hit| hit.time), Some(0.5));
    }
    check(Sphere::new([0.0; 3], 1.0));
    check(Aabb::new([-1.0; 3], [1.0; 3]));
}

/// Each of these names is also that of something inside the library.
#[test]
fn a_users_names_clash_with_nothing_hidden() {
    trait Prop: Mover {
        type Row: Default;
        type Wide: Default;
        const FIELDS: usize = 7;

        fn inflated(&self) -> usize {
            1
        }

        fn moved(&self) -> usize {
            2
        }

        fn bounds(&self) -> usize {
            3
        }
    }

    impl Prop for Sphere {
        type Row = u8;
        type Wide = u8;
    }

    fn ask<P: Prop>(prop: P) -> ([usize; 4], P::Row, P::Wide) {
        let numbers = [P::FIELDS, prop.inflated(), prop.moved(), P::bounds(&prop)];
        (numbers, Default::default(), Default::default())
    }
    assert_eq!(ask(Sphere::EMPTY), ([7, 1, 2, 3], 0, 0));
}

#[test]
fn arrays_tuples_and_a_users_own_types_stand_for_shapes() {
    struct Blast(f32);

    impl AsShape for Blast {
        type Shape = Sphere;

        fn as_shape(&self) -> Sphere {
            Sphere::new(Vec3::ZERO, self.0)
        }
    }

    let room = Aabb::new([1.0; 3], [3.0; 3]);
    let (rooms, mut tree) = (VecBatch::from_iter([room]), VecTree::new());
    tree.rebuild(&rooms).unwrap();
    assert!(room.contains(&[2.0; 3]) && !room.intersects(&(0.0, 2.0, 2.0)));
    assert!(rooms.any(&Blast(2.0)) && !tree.query(&Blast(1.0)).any());
    assert_eq!((room.clearance(&[2.0, 2.0, 5.0]), room.merge(&[0.0; 3]).min), (2.0, Vec3::ZERO));
    assert!(Dop14::from([2.0; 3]).intersects(&[2.0; 3]));
}
