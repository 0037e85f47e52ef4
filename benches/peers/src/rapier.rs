//! Whole steps of stock Rapier, with our manifolds and with parry's.

use std::time::Instant;

use widehit_rapier::scenes::{self, Manifolds, Scene};

use crate::levels::read;
use crate::race::{Report, Times};

/// Five seconds, in which the bodies fall, tumble and nearly come to rest.
const STEPS: usize = 300;
const RUNS: usize = 5;

/// The mean step. Runs are alike, so each step counts with its least time, which leaves out the host's noise.
fn steps(scene: &Scene) -> Times {
    let mut least: [[f64; STEPS]; 2] = [[f64::INFINITY; STEPS]; 2];
    for _ in 0..RUNS {
        let mut touching: Vec<usize> = Vec::new();
        for (manifolds, least) in [Manifolds::Widehit, Manifolds::Parry].into_iter().zip(&mut least)
        {
            let (mut world, _) = scene.start(manifolds);
            for least in least {
                let start = Instant::now();
                world.step();
                *least = least.min(start.elapsed().as_nanos() as f64);
            }
            touching.push(
                world.narrow_phase.contact_pairs().filter(|it| it.has_any_active_contact()).count(),
            );
        }
        // The two simulations part ways, but must end in like heaps.
        assert!(
            touching[0].abs_diff(touching[1]) <= touching[1] / 4,
            "pairs that touch: {touching:?}"
        );
    }
    let means = least.map(|steps| steps.iter().sum::<f64>() / STEPS as f64);
    Times(["widehit", "parry"].map(String::from).into_iter().zip(means).collect())
}

pub fn run(report: &Report) {
    use rapier3d::math::Vector;

    report.row("rapier/pyramid", || steps(&scenes::pyramid(40)));
    report.row("rapier/boxes", || steps(&scenes::pile(1000, scenes::brick)));
    report.row("rapier/hulls", || steps(&scenes::pile(1000, scenes::rock)));
    report.row_with_data("rapier/dungeon", || {
        steps(&scenes::on_level(&read("dungeon"), (Vector::Y, 1.0), 400, scenes::pill))
    });
    report.row_with_data("rapier/quake", || {
        steps(&scenes::on_level(&read("lqdm13_a3"), (Vector::Z, 40.0), 400, scenes::any_shape))
    });
}
