//! `widehit render`: a picture of what there is to collide with.

mod camera;
mod shade;
mod survey;

use std::path::PathBuf;
use std::sync::Mutex;
use std::thread;

use anyhow::{Context, Result, ensure};
use widehit::{Bsp, Chunk, Vec3};
use widehit_cli::text::{number, numbers};
use widehit_cli::{HeightMapOptions, Selection};

use crate::destination::Destination;
use crate::files;
use camera::Camera;
use shade::Shader;
use survey::Survey;

const MAX_SIDE: usize = 16384;

#[derive(clap::Args)]
pub struct Arguments {
    /// A baked level, or a height map
    level: PathBuf,
    /// Where to write the picture
    #[arg(short, long, value_name = "VIEW.png")]
    output: PathBuf,
    /// Where the camera is [default: outside and above, seeing through the backs of faces]
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true)]
    eye: Option<Vec3>,
    /// What it looks at [default: the middle of the level]
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_point, allow_hyphen_values = true)]
    target: Option<Vec3>,
    /// Which way is up: x, y, z or X,Y,Z [default: y or z, guessed from the floors]
    #[arg(long, value_name = "AXIS", value_parser = parse_up, allow_hyphen_values = true)]
    up: Option<Vec3>,
    /// The vertical field of view [default: 30, or 60 with --eye]
    #[arg(long, value_name = "DEGREES", value_parser = parse_fov)]
    fov: Option<f32>,
    /// The size in pixels
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "900x500", value_parser = parse_size)]
    size: [usize; 2],
    /// Leave out triangles whose tag shares a bit with this mask
    #[arg(long, value_name = "MASK", default_value = "0", value_parser = super::parse_mask)]
    ignore: u32,
    #[command(flatten)]
    height_map: HeightMapOptions,
}

fn parse_point(text: &str) -> Result<Vec3> {
    Ok(numbers::<3>(text.split([',', ' ']).filter(|word| !word.is_empty()))?.into())
}

fn parse_up(text: &str) -> Result<Vec3> {
    match text {
        "x" | "X" => Ok(Vec3::X),
        "y" | "Y" => Ok(Vec3::Y),
        "z" | "Z" => Ok(Vec3::Z),
        _ => parse_point(text)?.normalized().context("up must have a length"),
    }
}

fn parse_fov(text: &str) -> Result<f32> {
    let degrees = number(text)?;
    ensure!((0.1..=179.0).contains(&degrees), "expected 0.1 to 179 degrees");
    Ok(degrees)
}

fn parse_size(text: &str) -> Result<[usize; 2]> {
    let side = |text: &str| text.parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    text.split_once(['x', 'X', ','])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]))
        .with_context(|| format!("expected WIDTHxHEIGHT, each from 1 to {MAX_SIDE}"))
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let destination = Destination::open(&arguments.output, &arguments.level)?;
    let (path, all) = (&arguments.level, &Selection::default());
    if let Some(map) = files::read_height_map(path, &arguments.height_map, all, |_| Ok(()))? {
        let level: Bsp = map.field.bsp();
        return destination.write(&picture(level, &Survey::of_terrain(&level), arguments)?);
    }
    let file = files::read_level(path)?;
    let packed = file.bsp();
    let mut memory = vec![Chunk::ZERO; packed.unpacked_chunks()];
    let level = packed.unpack(&mut memory)?.ignoring(arguments.ignore);
    destination.write(&picture(level, &Survey::new(&level), arguments)?)
}

fn picture(level: Bsp, survey: &Survey, arguments: &Arguments) -> Result<Vec<u8>> {
    let camera = Camera::new(survey, arguments)?;
    let shader = Shader::new(level, survey, &camera, arguments.eye.is_none());
    encode(&draw(&camera, &shader, arguments.size), arguments.size)
}

/// Threads take rows as they finish; the picture does not depend on which takes which.
fn draw(camera: &Camera, shader: &Shader, [width, height]: [usize; 2]) -> Vec<[u8; 3]> {
    let mut pixels = vec![[0; 3]; width * height];
    let rows = Mutex::new(pixels.chunks_mut(width).enumerate());
    let work = || {
        while let Some((y, row)) = rows.lock().ok().and_then(|mut rows| rows.next()) {
            shader.row(row, |x, dy| camera.ray(x, y as f32 + dy));
        }
    };
    thread::scope(|scope| {
        for _ in 1..thread::available_parallelism().map_or(1, usize::from) {
            // If the system refuses a thread, the others do its share.
            let _ = thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
    pixels
}

fn encode(pixels: &[[u8; 3]], [width, height]: [usize; 2]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels.as_flattened())?;
    writer.finish()?;
    Ok(bytes)
}
