//! Draws the manual's picture of a walker's paths: `cargo run --example paths > docs/walking.svg`.

use widehit::traits::Mover;
use widehit::{Aabb, Bsp, BspBuilder, Capsule, Error, Mesh, Triangle, Vec3, Walk};

/// A kerb with a sloping face, a thin sill, stairs, a ramp, a ditch, a ledge, and a bank that is too high.
#[rustfmt::skip]
const PROFILE: [[f32; 2]; 24] = [
    [-0.5, 0.0], [0.8, 0.0], [0.94, 0.25], [1.8, 0.25], [1.8, 0.4], [1.81, 0.4], [1.81, 0.25], [2.6, 0.25],
    [2.6, 0.55], [2.9, 0.55], [2.9, 0.85], [3.2, 0.85], [3.2, 1.15], [3.9, 1.15], [4.9, 0.8], [5.4, 0.8],
    [5.75, 0.42], [6.1, 0.8], [6.8, 0.8], [6.8, 0.0], [9.3, 0.0], [9.6, 0.52], [9.9, 0.52], [9.9, 0.0],
];
/// Pixels in a metre, and the height of one row of the picture.
const SCALE: f32 = 88.0;
const ROW: f32 = 150.0;

/// The feet in each frame, and whether they are on the ground.
fn run<M: Mover>(
    level: &Bsp,
    body: fn(Vec3) -> M,
    walk: &Walk,
    rate: f32,
    speed: f32,
) -> Vec<(Vec3, bool)> {
    let (mut feet, mut velocity): (Vec3, Vec3) = (Vec3::ZERO, Vec3::ZERO);
    let frame = |_| -> (Vec3, bool) {
        velocity = Vec3::new(speed, velocity.y - 9.8 / rate, 0.0);
        let moved = level.walk(&body(feet), velocity / rate, walk);
        (feet, velocity) = (feet + moved.offset, moved.clip(velocity));
        (feet, moved.ground.is_some())
    };
    (0..(11.0 / speed * rate) as usize).map(frame).collect()
}

fn points(path: impl Iterator<Item = [f32; 2]>) -> String {
    let pixels =
        |[x, y]: [f32; 2]| format!("{:.1},{:.1}", (x + 0.5) * SCALE, ROW - 15.0 - y * SCALE);
    path.map(pixels).collect::<Vec<String>>().join(" ")
}

fn draw<M: Mover>(level: &Bsp, row: u8, title: &str, body: fn(Vec3) -> M, walk: Walk) {
    println!(
        r#"<g transform="translate(0 {})"><text x="8" y="24">{title}</text>"#,
        f32::from(row) * ROW
    );
    let ground = PROFILE.into_iter().chain([[9.9, -0.1], [-0.5, -0.1]]);
    println!(r##"<polygon points="{}" fill="#d8d8d8"/>"##, points(ground));
    let slow = run(level, body, &walk, 240.0, 1.5)
        .into_iter()
        .step_by(2)
        .map(|(feet, _)| [feet.x, feet.y]);
    println!(
        r##"<polyline points="{}" fill="none" stroke="#1f6fb4" stroke-width="1.5"/>"##,
        points(slow)
    );
    for (feet, is_grounded) in run(level, body, &walk, 30.0, 4.0) {
        let (center, fill) =
            (points([[feet.x, feet.y]].into_iter()), if is_grounded { "#d95f02" } else { "white" });
        println!(
            r##"<circle transform="translate({center})" r="2.5" fill="{fill}" stroke="#d95f02"/>"##
        );
    }
    println!("</g>");
}

fn main() -> Result<(), Error> {
    let quad = |ends: &[[f32; 2]]| -> [Triangle; 2] {
        let [[a, b], [c, d]] = [ends[0], ends[1]].map(|[x, y]| [[x, y, -2.0], [x, y, 2.0]]);
        [Triangle::new(a, b, c), Triangle::new(c, b, d)]
    };
    let triangles: Vec<Triangle> = PROFILE.windows(2).flat_map(quad).collect();
    let baked = BspBuilder::new(Mesh::from_triangles(&triangles)).build()?;
    let (level, walk) = (baked.bsp(), Walk::Y_UP.with_step_height(0.4));
    let capsule =
        |feet: Vec3| -> Capsule { Capsule::new(feet + Vec3::Y * 0.3, feet + Vec3::Y * 1.5, 0.3) };
    let block =
        |feet: Vec3| -> Aabb { Aabb::from_center_size(feet + Vec3::Y * 0.9, [0.6, 1.8, 0.6]) };

    println!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 915 450" font-family="sans-serif" font-size="14">"#
    );
    println!(r#"<rect width="915" height="450" fill="white"/>"#);
    draw(&level, 0, "Capsule", capsule, walk);
    draw(&level, 1, "Capsule with a flat foot", capsule, walk.with_flat_foot(true));
    draw(&level, 2, "Box", block, walk);
    println!("</svg>");
    Ok(())
}
