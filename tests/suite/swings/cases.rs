//! Small swings of the kinds that other libraries have got wrong.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use widehit::{Aabb, Capsule, Obb, Sphere, Swing, Vec3};

use crate::support::rng::Rng;
use crate::support::rounds;

const UPRIGHT: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
/// When a bat of radius 0.05 that makes a quarter turn meets a ball of radius 0.1, which is 1.5 out at 45 degrees.
const MEETING: f32 = 0.436_23;

fn toward(angle: f32) -> Vec3 {
    Vec3::new(angle.cos(), angle.sin(), 0.0)
}

fn quarter_turn(pivot: Vec3) -> Swing {
    Swing::new(pivot, Vec3::ZERO, Vec3::Z * FRAC_PI_2)
}

#[test]
fn turning_on_the_spot_is_a_motion() {
    let (bat, ball) =
        (Capsule::new(Vec3::ZERO, Vec3::X * 2.0, 0.05), Sphere::new(toward(PI / 4.0) * 1.5, 0.1));
    let swing = quarter_turn(Vec3::ZERO);
    assert!(!bat.intersects(&ball) && !bat.transform(swing.at(1.0)).intersects(&ball));
    let hit = bat.swing_against(&swing, &ball, &Swing::REST).unwrap();
    assert!(
        (hit.time - MEETING).abs() < 1e-5 && !hit.stopped_early && !hit.starts_inside(),
        "{hit:?}"
    );
    assert!(hit.normal.abs_diff_eq(&-toward((MEETING + 1.0) * FRAC_PI_2), 1e-3));
    assert!(hit.point.abs_diff_eq(&(ball.center + hit.normal * 0.1), 1e-4));
    // The ball sees the same, and so does one that turns toward the bat.
    assert!((ball.swing_against(&Swing::REST, &bat, &swing).unwrap().time - MEETING).abs() < 1e-5);
    let back = Swing { rotation: -swing.rotation, ..swing };
    assert!((bat.swing_against(&swing, &ball, &back).unwrap().time - MEETING / 2.0).abs() < 1e-5);
}

#[test]
fn a_plain_hit_far_from_the_origin() {
    let mut rng = Rng(336);
    for far in [Vec3::new(5000.0, 0.0, 5000.0)]
        .into_iter()
        .chain((0..rounds(200)).map(|_| rng.vector(-5e3, 5e3)))
    {
        let bat = Obb::from_quat(far + Vec3::X, [1.0, 0.05, 0.05], UPRIGHT);
        let hit = bat.swing_against(
            &quarter_turn(far),
            &Sphere::new(far + toward(PI / 4.0) * 1.5, 0.1),
            &Swing::REST,
        );
        assert!(hit.is_some_and(|hit| (hit.time - MEETING).abs() < 1e-3), "{hit:?} {far:?}");
    }
}

#[test]
fn two_that_move_together_never_meet() {
    let cube = |x: f32| Obb::from_quat([x, 0.0, 0.0], [0.5; 3], UPRIGHT);
    let flight = |x: f32, rotation: Vec3| Swing::new([x, 0.0, 0.0], [1000.0, 0.0, 0.0], rotation);
    for rotation in [Vec3::ZERO, Vec3::Y * 3.0, Vec3::new(300.0, 200.0, 100.0)] {
        assert_eq!(
            cube(0.0).swing_against(&flight(0.0, rotation), &cube(3.0), &flight(3.0, -rotation)),
            None
        );
        // These touch, and are carried round one pivot.
        let shared = flight(-2.0, rotation / 64.0);
        assert_eq!(cube(0.0).swing_against(&shared, &cube(1.0), &shared), None);
    }
}

