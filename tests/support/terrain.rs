//! Height fields as plain lists, from which their triangles are written out with no help from the library.

use widehit::{Baked, Diagonal, HeightField, Triangle, Vec3};

use super::levels::bake_with;
use super::rng::Rng;

pub const DIAGONALS: [Diagonal; 4] =
    [Diagonal::Main, Diagonal::Anti, Diagonal::Alternating, Diagonal::AlternatingAnti];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stored {
    Float,
    Unsigned,
    Signed,
}

#[derive(Clone, Debug)]
pub struct Terrain {
    pub sides: [usize; 2],
    pub scale: Vec3,
    /// Whole numbers, unless they are stored as floats.
    pub samples: Vec<f32>,
    pub stored: Stored,
    pub diagonal: Diagonal,
    pub holes: Vec<bool>,
    pub tags: Vec<u32>,
}

/// A wave of period one, of exactly rounded operations.
fn wave(phase: f32) -> f32 {
    let part: f32 = 2.0 * (phase - phase.floor()) - 1.0;
    4.0 * part * (1.0 - part.abs())
}

impl Terrain {
    pub fn new(
        sides: [usize; 2],
        scale: impl Into<Vec3>,
        mut sample: impl FnMut(f32, f32) -> f32,
    ) -> Self {
        let samples = (0..sides[0] * sides[1])
            .map(|at| sample((at % sides[0]) as f32, (at / sides[0]) as f32));
        let cells: usize = (sides[0] - 1) * (sides[1] - 1);
        Self {
            sides,
            scale: scale.into(),
            samples: samples.collect(),
            stored: Stored::Float,
            diagonal: Diagonal::Main,
            holes: vec![false; cells],
            tags: vec![0; cells],
        }
    }

    /// Hills of 20 m with bumps of 30 cm, a sample to a metre.
    pub fn rolling(side: usize) -> Self {
        Self::new([side; 2], [1.0; 3], |x, z| {
            10.0 * wave(x / 230.0) * wave(z / 170.0 + 0.1)
                + 1.5 * wave((x + 0.6 * z) / 47.0) * wave((z - 0.4 * x) / 39.0)
                + 0.15 * wave(x / 7.3 + z / 19.0) * wave(z / 6.1)
        })
    }

    /// Flats, terraces, hills, noise or cliffs, of any type and cut, with holes and tags. Cells are about a unit wide.
    pub fn random(rng: &mut Rng, longest: usize) -> Self {
        let sides = [(); 2].map(|()| match rng.below(6) {
            0 => 2 + rng.below(3),
            1 => rng.pick(&[5, 6, 9, 10, 17, 18, 33]).min(longest),
            _ => 2 + rng.below(longest - 1),
        });
        let [x, z] =
            [(); 2].map(|()| if rng.one_in(2) { rng.power(-1, 1) } else { rng.range(0.3, 2.0) });
        let (style, stored) =
            (rng.below(6), rng.pick(&[Stored::Float, Stored::Unsigned, Stored::Signed]));
        let base: f32 = if stored == Stored::Unsigned { 2_000.0 } else { rng.pick(&[0.0, -700.0]) };
        let mut terrain = Self::new(sides, [x, rng.pick(&[1.0 / 128.0, 0.01]), z], |x, z| {
            let steps: f32 = match style {
                0 => 0.0,
                1 => (x / 3.0).floor() * 32.0 - (z / 4.0).floor() * 64.0,
                2 => rng.range(-60.0, 60.0),
                3 => 500.0 * f32::from(wave(x / 9.0) * wave(z / 11.0) > 0.2),
                _ => 200.0 * wave(x / 17.0) * wave(z / 13.0) + 10.0 * wave((x + z) / 3.7),
            };
            base + if stored == Stored::Float { steps } else { steps.round() }
        });
        let odds: usize = rng.pick(&[3, 12, usize::MAX]);
        terrain.holes.fill_with(|| rng.one_in(odds));
        terrain.tags.fill_with(|| rng.pick(&[0, 0, 0, 0, 1, 2]));
        Self { stored, diagonal: rng.pick(&DIAGONALS), ..terrain }
    }

