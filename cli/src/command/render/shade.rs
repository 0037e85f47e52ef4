//! The colours of a row of pixels: a tint for each tag, a sun that casts shadows, and ambient occlusion.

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

type Hit = (Face, RayHit);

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

    /// `ray` gives the ray through a point of the row, in pixels from its top left.
    ///
    /// Neighbouring pixels' rays run together, so each kind is cast for the whole row at once.
    pub fn row(&self, pixels: &mut [[u8; 3]], ray: impl Fn(f32, f32) -> Ray) {
        let mut sums = vec![Vec3::ZERO; pixels.len()];
        for (sample, (x, y)) in SAMPLES.into_iter().enumerate() {
            let rays: Vec<Ray> = (0..pixels.len()).map(|pixel| ray(pixel as f32 + x, y)).collect();
            let firsts = self.cast(&rays).into_iter().zip(rays);
            let seen: Vec<Option<Hit>> =
                firsts.map(|(first, ray)| Some(self.visible(ray, first?))).collect();
            let hits: Vec<Hit> = seen.iter().flatten().copied().collect();
            let lights = self.sunlight(&hits).into_iter().zip(self.openness(&hits, sample));
            let mut colours =
                hits.iter().zip(lights).map(|(hit, (sun, sky))| self.colour(hit, sun, sky));
            for (sum, hit) in sums.iter_mut().zip(seen) {
                *sum += hit.and_then(|_| colours.next()).unwrap_or(BACKGROUND);
            }
        }
        for (pixel, sum) in pixels.iter_mut().zip(sums) {
            let linear = (sum / SAMPLES.len() as f32).to_array();
            *pixel = linear.map(|linear| (255.0 * linear.powf(1.0 / 2.2)) as u8);
        }
    }

    fn cast(&self, rays: &[Ray]) -> Vec<Option<Hit>> {
        let mut hits = vec![None; rays.len()];
        self.level.cast_many(rays, &mut hits).expect("there is room for every ray");
        hits
    }

    /// A back face with nothing behind it is still drawn, since it still collides.
    fn visible(&self, ray: Ray, first: Hit) -> Hit {
        let is_opaque = |layer: &Hit| !self.cutaway || self.is_opaque(layer, -ray.direction);
        self.layers(ray, first).find(is_opaque).unwrap_or(first)
    }

    fn lifted(&self, hit: &RayHit) -> Vec3 {
        hit.point + hit.normal * self.gap
    }

    /// How much of the sun falls on each hit.
    fn sunlight(&self, hits: &[Hit]) -> Vec<f32> {
        let incidences = hits.iter().map(|(_, hit)| hit.normal.dot(self.sun));
        // A ray from a surface that faces away is empty, and costs nothing.
        let ray = |((_, hit), incidence): (&Hit, f32)| -> Ray {
            let end = if incidence > 0.0 { f32::INFINITY } else { -1.0 };
            Ray::new(self.lifted(hit), self.sun).with_max_distance(end)
        };
        let rays: Vec<Ray> = hits.iter().zip(incidences.clone()).map(ray).collect();
        // Light passes through the backs of faces, or a sealed level would have none.
        let is_shaded = |(first, ray): (Option<Hit>, Ray)| -> bool {
            first.is_some_and(|first| {
                self.layers(ray, first).any(|layer| self.is_opaque(&layer, self.sun))
            })
        };
        let shaded = self.cast(&rays).into_iter().zip(rays).map(is_shaded);
        shaded
            .zip(incidences)
            .map(|(shaded, incidence)| if shaded { 0.0 } else { incidence.max(0.0) })
            .collect()
    }

    fn colour(&self, (face, hit): &Hit, sunlight: f32, openness: f32) -> Vec3 {
        // The term across the sun keeps walls in the shade apart.
        let fill =
            0.75 + 0.25 * hit.normal.dot(self.up) + 0.2 * hit.normal.dot(self.up.cross(self.sun));
        let light = SUNLIGHT * sunlight + SKYLIGHT * (fill * openness);
        let [red, green, blue] = tint(face.tag);
        Vec3::new(light.x * red, light.y * green, light.z * blue)
    }

    /// From 0 in a crack to 1 in the open. Every pixel uses one spiral of rays, so there is no noise.
    fn openness(&self, hits: &[Hit], sample: usize) -> Vec<f32> {
        let mut sums = vec![0.0; hits.len()];
        for turn in 0..SKY_RAYS_A_SAMPLE {
            let step = (turn * SAMPLES.len() + sample) as f32;
            let spread = (step + 0.5) / (SKY_RAYS_A_SAMPLE * SAMPLES.len()) as f32;
            let (sin, cos) = (step * GOLDEN_ANGLE).sin_cos();
            let ray = |(_, hit): &Hit| -> Ray {
                let across = perpendicular(hit.normal);
                let outward = across * cos + hit.normal.cross(across) * sin;
                let direction = outward * spread.sqrt() + hit.normal * (1.0 - spread).sqrt();
                Ray::new(self.lifted(hit), direction).with_max_distance(self.reach)
            };
            let rays: Vec<Ray> = hits.iter().map(ray).collect();
            for (sum, hit) in sums.iter_mut().zip(self.cast(&rays)) {
                *sum += hit.map_or(1.0, |(_, hit)| 0.15 + 0.85 * hit.distance / self.reach);
            }
        }
        sums.into_iter().map(|sum| sum / SKY_RAYS_A_SAMPLE as f32).collect()
    }

    /// The faces along a ray, from its `first` on.
    fn layers(&self, ray: Ray, first: Hit) -> impl Iterator<Item = Hit> {
        let mut last: Option<Hit> = None;
        let next = move || -> Option<Hit> {
            last = match last {
                None => Some(first),
                Some((_, hit)) => {
                    let origin = hit.point + ray.direction * self.gap;
                    Some(self.level.cast(&Ray { origin, ..ray })?)
                }
            };
            last
        };
        std::iter::from_fn(next).take(MAX_LAYERS)
    }

    /// Whether a face stops the sight or the light that comes from the side `towards`.
    fn is_opaque(&self, (face, hit): &Hit, towards: Vec3) -> bool {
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
