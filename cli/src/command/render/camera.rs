//! A pinhole camera, and where to put one when the user does not say.

use anyhow::{Context, Result};
use widehit::{Ray, Triangle, Vec3};

use super::Arguments;
use super::survey::Survey;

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
    pub fn new(survey: &Survey, arguments: &Arguments) -> Result<Self> {
        let up = arguments.up.unwrap_or_else(|| survey.up());
        let target = arguments.target.unwrap_or(survey.bounds.center());
        let forward = match arguments.eye {
            Some(eye) => (target - eye).normalized().context("--eye and --target must differ")?,
            None => overview_direction(survey, up),
        };
        let right = forward.cross(up).normalized().unwrap_or_else(|| perpendicular(up));
        let fov = arguments.fov.unwrap_or(if arguments.eye.is_some() { 60.0 } else { 30.0 });
        let half_size = arguments.size.map(|side| side as f32 / 2.0);
        let pitch = (fov.to_radians() / 2.0).tan() / half_size[1];
        let eye = arguments.eye.unwrap_or(target);

        let mut camera =
            Self { eye, forward, right, top: right.cross(forward), up, pitch, half_size };
        if arguments.eye.is_none() {
            camera.back_away(survey, arguments.target.is_none());
        }
        Ok(camera)
    }

    /// Moves back until the subject is in view, and sideways too if it may centre them.
    fn back_away(&mut self, survey: &Survey, centre: bool) {
        let (mut distance, mut shift) = (0.0_f32, Vec3::ZERO);
        for (axis, half) in [self.right, self.top].into_iter().zip(self.half_size) {
            let slope = 0.94 * half * self.pitch;
            let [high, low] = [axis, -axis].map(|side| {
                let normal = side - self.forward * slope;
                let corners = survey.subject.iter().flat_map(Triangle::corners);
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

/// Down at the long side of the level, a little from the right.
fn overview_direction(survey: &Survey, up: Vec3) -> Vec3 {
    let first = perpendicular(up);
    let second = up.cross(first);
    let size = survey.bounds.size();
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