    pub fn field(&self) -> HeightField<'static> {
        let (samples, sides, scale) = (self.samples.iter(), self.sides, self.scale);
        let field = match self.stored {
            Stored::Float => HeightField::new(self.samples.clone(), sides, scale),
            Stored::Unsigned => {
                HeightField::new(Vec::from_iter(samples.map(|&it| it as u16)), sides, scale)
            }
            Stored::Signed => {
                HeightField::new(Vec::from_iter(samples.map(|&it| it as i16)), sides, scale)
            }
        };
        let field = field.unwrap().with_diagonal(self.diagonal);
        let mut field = match self.stored {
            Stored::Float => field.with_tags(self.tags.clone()).unwrap(),
            _ => field.with_tags(Vec::from_iter(self.tags.iter().map(|&tag| tag as u8))).unwrap(),
        };
        field
            .set_holes([0..sides[0] - 1, 0..sides[1] - 1], |[x, z]| {
                self.holes[z * (sides[0] - 1) + x]
            })
            .unwrap();
        field
    }

    pub fn point(&self, x: usize, z: usize) -> Vec3 {
        let Vec3 { x: width, y: height, z: depth } = self.scale;
        Vec3::new(x as f32 * width, self.samples[z * self.sides[0] + x] * height, z as f32 * depth)
    }

    /// Two for each cell. Those of a hole repeat a corner, so a baked level skips them and keeps their indices.
    pub fn triangles(&self) -> Vec<Triangle> {
        let of_cell = |cell: usize| {
            let (x, z) = (cell % (self.sides[0] - 1), cell / (self.sides[0] - 1));
            let [a, b, c, d] =
                [[x, z], [x, z + 1], [x + 1, z + 1], [x + 1, z]].map(|[x, z]| self.point(x, z));
            let is_main = match self.diagonal {
                Diagonal::Main => true,
                Diagonal::Anti => false,
                Diagonal::Alternating => (x + z) % 2 == 0,
                Diagonal::AlternatingAnti => (x + z) % 2 == 1,
            };
            match (self.holes[cell], is_main) {
                (true, _) => [[a, b, b], [c, d, d]],
                (false, true) => [[a, b, c], [c, d, a]],
                (false, false) => [[a, b, d], [c, d, b]],
            }
        };
        (0..self.holes.len()).flat_map(of_cell).map(Triangle::from).collect()
    }

    pub fn baked(&self) -> Baked {
        let tags = Vec::from_iter(self.tags.iter().flat_map(|&tag| [tag; 2]));
        bake_with(&self.triangles(), |builder| builder, &tags)
    }

    /// A point near the ground, often over a border or a corner of a cell, and at times beyond the rim.
    pub fn point_near(&self, rng: &mut Rng) -> Vec3 {
        let corner: Vec3 = self.point(rng.below(self.sides[0]), rng.below(self.sides[1]));
        let mut part =
            || if rng.one_in(3) { rng.range(-1.0, 1.0) } else { rng.pick(&[0.0, 0.0, 0.5, -0.25]) };
        corner + Vec3::new(part() * self.scale.x, part() + part(), part() * self.scale.z)
    }

    /// Raises or lowers a random rectangle, or cuts holes there, in both this and its `field`.
    pub fn dig(&mut self, rng: &mut Rng, field: &mut HeightField) {
        let is_cut: bool = rng.one_in(4);
        let rectangle = self.sides.map(|side| {
            let end: usize = side - usize::from(is_cut);
            let start: usize = rng.below(end);
            start..end.min(start + rng.below(7))
        });
        let (width, change) = (self.sides[0], rng.pick(&[-300.0, -40.0, -1.0, 1.0, 40.0, 300.0]));
        let result = match is_cut {
            true => field.set_holes(rectangle, |[x, z]| {
                self.holes[z * (width - 1) + x] = change < 0.0;
                change < 0.0
            }),
            false => field.dig(rectangle.clone(), |[x, z], point| {
                assert_eq!(point, self.point(x, z));
                let sample = &mut self.samples[z * width + x];
                *sample = (*sample + change)
                    .round()
                    .clamp(if self.stored == Stored::Unsigned { 0.0 } else { -9e3 }, 9e3);
                // A float's own quotient may differ from the whole number in its last place.
                if self.stored == Stored::Float && *sample * self.scale.y != point.y {
                    *sample = *sample * self.scale.y / self.scale.y;
                }
                *sample * self.scale.y
            }),
        };
        result.unwrap();
    }
}
