//! Moves a robot arm with capsule links out of a tight spot, by following the gradient of its distance. Then it
//! finds an order in which the joints can turn to a goal, by checking each whole motion.
//!
//! Its obstacles are of the three sorts that a planner meets: boxes, a mesh and a point cloud.

use std::error::Error;

use widehit::{
    ArrayBatch, Baked, BspBuilder, Capsule, Mesh, Obb, Separation, Shapes, Sphere, Swing, Vec3,
    VecBatch, VecTree,
};

const JOINTS: usize = 4;
const AXES: [Vec3; JOINTS] = [Vec3::Z, Vec3::Y, Vec3::Y, Vec3::Y];
const LENGTHS: [f32; JOINTS] = [0.3, 0.4, 0.35, 0.15];
const RADIUS: f32 = 0.04;
/// The distance that the arm should keep. Nothing farther away is looked at.
const SAFE: f32 = 0.05;

/// The arm stands upright, and its base has turned.
const GOAL: Angles = [-1.25, 0.0, 0.0, 0.0];

type Angles = [f32; JOINTS];

/// A link starts at its joint, which turns it and all later links about `axis`.
#[derive(Clone, Copy)]
struct Link {
    shape: Capsule,
    axis: Vec3,
}

/// Rodrigues' rotation.
fn turned(vector: Vec3, axis: Vec3, angle: f32) -> Vec3 {
    let along: Vec3 = axis * axis.dot(vector);
    along + (vector - along) * angle.cos() + axis.cross(vector) * angle.sin()
}

fn links(angles: Angles) -> [Link; JOINTS] {
    let mut end = Vec3::ZERO;
    std::array::from_fn(|link| {
        let posed = |vector: Vec3| {
            (0..=link).rfold(vector, |vector, joint| turned(vector, AXES[joint], angles[joint]))
        };
        let start: Vec3 = end;
        end += posed(Vec3::Z * LENGTHS[link]);
        Link { shape: Capsule::new(start, end, RADIUS), axis: posed(AXES[link]) }
    })
}

struct Obstacles {
    shelf: ArrayBatch<Obb, 2>,
    hood: Baked,
    /// Each point of a scan, as a ball as wide as the scanner's noise.
    cloud: VecBatch<Sphere>,
    cloud_tree: VecTree,
}

impl Obstacles {
    fn new() -> Result<Self, Box<dyn Error>> {
        let mut shelf = ArrayBatch::new();
        shelf.push(Obb::from_quat([0.75, 0.0, 0.58], [0.2, 0.4, 0.02], [0.0, 0.05, 0.0, 1.0]))?;
        shelf.push(Obb::from_quat([0.97, 0.0, 0.8], [0.02, 0.4, 0.3], [0.0, 0.05, 0.0, 1.0]))?;

        let corners: [[f32; 3]; 4] =
            [[0.2, -0.5, 0.8], [0.2, 0.5, 0.8], [0.9, -0.5, 1.1], [0.9, 0.5, 1.1]];
        let hood: Baked = BspBuilder::new(Mesh::new(&corners, &[[0, 1, 2], [2, 1, 3]])?).build()?;

        // A pipe stands beside the arm.
        let on_pipe = |index: u16| {
            let (around, height) =
                (turned(Vec3::X * 0.08, Vec3::Z, f32::from(index) * 2.4), f32::from(index) / 2e4);
            Sphere::new(Vec3::new(0.4, 0.11, height) + around, 0.002)
        };
        let (cloud, mut cloud_tree): (VecBatch<Sphere>, VecTree) =
            ((0..20_000).map(on_pipe).collect(), VecTree::new());
        cloud_tree.rebuild(&cloud)?;
        Ok(Self { shelf, hood, cloud, cloud_tree })
    }

    /// The separation of `link` from each board, from the hood and from the pipe, where it is too near.
    fn near(&self, link: &Capsule) -> Result<Vec<Separation>, widehit::Error> {
        let mut near: Vec<Option<Separation>> =
            self.shelf.separations(link, &mut [None; 2])?.to_vec();
        let point = self.cloud_tree.query(link).nearest_shape(&Shapes::from(&self.cloud), SAFE)?;
        near.push(point.map(|(_, gap)| gap));
        // A level goes first in its results.
        near.push(self.hood.bsp().nearest(link, SAFE).map(|(_, gap)| gap));
        Ok(near.into_iter().flatten().filter(|gap| gap.distance < SAFE).collect())
    }

