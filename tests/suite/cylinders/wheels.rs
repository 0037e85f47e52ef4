//! A cylinder that turns about its own axis fills the same space, so a swing must not stop it.

use widehit::{Aabb, AnyShape, Cylinder, Layers, Obb, Swing, SwingHit, Vec3, VecWorld};

use crate::support::levels::{bake, tiled_floors};
use crate::support::rng::Rng;
use crate::support::rounds;

#[test]
fn a_wheel_rolls_and_spins_freely_until_it_is_pressed_down() {
    let (mut rng, tiles, mut world) = (Rng(3460), bake(&tiled_floors()[1]), VecWorld::new());
    let slab = Aabb::new([-8.0, -1.0, -8.0], [8.0, 0.0, 8.0]);
    world.insert(slab, Layers::ALL, 0).unwrap();
    let floors: [AnyShape; 2] = [
        Obb::from_quat(-Vec3::Y, [8.0, 1.0, 8.0], [0.0, 0.3, 0.0, 1.0]).into(),
        Cylinder::new(-Vec3::Y, Vec3::Y, 1.0, 8.0).into(),
    ];
    let hits = |wheel: &Cylinder, swing: &Swing| -> [Option<SwingHit>; 4] {
        let [block, cap] = floors.map(|floor| wheel.swing_against(swing, &floor, &Swing::REST));
        let on_tiles = tiles.bsp().swing(wheel, swing).map(|it| it.1);
        [block, cap, on_tiles, world.view().swing(wheel, swing).map(|it| it.1)]
    };
    for _ in 0..rounds(100) {
        let (half_width, radius) = (rng.pick(&[0.01, 0.15, 0.6]), rng.range(0.2, 0.6));
        let ahead = Vec3 { y: 0.0, ..rng.direction().round() }.normalized().unwrap();
        let (way, hover) = (rng.pick(&[0.0, 0.1, 3.0]), rng.pick(&[0.0, 1e-4, 1e-3, 1e-2]));
        let angle = if rng.one_in(2) { way / radius } else { rng.range(-30.0, 30.0) };
        let (axis, height) =
            if rng.one_in(3) { (Vec3::Y, half_width) } else { (Vec3::Y.cross(ahead), radius) };
        let center = Vec3 { y: height + hover, ..rng.vector(-2.0, 2.0) };
        let wheel = Cylinder::new(center, axis, half_width, radius);
        let swing = Swing::new(center, ahead * way, axis * angle);
        assert_eq!(hits(&wheel, &swing), [None; 4], "{wheel:?} {swing:?}");

        let press = Swing { translation: swing.translation - Vec3::Y * 0.1, ..swing };
        for hit in hits(&wheel, &press).map(Option::unwrap) {
            let is_timely = (hit.time - hover / 0.1).abs() < 0.01 && !hit.stopped_early;
            assert!(is_timely && hit.normal.y > 0.999, "{hit:?} {wheel:?} {press:?}");
        }
    }
}

#[test]
fn a_rolling_wheel_meets_a_kerb_where_its_circle_does() {
    let wheel = Cylinder::new([-2.0, 0.5, 0.0], Vec3::Z, 0.1, 0.5);
    let swing = Swing::new(wheel.center, Vec3::X * 2.0, Vec3::Z * -4.0);
    let kerb = Aabb::new([0.0, -1.0, -1.0], [1.0, 0.2, 1.0]);
    let hit = wheel.swing_against(&swing, &kerb, &Swing::REST).unwrap();
    // The edge is 0.3 below the hub, and so 0.4 ahead of it.
    assert!((hit.time - 0.8).abs() < 1e-4 && !hit.stopped_early, "{hit:?}");
    assert!(hit.normal.abs_diff_eq(&Vec3::new(-0.8, 0.6, 0.0), 1e-2), "{hit:?}");
}
