//! Guesses about a level that make the default picture useful.

use widehit::{Aabb, Bsp, Triangle, Vec3};

pub struct Survey {
    /// Whether its faces look inward, as those of a sealed level do.
    pub enclosed: bool,
    /// The triangles that the picture must show.
    pub subject: Vec<Triangle>,
    /// The box around the subject.
    pub bounds: Aabb,
    is_terrain: bool,
}

impl Survey {
    pub fn new(level: &Bsp) -> Self {
        let mut subject: Vec<_> =
            (0..level.triangle_count()).filter_map(|at| level.triangle(at)).collect();
        let middle = level.aabb().center();
        let cone =
            |&Triangle { a, b, c }: &Triangle| f64::from((a - middle).dot((b - a).cross(c - a)));
        let enclosed = level.is_solid_outside() || subject.iter().map(cone).sum::<f64>() < 0.0;

        // A sky box has large triangles, and can be many times the size of what it holds.
        let is_inner = |core: &Aabb| {
            (0.1..0.6).contains(&(core.size().length() / level.aabb().size().length()))
        };
        if enclosed && let Some(core) = detailed_core(&subject).filter(is_inner) {
            let room = Aabb::from_center_size(core.center(), core.size() * 1.5);
            let inside = |triangle: &&Triangle| room.merge(&Aabb::from(**triangle)) == room;
            let inner: Vec<_> = subject.iter().filter(inside).copied().collect();
            if 2 * inner.len() > subject.len() {
                subject = inner;
            }
        }
        let bounds = Aabb::from_triangles(&subject).ok().filter(|bounds| !bounds.is_empty());
        Self { enclosed, subject, bounds: bounds.unwrap_or(level.aabb()), is_terrain: false }
    }

    /// A height field may have too many triangles to list, so some stand for them all.
    pub fn of_terrain(level: &Bsp) -> Self {
        let count: usize = level.triangle_count();
        let sample = (0..count).step_by((count >> 16) | 1).chain([count - 1]);
        let subject: Vec<Triangle> = sample.filter_map(|at| level.triangle(at)).collect();
        Self { enclosed: false, subject, bounds: level.aabb(), is_terrain: true }
    }

    /// Levels have more floor than they have wall in any one direction.
    pub fn up(&self) -> Vec3 {
        let area_facing = |axis: Vec3| {
            let area =
                |&Triangle { a, b, c }: &Triangle| f64::from((b - a).cross(c - a).dot(axis).abs());
            self.subject.iter().map(area).sum::<f64>()
        };
        if !self.is_terrain && area_facing(Vec3::Z) > area_facing(Vec3::Y) {
            Vec3::Z
        } else {
            Vec3::Y
        }
    }
}

/// The box around the smaller half of the triangles, but for a twentieth of their corners on each side.
fn detailed_core(triangles: &[Triangle]) -> Option<Aabb> {
    let span = |triangle: &Triangle| Aabb::from(*triangle).size().length();
    let mut triangles = triangles.to_vec();
    triangles.sort_by(|a, b| span(a).total_cmp(&span(b)));
    triangles.truncate(triangles.len() / 2);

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