    /// What stops `link` as it makes a `swing`, and when.
    fn first_hit(&self, link: &Capsule, swing: &Swing) -> Option<(&'static str, f32)> {
        let mut hits: Vec<(&str, f32)> = Vec::new();
        hits.extend(self.hood.bsp().swing(link, swing).map(|(_, hit)| ("hood", hit.time)));
        for board in self.shelf.iter() {
            hits.extend(
                link.swing_against(swing, &board, &Swing::REST).map(|hit| ("shelf", hit.time)),
            );
        }
        let reach: f32 = (link.a - swing.pivot).length().max((link.b - swing.pivot).length());
        self.cloud_tree.query(&Sphere::new(swing.pivot, reach + RADIUS)).for_each(|index| {
            let hit = self
                .cloud
                .get(index)
                .and_then(|point| link.swing_against(swing, &point, &Swing::REST));
            hits.extend(hit.map(|hit| ("pipe", hit.time)));
        });
        hits.into_iter().min_by(|a, b| a.1.total_cmp(&b.1))
    }
}

/// How the distance of `gap` changes with each angle. The link's point moves about each joint up to its own,
/// and only its motion along the normal counts.
fn gradient(links: &[Link], gap: &Separation) -> [f32; JOINTS] {
    let slope = |link: &Link| -gap.normal.dot(link.axis.cross(gap.point_a - link.shape.a));
    std::array::from_fn(|joint| links.get(joint).map_or(0.0, slope))
}

/// The nearest pose at which the arm keeps its distance.
fn retreat(obstacles: &Obstacles, mut angles: Angles) -> Result<Angles, Box<dyn Error>> {
    for step in 0..50_u8 {
        let (links, mut least, mut descent) = (links(angles), SAFE, [0.0_f32; JOINTS]);
        for (index, link) in links.iter().enumerate() {
            for gap in obstacles.near(&link.shape)? {
                least = least.min(gap.distance);
                for (sum, slope) in descent.iter_mut().zip(gradient(&links[..=index], &gap)) {
                    *sum += (SAFE - gap.distance) * slope;
                }
            }
        }
        println!("step {step:2}: angles {angles:6.3?}, distance {:5.1} mm", least * 1e3);
        if least > 0.9 * SAFE {
            return Ok(angles);
        }
        angles = std::array::from_fn(|joint| angles[joint] + 2.0 * descent[joint]);
    }
    Err("the arm found no safe pose nearby".into())
}

/// An order in which the joints can turn to the goal, one at a time. Each such motion is a swing of the later links.
fn plan(obstacles: &Obstacles, angles: Angles) -> Option<Vec<usize>> {
    if angles == GOAL {
        return Some(Vec::new());
    }
    let links: [Link; JOINTS] = links(angles);
    (0..JOINTS).rev().filter(|&joint| angles[joint] != GOAL[joint]).find_map(|joint| {
        let Link { shape, axis } = links[joint];
        let swing = Swing::new(shape.a, Vec3::ZERO, axis * (GOAL[joint] - angles[joint]));
        let hits =
            links[joint..].iter().filter_map(|link| obstacles.first_hit(&link.shape, &swing));
        if let Some((name, time)) = hits.min_by(|a, b| a.1.total_cmp(&b.1)) {
            println!(
                "from {angles:6.3?}, joint {joint} would hit the {name} after {:.0}%",
                time * 100.0
            );
            return None;
        }
        let mut next: Angles = angles;
        next[joint] = GOAL[joint];
        Some([vec![joint], plan(obstacles, next)?].concat())
    })
}

fn main() -> Result<(), Box<dyn Error>> {
    let obstacles: Obstacles = Obstacles::new()?;
    let start: Angles = retreat(&obstacles, [0.0, 0.5, 1.2, 0.3])?;
    let order: Vec<usize> = plan(&obstacles, start).ok_or("no order of the joints is free")?;
    println!("the joints reach the goal in the order {order:?}");
    Ok(())
}
