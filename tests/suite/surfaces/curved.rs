//! Cylinders and rounded hulls that have sunk into surfaces.

use super::*;
use crate::support::surfaces::{cylinder, rounded};

fn dropped(make: Maker) {
    let steps = recut(&mut Rng(292), &stairs(8, 3.0), 4);
    let far = turned(&stairs(8, 3.0), 1.0, 40.0);
    for triangles in [steps, far, kerb(), valley(1.0), ramps(), terrain(8), hall(), tangle()] {
        each_pose((&triangles, 1.0), (make, &hulls()), 30, |forms, sunk, rng| {
            check_level(forms, sunk, margin(rng, sunk));
        });
    }
}

fn sunk_in_planes(make: Maker) {
    let floors = tiled_floors();
    sink_into_planes(&floors[1], &[Vec3::Y], make);
    sink_into_planes(&floors[3], &[Vec3::Y], make);
    let slopes = [-1.0, 1.0].map(|x| Vec3::new(x, 1.0, 0.0).normalized().unwrap());
    sink_into_planes(&recut(&mut Rng(296), &valley(1.0), 6), &slopes, make);
    let room = inside_out(&block([0.0; 3], [6.0; 3]));
    sink_into_planes(&recut(&mut Rng(297), &room, 3), &[Vec3::X, Vec3::Y, Vec3::Z], make);
}

#[test]
fn cylinders_are_dropped_into_levels() {
    dropped(cylinder);
}

#[test]
fn cylinders_find_only_the_planes_of_floors_and_corners() {
    sunk_in_planes(cylinder);
}

#[test]
fn rounded_hulls_are_dropped_into_levels() {
    dropped(rounded);
}

#[test]
fn rounded_hulls_find_only_the_planes_of_floors_and_corners() {
    sunk_in_planes(rounded);
}
