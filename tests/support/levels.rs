//! Levels, and queries placed in them.

use widehit::{Aabb, Affine, Baked, BspBuilder, Mesh, Ray, Triangle, Vec3};

use super::rng::Rng;
use super::scenes::Sample;
use super::touching::awkward_half;

pub fn bake_with(
    triangles: &[Triangle],
    options: impl FnOnce(BspBuilder) -> BspBuilder,
    tags: &[u32],
) -> Baked {
    let builder = options(BspBuilder::new(Mesh::from_triangles(triangles)));
    if tags.is_empty() { builder } else { builder.with_tags(tags) }.build().unwrap()
}

pub fn bake(triangles: &[Triangle]) -> Baked {
    bake_with(triangles, |builder| builder, &[])
}

/// The twelve triangles of a box with these corners, facing out.
pub fn hexahedron(corners: [Vec3; 8]) -> Vec<Triangle> {
    let quads =
        [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let halves = quads.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]);
    halves.map(|half| half.map(|corner| corners[corner]).into()).collect()
}

pub fn block(min: [f32; 3], max: [f32; 3]) -> Vec<Triangle> {
    hexahedron(Aabb::new(min, max).corners())
}

pub fn inside_out(triangles: &[Triangle]) -> Vec<Triangle> {
    triangles.iter().map(|triangle| Triangle::new(triangle.a, triangle.c, triangle.b)).collect()
}

pub fn mapped(triangles: &[Triangle], map: Affine) -> Vec<Triangle> {
    triangles.iter().map(|triangle| triangle.transform(map)).collect()
}

/// A ramp that rises along x from `x` for 4 units, 3 wide around `z`.
pub fn ramp(x: f32, z: f32, rise: f32) -> Vec<Triangle> {
    let mut corners = Aabb::new([x, -1.0, z - 1.5], [x + 4.0, rise, z + 1.5]).corners();
    (corners[2].y, corners[6].y) = (0.0, 0.0);
    hexahedron(corners)
}

/// A sealed hall with y up. From x = 0 there rise: stairs of 0.25 around z = 0, a gentle ramp
/// around z = 4, a steep one around z = 8, and a wall of 0.6 around z = -4. Rubble lies at x < -6.
pub fn hall() -> Vec<Triangle> {
    let mut level = inside_out(&block([-14.0, 0.0, -12.0], [12.0, 9.0, 12.0]));
    for step in 0..8_u8 {
        level.extend(block(
            [f32::from(step) * 0.5, -1.0, -1.5],
            [6.0, f32::from(step + 1) * 0.25, 1.5],
        ));
    }
    level.extend(
        [ramp(0.0, 4.0, 2.0), ramp(0.0, 8.0, 6.0), block([0.0, -1.0, -5.5], [4.0, 0.6, -2.5])]
            .concat(),
    );
    let mut rng = Rng(60);
    for _ in 0..24 {
        let center = [rng.range(-13.0, -8.0), rng.range(0.0, 1.0), rng.range(-11.0, 11.0)];
        level.extend(hexahedron(
            widehit::Obb::from_quat(center, rng.vector(0.2, 1.2), rng.quat()).corners(),
        ));
    }
    level
}

/// Points 1% of the level's diagonal in front of random triangles, with random unit directions.
pub fn rays(rng: &mut Rng, triangles: &[Triangle], count: usize) -> Vec<Ray> {
    let lift = Aabb::from_triangles(triangles).unwrap().size().length() / 100.0;
    let ray = || {
        let triangle = rng.pick(triangles);
        let center = (triangle.a + triangle.b + triangle.c) / 3.0;
        Some(Ray::new(center + triangle.normal()? * lift, rng.direction().round()))
    };
    std::iter::repeat_with(ray).flatten().take(count).collect()
}

/// The rays of a picture, row by row, that is 90 degrees wide around the unit direction of `eye`.
pub fn view(eye: &Ray, [width, height]: [u16; 2]) -> Vec<Ray> {
    let right = eye.direction.cross(Vec3::Y).normalized().unwrap_or(Vec3::X);
    let (top, half) = (right.cross(eye.direction), f32::from(width) / 2.0);
    let ray = |x: u16, y: u16| {
        let (x, y) = (f32::from(x) + 0.5 - half, f32::from(height) / 2.0 - f32::from(y) - 0.5);
        Ray::new(eye.origin, (eye.direction * half + right * x + top * y).normalized().unwrap())
    };
    (0..height).flat_map(|y| (0..width).map(move |x| ray(x, y))).collect()
}

/// A disc of radius 10, cut into slivers that all meet at the origin.
pub fn fan(count: u32) -> Vec<Triangle> {
    // A rational form of the circle gives the same corners on every processor.
    let rim = |index: u32| {
        let along = 4.0 * (index % count) as f32 / count as f32;
        let (slope, side) = if along < 2.0 { (along - 1.0, 10.0) } else { (along - 3.0, -10.0) };
        Vec3::new(1.0 - slope * slope, 0.0, 2.0 * slope) * (side / (1.0 + slope * slope))
    };
    (0..count).map(|index| Triangle::new(Vec3::ZERO, rim(index), rim(index + 1))).collect()
}

pub fn turned(triangles: &[Triangle], scale: f32, offset: f32) -> Vec<Triangle> {
    mapped(
        triangles,
        Affine::from_scale_rotation_translation([scale; 3], [0.3, 0.5, 0.1, 0.8], [offset; 3]),
    )
}

/// Upright, slanted, tiny, huge and far away; and a soup with slivers and duplicates.
pub fn awkward_levels() -> Vec<Vec<Triangle>> {
    let mut rng = Rng(61);
    let mut soup: Vec<_> = (0..300)
        .map(|_| Triangle::placed(rng.vector(0.0, 9.0), awkward_half(&mut rng, 3.0), rng.quat()))
        .collect();
    soup.extend_from_within(..40);
    vec![
        hall(),
        turned(&hall(), 1e-4, 0.0),
        turned(&hall(), 1e5, 0.0),
        turned(&hall(), 1.0, 2e3),
        soup,
    ]
}

/// Bumpy ground of unit squares, with `side` of them each way.
pub fn terrain(side: u16) -> Vec<Triangle> {
    let at = |x: u16, z: u16| {
        Vec3::new(x.into(), Rng(u64::from(x) << 16 | u64::from(z)).range(0.0, 1.0), z.into())
    };
    let square = |(x, z): (u16, u16)| {
        let [a, b, c, d] = [at(x, z), at(x, z + 1), at(x + 1, z), at(x + 1, z + 1)];
        [Triangle::new(a, b, c), Triangle::new(c, b, d)]
    };
    (0..side).flat_map(|x| (0..side).map(move |z| (x, z))).flat_map(square).collect()
}

/// One flat floor from -8 to 8 at y = 0: as squares, as tiles that meet in T-junctions, as blocks with their
/// sides, and as the slivers of a fan.
pub fn tiled_floors() -> [Vec<Triangle>; 4] {
    let tiles = |stagger: f32| {
        let rows =
            (-8..8_i8).flat_map(move |x| (-8..8_i8).map(move |z| (f32::from(x), f32::from(z))));
        rows.map(move |(x, z)| {
            block([x + stagger * z, -1.0, z], [x + stagger * z + 1.0, 0.0, z + 1.0])
        })
    };
    let tops = |stagger: f32| tiles(stagger).flat_map(|block| [block[6], block[7]]).collect();
    [tops(0.0), tops(0.375), tiles(0.0).flatten().collect(), fan(48)]
}
