//! The colour of a pixel: a tint for each tag, a sun that casts shadows, and ambient occlusion.

use widehit::{Bsp, Face, Ray, RayHit, Sphere, Vec3};

use super::camera::{Camera, perpendicular};
use super::survey::Survey;

/// Points of a pixel on a rotated grid, which smooths nearly level edges best.
const SAMPLES: [(f32, f32); 4] = [(0.375, 0.125), (0.875, 0.375), (0.625, 0.875), (0.125, 0.625)];
const SKY_RAYS_A_SAMPLE: usize = 5;
const GOLDEN_ANGLE: f32 = 2.399_963;
/// The most faces that a ray passes through.
const MAX_LAYERS: usize = 64;

const BACKGROUND: Vec3 = Vec3::new(0.022, 0.028, 0.042);
const SUNLIGHT: Vec3 = Vec3::new(0.78, 0.68, 0.52);
const SKYLIGHT: Vec3 = Vec3::new(0.36, 0.42, 0.54);

pub struct Shader<'a> {
    level: Bsp<'a>,
    up: Vec3,
    sun: Vec3,
    /// Whether the backs of faces are clear, which opens a sealed level like a doll's house.
    cutaway: bool,
    enclosed: bool,
    /// How far a ray starts from a surface, so as not to hit it again.
    gap: f32,
    /// How near a surface must be to darken another.
    reach: f32,
}

impl<'a> Shader<'a> {
    pub fn new(level: Bsp<'a>, survey: &Survey, camera: &Camera, cutaway: bool) -> Self {
        let (bounds, up, right) = (level.aabb(), camera.up, camera.right);
        let size = bounds.size().length();
        let sun = (up * 1.1 - right * 0.75 + right.cross(up) * 0.35).normalized().unwrap_or(up);
        let gap = 2e-5 * size + 5e-7 * bounds.center().length();
        Self {
            level,
            up,
            sun,
            cutaway,
            gap,
            enclosed: survey.enclosed,
            reach: survey.bounds.size().length() / 20.0,
        }
    }

    /// `ray` gives the ray through a point of the pixel.
    pub fn pixel(&self, ray: impl Fn(f32, f32) -> Ray) -> [u8; 3] {
        let mut sum = Vec3::ZERO;
        for (sample, (x, y)) in SAMPLES.into_iter().enumerate() {
            sum += self
                .visible(ray(x, y))
                .map_or(BACKGROUND, |(face, hit)| self.colour(face, &hit, sample));
        }
        (sum / SAMPLES.len() as f32).to_array().map(|linear| (255.0 * linear.powf(1.0 / 2.2)) as u8)
    }

    /// A back face with nothing behind it is still drawn, since it still collides.
    fn visible(&self, ray: Ray) -> Option<(Face, RayHit)> {
        let mut hits = self.layers(ray);
        let first = hits.next()?;
        if !self.cutaway || self.is_opaque(&first, -ray.direction) {
            return Some(first);
        }
        hits.find(|layer| self.is_opaque(layer, -ray.direction)).or(Some(first))
    }

    fn colour(&self, face: Face, hit: &RayHit, sample: usize) -> Vec3 {
        let start = hit.point + hit.normal * self.gap;
        let incidence = hit.normal.dot(self.sun);
        // Light passes through the backs of faces, or a sealed level would have none.
        let lit = incidence > 0.0
            && !self
                .layers(Ray::new(start, self.sun))
                .any(|layer| self.is_opaque(&layer, self.sun));
        // The term across the sun keeps walls in the shade apart.
        let fill =
            0.75 + 0.25 * hit.normal.dot(self.up) + 0.2 * hit.normal.dot(self.up.cross(self.sun));
        let light = SUNLIGHT * if lit { incidence } else { 0.0 }
            + SKYLIGHT * (fill * self.openness(start, hit.normal, sample));
        let [red, green, blue] = tint(face.tag);
        Vec3::new(light.x * red, light.y * green, light.z * blue)
    }

    /// From 0 in a crack to 1 in the open. Every pixel uses one spiral of rays, so there is no noise.
    fn openness(&self, start: Vec3, normal: Vec3, sample: usize) -> f32 {
        let across = perpendicular(normal);
        let along = normal.cross(across);
        let open = |turn: usize| {
            let step = (turn * SAMPLES.len() + sample) as f32;
            let spread = (step + 0.5) / (SKY_RAYS_A_SAMPLE * SAMPLES.len()) as f32;
            let (sin, cos) = (step * GOLDEN_ANGLE).sin_cos();
            let direction =
                (across * cos + along * sin) * spread.sqrt() + normal * (1.0 - spread).sqrt();
            let hit = self.level.cast(&Ray::new(start, direction).with_max_distance(self.reach));
            hit.map_or(1.0, |(_, hit)| 0.15 + 0.85 * hit.distance / self.reach)
        };
        (0..SKY_RAYS_A_SAMPLE).map(open).sum::<f32>() / SKY_RAYS_A_SAMPLE as f32
    }

    /// The faces along a ray, nearest first.
    fn layers(&self, mut ray: Ray) -> impl Iterator<Item = (Face, RayHit)> {
        std::iter::from_fn(move || {
            let (face, hit) = self.level.cast(&ray)?;
            ray.origin = hit.point + ray.direction * self.gap;
            Some((face, hit))
        })
        .take(MAX_LAYERS)
    }

    /// Whether a face stops the sight or the light that comes from the side `towards`.
    fn is_opaque(&self, (face, hit): &(Face, RayHit), towards: Vec3) -> bool {
        let normal = |face: Face| self.level.triangle(face.index)?.normal();
        let Some(own) = normal(*face) else { return false };
        let is_front = own.dot(towards) > 0.0;
        // Of faces back to back, rounding picks the one that a ray hits, so both must act alike.
        // In a sealed level they are sky or water, and in an open one a thin wall.
        let is_doubled = || {
            let spot = Sphere::new(hit.point, self.gap);
            let mut doubled = false;
            self.level.query(&spot).for_each(|other| {
                doubled |= normal(other).is_some_and(|other| other.dot(own) < -0.999)
            });
            doubled
        };
        if self.enclosed { is_front && !is_doubled() } else { is_front || is_doubled() }
    }
}

/// Linear RGB. Neighbouring bits get colours that are far apart.
fn tint(tag: u32) -> [f32; 3] {
    const TINTS: [[f32; 3]; 7] = [
        [0.74, 0.68, 0.58],
        [0.78, 0.36, 0.13],
        [0.16, 0.52, 0.62],
        [0.36, 0.60, 0.20],
        [0.72, 0.22, 0.26],
        [0.44, 0.34, 0.76],
        [0.82, 0.70, 0.18],
    ];
    if tag == 0 {
        return [0.72; 3];
    }
    let key: usize = (0..32).filter(|bit| tag >> bit & 1 == 1).map(|bit| bit + 1).sum();
    TINTS[(key + 2 * tag.count_ones() as usize - 3) % TINTS.len()]
}
