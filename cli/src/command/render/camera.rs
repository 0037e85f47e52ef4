//! A pinhole camera, and where to put one when the user does not say.

use anyhow::{Context, Result};
use widehit::{Bsp, Ray, Triangle, Vec3};

use super::Arguments;

pub struct Camera {
    eye: Vec3,
    forward: Vec3,
    pub right: Vec3,
    /// The top of the picture.
    top: Vec3,
    /// Against gravity.
    pub up: Vec3,
    /// The width of a pixel, at a distance of one.
    pitch: f32,
    half_size: [f32; 2],
}

impl Camera {
    pub fn new(level: &Bsp, arguments: &Arguments) -> Result<Self> {
        let up = arguments.up.unwrap_or_else(|| guess_up(level));
        let target = arguments.target.unwrap_or(level.aabb().center());
        let forward = match arguments.eye {
            Some(eye) => (target - eye).normalized().context("--eye and --target must differ")?,
            None => overview_direction(level, up),
        };
        let right = forward.cross(up).normalized().unwrap_or_else(|| perpendicular(up));
        let fov = arguments.fov.unwrap_or(if arguments.eye.is_some() { 60.0 } else { 30.0 });
        let half_size = arguments.size.map(|side| side as f32 / 2.0);
        let pitch = (fov.to_radians() / 2.0).tan() / half_size[1];
        let eye = arguments.eye.unwrap_or(target);

        let mut camera =
            Self { eye, forward, right, top: right.cross(forward), up, pitch, half_size };
        if arguments.eye.is_none() {
            camera.back_away(level, arguments.target.is_none());
        }
        Ok(camera)
    }

    /// Moves back until every triangle is in view, and sideways too if it may centre them.
    fn back_away(&mut self, level: &Bsp, centre: bool) {
        let (mut distance, mut shift) = (0.0_f32, Vec3::ZERO);
        for (axis, half) in [self.right, self.top].into_iter().zip(self.half_size) {
            let slope = 0.94 * half * self.pitch;
            let [high, low] = [axis, -axis].map(|side| {
                let normal = side - self.forward * slope;
                let corners = triangles(level).flat_map(|triangle| triangle.corners());
                corners.map(|corner| normal.dot(corner - self.eye)).reduce(f32::max).unwrap_or(1.0)
            });
            let offset = if centre { (high - low) / 2.0 } else { 0.0 };
            distance = distance.max((high - offset).max(low + offset) / slope);
            shift += axis * offset;
        }
        self.eye += shift - self.forward * distance;
    }

    /// The unit ray through a point of the picture, in pixels from its top left.
    pub fn ray(&self, x: f32, y: f32) -> Ray {
        let offset = self.right * (x - self.half_size[0]) + self.top * (self.half_size[1] - y);
        Ray::new(
            self.eye,
            (self.forward + offset * self.pitch).normalized().unwrap_or(self.forward),
        )
    }
}

fn triangles(level: &Bsp) -> impl Iterator<Item = Triangle> {
    (0..level.triangle_count()).filter_map(|index| level.triangle(index))
}

/// Levels have more floor than wall in any one direction, and are wider than they are high.
fn guess_up(level: &Bsp) -> Vec3 {
    let area_facing = |axis: Vec3| {
        let area = |Triangle { a, b, c }: Triangle| f64::from((b - a).cross(c - a).dot(axis).abs());
        triangles(level).map(area).sum::<f64>()
    };
    if area_facing(Vec3::Z) > area_facing(Vec3::Y) { Vec3::Z } else { Vec3::Y }
}

/// Down at the long side of the level, a little from the right.
fn overview_direction(level: &Bsp, up: Vec3) -> Vec3 {
    let first = perpendicular(up);
    let second = up.cross(first);
    let size = level.aabb().size();
    let (wide, deep) = if size.dot(first).abs() >= size.dot(second).abs() {
        (first, second)
    } else {
        (second, -first)
    };
    (deep * 0.8 - wide * 0.45 - up * 0.85).normalized().unwrap_or(deep)
}

/// A unit vector across a unit vector.
pub fn perpendicular(unit: Vec3) -> Vec3 {
    let axis = if unit.x.abs() < 0.9 { Vec3::X } else { Vec3::Y };
    (axis - unit * unit.dot(axis)).normalized().unwrap_or(axis)
}
