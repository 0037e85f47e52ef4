//! Oracles and seeded scenes, shared by the tests, the benchmarks and the fuzz targets.

#![allow(dead_code, clippy::needless_range_loop, reason = "each user needs only a part")]

pub mod arm;
pub mod brute;
pub mod checks;
pub mod compounds;
pub mod contact_checks;
pub mod crowds;
pub mod cylinders;
pub mod data;
pub mod drift;
pub mod drum;
pub mod excavation;
pub mod expansion;
pub mod hero;
pub mod hulls;
pub mod level_checks;
pub mod levels;
pub mod meshes;
pub mod oracle;
pub mod parties;
pub mod rng;
pub mod scenes;
pub mod stored;
pub mod surfaces;
pub mod swings;
pub mod terrain;
pub mod terrain_checks;
pub mod touching;
pub mod vector;
pub mod world_model;

/// A number of rounds for a property test, times `WIDEHIT_ROUNDS`. Without that it is a quarter, to be quick.
pub fn rounds(base: usize) -> usize {
    let factor: f64 = std::env::var("WIDEHIT_ROUNDS").map_or(0.25, |text| text.parse().unwrap());
    ((base as f64 * factor) as usize).max(1)
}

/// Checks that a property test reached the case it aims at more than `base` times for each full run. In a shortened run
/// the count is a matter of luck.
#[track_caller]
pub fn assert_reached(count: usize, base: usize) {
    assert!(rounds(base) < base || count > rounds(base), "{count}");
}

/// Calls a generic function with each of the nine ordered pairs of volumes.
#[macro_export]
macro_rules! each_volume_pair {
    ($check:ident($($argument:expr),*)) => {{
        use widehit::{Aabb, Obb, Sphere};
        $check::<Sphere, Sphere>($($argument),*);
        $check::<Sphere, Aabb>($($argument),*);
        $check::<Sphere, Obb>($($argument),*);
        $check::<Aabb, Sphere>($($argument),*);
        $check::<Aabb, Aabb>($($argument),*);
        $check::<Aabb, Obb>($($argument),*);
        $check::<Obb, Sphere>($($argument),*);
        $check::<Obb, Aabb>($($argument),*);
        $check::<Obb, Obb>($($argument),*);
    }};
}

/// Calls a generic function with a capsule and each volume, in both orders.
#[macro_export]
macro_rules! each_capsule_pair {
    ($check:ident($($argument:expr),*)) => {{
        use widehit::{Aabb, Capsule, Obb, Sphere};
        $check::<Capsule, Capsule>($($argument),*);
        $check::<Capsule, Sphere>($($argument),*);
        $check::<Capsule, Aabb>($($argument),*);
        $check::<Capsule, Obb>($($argument),*);
        $check::<Sphere, Capsule>($($argument),*);
        $check::<Aabb, Capsule>($($argument),*);
        $check::<Obb, Capsule>($($argument),*);
    }};
}

/// Calls a generic function with a cylinder and each volume, in both orders.
#[macro_export]
macro_rules! each_cylinder_pair {
    ($check:ident($($argument:expr),*)) => {{
        use widehit::{Aabb, Capsule, Cylinder, Obb, Sphere};
        $check::<Cylinder, Cylinder>($($argument),*);
        $check::<Cylinder, Sphere>($($argument),*);
        $check::<Cylinder, Aabb>($($argument),*);
        $check::<Cylinder, Obb>($($argument),*);
        $check::<Cylinder, Capsule>($($argument),*);
        $check::<Sphere, Cylinder>($($argument),*);
        $check::<Aabb, Cylinder>($($argument),*);
        $check::<Obb, Cylinder>($($argument),*);
        $check::<Capsule, Cylinder>($($argument),*);
    }};
}

/// Calls a generic function with each mover.
#[macro_export]
macro_rules! each_mover {
    ($check:ident($($argument:expr),*)) => {{
        $crate::each_plain_mover!($check($($argument),*));
        $check::<widehit::Cylinder>($($argument),*);
    }};
}

/// The same without the cylinder, which has a hash of its own.
#[macro_export]
macro_rules! each_plain_mover {
    ($check:ident($($argument:expr),*)) => {{
        $check::<widehit::Sphere>($($argument),*);
        $check::<widehit::Capsule>($($argument),*);
        $check::<widehit::Aabb>($($argument),*);
    }};
}

/// FNV-1a over 64-bit values, the same on either byte order.
#[derive(Clone, Copy)]
pub struct Hash(pub u64);

impl Default for Hash {
    fn default() -> Self {
        Self(0xcbf2_9ce4_8422_2325)
    }
}

impl Hash {
    pub fn add(&mut self, value: u64) {
        for byte in value.to_le_bytes() {
            self.0 = (self.0 ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        }
    }

    pub fn add_floats(&mut self, value: &impl bytemuck::Pod) {
        let floats: &[f32] = bytemuck::cast_slice(std::slice::from_ref(value));
        floats.iter().for_each(|float| self.add(float.to_bits().into()));
    }
}

/// The name of a shape, in lower case.
pub fn name<T>() -> String {
    std::any::type_name::<T>().rsplit("::").next().unwrap_or_default().to_lowercase()
}
