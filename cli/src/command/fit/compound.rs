//! `widehit fit --compound`: a hull for each part of a file, as tools for convex decomposition write them.

use anyhow::{Context, Result, ensure};
use serde_json::json;
use widehit::{BakedCompound, Compound, Hull, Vec3};
use widehit_cli::text::printable;
use widehit_cli::{Model, Name, Part};

use super::hull::{FittedHull, HullOptions, rust_bytes};
use super::volumes::Fit;
use super::{Form, rounded};
use crate::output;

/// A part is concave if a triangle lies deeper in its hull than this share of its size.
const HOLLOW: f32 = 1.0 / 32.0;
const FARTHEST: f32 = (1 << 30) as f32;

struct PartFit {
    name: Name,
    fit: Fit,
    hull: FittedHull,
    is_concave: bool,
}

impl PartFit {
    fn new(
        Part { name, triangles }: &Part,
        vertices: &[[f32; 3]],
        options: HullOptions,
    ) -> Result<Self> {
        let corner = |&index: &u32| Vec3::from(vertices[index as usize]) + Vec3::ZERO;
        // Formats repeat and order their vertices differently, and should give one compound.
        let mut points: Vec<[f32; 3]> =
            triangles.as_flattened().iter().map(|it| corner(it).to_array()).collect();
        points.sort_unstable_by_key(|point| point.map(f32::to_bits));
        points.dedup();
        ensure!(
            points.as_flattened().iter().all(|x| x.abs() < FARTHEST),
            "a vertex lies beyond the limit of 2^30"
        );

        let (fit, fitted) = Fit::hull("hull", &points, options)?;
        // Without its radius, which would make every triangle lie that much deeper.
        let hull: Hull = fitted.baked.hull();
        let deepest: f32 = hull.aabb().size().length() * HOLLOW;
        let is_deep = |corners: &[u32; 3]| {
            let [a, b, c] = corners.each_ref().map(corner);
            hull.separation(&((a + b + c) / 3.0)).is_some_and(|it| it.distance < -deepest)
        };
        // A hull that was grown stands off a convex part too.
        let is_concave: bool = !fitted.is_grown && triangles.iter().any(is_deep);
        Ok(Self { name: name.clone(), fit, hull: fitted, is_concave })
    }

    fn label(&self) -> String {
        printable(&self.name.to_string())
    }
}

pub struct CompoundFit {
    parts: Vec<PartFit>,
    baked: BakedCompound,
}

impl CompoundFit {
    pub fn new(model: &Model, options: HullOptions) -> Result<Self> {
        let (parts, most) = (model.parts(), Compound::MAX_PARTS);
        ensure!(!parts.is_empty(), "no triangles; a compound is made of objects that have faces");
        ensure!(parts.len() <= most, "{} parts exceed the limit of {most}", parts.len());
        let fit = |(index, part): (usize, &Part)| {
            PartFit::new(part, &model.vertices, options)
                .with_context(|| format!("part {index}, {:?}", part.name))
        };
        let parts: Vec<PartFit> = parts.iter().enumerate().map(fit).collect::<Result<_>>()?;
        let baked = BakedCompound::new(&Vec::from_iter(parts.iter().map(|it| it.hull.hull())))?;
        Ok(Self { parts, baked })
    }

    pub fn as_bytes(&self) -> &[u8] {
        self.baked.as_bytes()
    }

    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let alone = (self.parts.len() == 1)
            .then(|| "it has only one object, so the compound is one hull".to_owned());
        let mut concave = self.parts.iter().enumerate().filter(|(_, part)| part.is_concave);
        let filled = concave.next().map(|(index, PartFit { name, .. })| {
            format!(
                "part {index}, {name:?}, is not convex, and its hull fills it in ({} in all)",
                1 + concave.count()
            )
        });
        alone.into_iter().chain(filled)
    }

    pub fn print(&self, form: Form) -> Result<()> {
        match form {
            Form::Table => self.print_table(),
            Form::Json => self.print_json(),
            Form::Rust => self.print_rust(),
        }
    }

    fn print_table(&self) -> Result<()> {
        output::line(format_args!("{:<8}{:>8}{:>16}  name", "part", "vertices", "volume"))?;
        self.parts.iter().enumerate().try_for_each(|(index, part)| {
            let (vertices, volume) = (part.hull.hull().vertices().len(), rounded(part.fit.volume));
            let remark =
                part.fit.remark.as_ref().map(|text| format!("  ({text})")).unwrap_or_default();
            output::line(
                format!("{index:<8}{vertices:>8} {volume:>15}  {}{remark}", part.label())
                    .trim_end(),
            )
        })
    }

    fn print_json(&self) -> Result<()> {
        let describe = |part: &PartFit| {
            let mut fields = part.fit.fields.clone();
            (fields["name"], fields["volume"]) = (json!(part.label()), json!(part.fit.volume));
            fields
        };
        output::json(&json!({ "parts": Vec::from_iter(self.parts.iter().map(describe)) }))
    }

    fn print_rust(&self) -> Result<()> {
        let names =
            String::from_iter(self.parts.iter().map(|part| format!("    {:?},\n", part.label())));
        output::line("/// The name of each part, by its index.")?;
        output::line(format_args!("pub const PART_NAMES: &[&str] = &[\n{names}];\n"))?;
        output::line("/// Open it once with `widehit::Compound::from_bytes`.")?;
        output::line(format_args!("pub const COMPOUND: &[u8] = {};", rust_bytes(self.as_bytes())))
    }
}