#[test]
fn large_angles_give_no_false_touch() {
    let ball = |distance: f32| Sphere::new(toward(PI / 4.0) * distance, 0.1);
    let bat = Capsule::new(Vec3::ZERO, toward(162.0 * PI) * 2.0, 0.05);
    for (angle, drift) in [(FRAC_PI_2, 0.0), (162.0 * PI, 0.0), (162.0 * PI, 0.01), (1e9, 0.01)] {
        let swing = Swing::new(Vec3::ZERO, Vec3::Z * drift, Vec3::Z * angle);
        assert_eq!(bat.swing_against(&swing, &ball(2.2), &Swing::REST), None, "{angle}");
        let hit = bat.swing_against(&swing, &ball(1.5), &Swing::REST).unwrap();
        assert!(
            (hit.time * angle - MEETING * FRAC_PI_2).abs() < 1e-3 && !hit.stopped_early,
            "{hit:?}"
        );
    }
}

#[test]
fn a_search_that_runs_out_of_steps_says_so() {
    // A blade turns beside a post, which leans so that no one plane parts them for long.
    let blade = Obb::from_quat([1.0, 0.0, 0.0], [0.1; 3], UPRIGHT);
    let post = Capsule::new([0.0, -1.0, 0.0], [0.0, 1.0, 0.0], 0.85);
    let wobble = Swing::new(Vec3::ZERO, Vec3::ZERO, Vec3::new(0.0, 90.0, 1.0) * TAU);
    let tumble = Swing::new([0.01, 0.0, 0.0], Vec3::Y * 0.01, Vec3::Y * (-70.0 * TAU));
    let hit = blade.swing_against(&wobble, &post, &tumble).unwrap();
    assert!(hit.stopped_early && hit.time > 0.0 && !hit.starts_inside(), "{hit:?}");
    let (blade, post) = (blade.transform(wobble.at(hit.time)), post.transform(tumble.at(hit.time)));
    assert!(blade.separation(&post).unwrap().distance > 0.0);
}

#[test]
fn endless_empty_and_broken_input() {
    let (far, plank) = (f32::INFINITY, Obb::from_quat(Vec3::Y, [2.0, 0.01, 0.5], UPRIGHT));
    let (ground, tip) =
        (Aabb::new([-far; 3], [far, 0.0, far]), Swing::new(Vec3::Y, Vec3::ZERO, Vec3::Z));
    let time = plank.swing_against(&tip, &ground, &Swing::REST).unwrap().time;
    assert!((2.0 * time.sin() + 0.01 * time.cos() - 1.0).abs() < 1e-4);
    assert!((ground.swing_against(&tip, &plank, &Swing::REST).unwrap().time - time).abs() < 1e-4);

    assert_eq!(Obb::EMPTY.swing_against(&tip, &ground, &Swing::REST), None);
    assert_eq!(plank.swing_against(&tip, &Aabb::EMPTY, &Swing::REST), None);
    for odd in [f32::NAN, far] {
        for swing in [
            Swing { pivot: Vec3::X * odd, ..tip },
            Swing { translation: Vec3::splat(odd), ..tip },
            Swing { rotation: Vec3::splat(odd), ..tip },
        ] {
            assert_eq!(plank.swing_against(&swing, &ground, &Swing::REST), None);
            assert_eq!(ground.swing_against(&Swing::REST, &plank, &swing), None);
        }
    }
}

#[test]
fn a_swing_between_two_poses_ends_at_the_second() {
    let mut rng = Rng(337);
    for _ in 0..rounds(500) {
        let [from, to] = [(); 2].map(|()| (rng.vector(-9.0, 9.0), rng.quat()));
        let to = if rng.one_in(8) { (to.0, from.1.map(|part| -2.0 * part)) } else { to };
        let (swing, [start, end]) = (
            Swing::between(from, to),
            [from, to].map(|(at, turn)| Obb::from_quat(at, [1.0; 3], turn)),
        );
        assert!(swing.rotation.length() <= PI + 1e-6 && swing.at(0.0) == widehit::Affine::IDENTITY);
        for (start, end) in start.corners().iter().zip(end.corners()) {
            assert!(start.transform(swing.at(1.0)).abs_diff_eq(&end, 1e-4), "{from:?} {to:?}");
        }
    }
    assert!(!Swing::between((Vec3::X, [0.0; 4]), (Vec3::X, UPRIGHT)).rotation.is_finite());
}
