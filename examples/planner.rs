//! Checks the poses of a robot arm, modelled as spheres, against a shelf of oriented boxes.

use widehit::{Affine, ArrayBatch, Error, Obb, Sphere};

fn turn_about_z(angle: f32) -> [f32; 4] {
    [0.0, 0.0, (angle / 2.0).sin(), (angle / 2.0).cos()]
}

fn main() -> Result<(), Error> {
    let mut shelf = ArrayBatch::<Obb, 8>::new();
    shelf.push(Obb::from_quat([0.7, 0.7, 0.0], [0.3, 0.05, 0.5], turn_about_z(-0.8)))?;
    shelf.push(Obb::from_quat([-0.2, 1.3, 0.0], [0.4, 0.05, 0.5], turn_about_z(0.1)))?;

    let mut arm = ArrayBatch::<Sphere, 10>::new();
    arm.extend((1..=10_u8).map(|link| Sphere::new([f32::from(link) * 0.1, 0.0, 0.0], 0.06)))?;

    let mut posed = ArrayBatch::<Sphere, 10>::new();
    for degrees in (0..=120_u8).step_by(15) {
        let turn: [f32; 4] = turn_about_z(f32::from(degrees).to_radians());
        arm.transform_into(
            Affine::from_scale_rotation_translation([1.0; 3], turn, [0.0; 3]),
            &mut posed,
        )?;
        if posed.any_pair(&shelf) {
            let links: Vec<usize> = posed.overlaps_any(&shelf, &mut [0])?.ones().collect();
            println!("{degrees:3} degrees: links {links:?} collide");
        } else {
            let gaps = posed.iter().filter_map(|link| shelf.least_clearance(&link));
            if let Some((board, gap)) = gaps.min_by(|a, b| a.1.total_cmp(&b.1)) {
                println!("{degrees:3} degrees: {gap:.3} m clear of board {board}");
            }
        }
    }
    Ok(())
}
