//! Guesses about a level that make the default picture useful.

use widehit::{Aabb, Bsp, Triangle, Vec3};

pub struct Survey {
    /// Whether its faces look inward, as those of a sealed level do.
    pub enclosed: bool,
    /// The triangles that the picture must show.
    pub subject: Vec<Triangle>,
    /// The box around the subject.
    pub bounds: Aabb,
}

impl Survey {
    pub fn new(level: &Bsp) -> Self {
        let mut subject: Vec<_> =
            (0..level.triangle_count()).filter_map(|at| level.triangle(at)).collect();
        let middle = level.aabb().center();
        let cone =
            |&Triangle { a, b, c }: &Triangle| f64::from((a - middle).dot((b - a).cross(c - a)));
        let enclosed = level.is_solid_outside() || subject.iter().map(cone).sum::<f64>() < 0.0;

        // A sky box has few triangles, and can be many times as large as what it holds.
        if let Some(core) = dense_core(&subject).filter(|_| enclosed) {
            let (radius, whole) = (core.size().length(), level.aabb().size().length());
            if radius > 0.0 && radius < 0.6 * whole {
                let near = |corner: &Vec3| (*corner - core.center()).length() <= 0.7 * radius;
                subject.retain(|triangle| triangle.corners().iter().all(near));
            }
        }
        let bounds = Aabb::from_triangles(&subject).ok().filter(|bounds| !bounds.is_empty());
        Self { enclosed, subject, bounds: bounds.unwrap_or(level.aabb()) }
    }

    /// Levels have more floor than they have wall in any one direction.
    pub fn up(&self) -> Vec3 {
        let area_facing = |axis: Vec3| {
            let area =
                |&Triangle { a, b, c }: &Triangle| f64::from((b - a).cross(c - a).dot(axis).abs());
            self.subject.iter().map(area).sum::<f64>()
        };
        if area_facing(Vec3::Z) > area_facing(Vec3::Y) { Vec3::Z } else { Vec3::Y }
    }
}

/// The box that leaves out a twentieth of the corners on each side.
fn dense_core(triangles: &[Triangle]) -> Option<Aabb> {
    let (mut min, mut max) = ([0.0; 3], [0.0; 3]);
    for axis in 0..3 {
        let corners = triangles.iter().flat_map(Triangle::corners);
        let mut values: Vec<_> = corners.map(|corner| corner.to_array()[axis]).collect();
        values.sort_unstable_by(f32::total_cmp);
        let kept = &values[values.len() / 20..values.len() - values.len() / 20];
        (min[axis], max[axis]) = (*kept.first()?, *kept.last()?);
    }
    Some(Aabb::new(min, max))
}
