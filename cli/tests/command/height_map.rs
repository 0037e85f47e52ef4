//! Height maps, as terrain tools and picture editors save them.

use png::{BitDepth, ColorType};
use widehit::{Baked, Diagonal, HeightField};

use crate::support::{CUBE, Folder};

const SIDES: [usize; 2] = [24, 16];
const OPTIONS: &str = "--height-scale 255 --spacing 2,0.5";

/// A hill, in whole 8-bit steps.
fn greys([width, depth]: [usize; 2]) -> Vec<u8> {
    (0..width * depth)
        .map(|at| (200 - (at % width).abs_diff(9) * 3 - (at / width).abs_diff(4) * 2) as u8)
        .collect()
}

fn png([width, depth]: [usize; 2], color: ColorType, bits: BitDepth, pixels: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width as u32, depth as u32);
    encoder.set_color(color);
    encoder.set_depth(bits);
    encoder.set_source_gamma(png::ScaledFloat::new(0.45455));
    if color == ColorType::Indexed {
        encoder.set_palette(Vec::from_iter((0..=255).rev().flat_map(|grey| [grey; 3])));
    }
    encoder.write_header().unwrap().write_image_data(pixels).unwrap();
    bytes
}

/// Samples whose two bytes differ.
fn fine(sides: [usize; 2]) -> Vec<u16> {
    greys(sides).into_iter().zip(0..).map(|(grey, at)| u16::from(grey) * 211 + at % 7).collect()
}

fn raw(samples: &[u16], bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    samples.iter().copied().flat_map(bytes).collect()
}

#[track_caller]
fn bake(name: &str, bytes: &[u8], options: &str) -> Vec<u8> {
    let folder = Folder::new();
    folder.write(name, bytes);
    assert_eq!(folder.run(&format!("bake {name} -o level.bsp {options}")).succeeded().err, "");
    folder.read("level.bsp")
}

#[track_caller]
fn assert_is(level: &[u8], field: &HeightField) {
    assert!(Baked::from_bytes(level).unwrap().bsp().triangles().eq(field.bsp().triangles()));
}

#[test]
fn every_way_to_save_a_grey_picture_bakes_the_same_level() {
    let spread =
        |pixel: fn(u8) -> Vec<u8>| Vec::from_iter(greys(SIDES).into_iter().flat_map(pixel));
    let (eight, sixteen) = (BitDepth::Eight, BitDepth::Sixteen);
    let samples = Vec::from_iter(greys(SIDES).into_iter().map(|grey| u16::from(grey) * 257));
    let field = HeightField::new(samples, SIDES, [2.0, 255.0 / 65_535.0, 0.5]).unwrap();
    assert!((field.height_at(18.0, 2.0).unwrap() - 200.0).abs() < 1e-4);
    for file in [
        png(SIDES, ColorType::Grayscale, eight, &greys(SIDES)),
        png(SIDES, ColorType::Grayscale, sixteen, &spread(|grey| vec![grey; 2])),
        png(SIDES, ColorType::GrayscaleAlpha, eight, &spread(|grey| vec![grey, 255])),
        png(SIDES, ColorType::Rgb, sixteen, &spread(|grey| vec![grey; 6])),
        png(SIDES, ColorType::Rgba, eight, &spread(|grey| vec![grey, grey, grey, 255])),
        png(SIDES, ColorType::Indexed, eight, &spread(|grey| vec![255 - grey])),
    ] {
        assert_is(&bake("hill.dat", &file, OPTIONS), &field);
    }
}

#[test]
fn raw_samples_in_each_format_and_a_16_bit_picture_keep_every_bit() {
    let (samples, scale) = (fine(SIDES), [2.0, 255.0 / 65_535.0, 0.5]);
    let field = HeightField::new(&samples, SIDES, scale).unwrap();
    let (little, big) = (raw(&samples, u16::to_le_bytes), raw(&samples, u16::to_be_bytes));
    assert_is(
        &bake("a.png", &png(SIDES, ColorType::Grayscale, BitDepth::Sixteen, &big), OPTIONS),
        &field,
    );
    assert_is(&bake("a.R16", &little, &format!("{OPTIONS} --sides 24x16")), &field);
    let anti = bake(
        "a.bin",
        &big,
        &format!("{OPTIONS} --sides 24x16 --raw u16be --diagonal alternating-anti"),
    );
    assert_is(&anti, &field.with_diagonal(Diagonal::AlternatingAnti));

    let signed =
        Vec::from_iter(fine([16; 2]).into_iter().map(|sample| sample.wrapping_sub(38_000)));
    let field =
        HeightField::new(Vec::from_iter(signed.iter().map(|&it| it as i16)), [16; 2], scale)
            .unwrap();
    assert_is(
        &bake("a.raw", &raw(&signed, u16::to_le_bytes), &format!("{OPTIONS} --raw i16le")),
        &field,
    );
    assert_is(
        &bake("a.hgt", &raw(&signed, u16::to_be_bytes), &format!("{OPTIONS} --raw i16be")),
        &field,
    );
}

#[test]
fn fit_and_render_take_one_too() {
    let folder = Folder::new();
    folder.write("hill.png", png(SIDES, ColorType::Grayscale, BitDepth::Eight, &greys(SIDES)));
    let fits = folder.run(&format!("fit hill.png --json {OPTIONS}")).json();
    let max = [0, 1, 2].map(|axis| (fits["aabb"]["max"][axis].as_f64().unwrap() * 100.0).round());
    assert_eq!((fits["points"].as_u64(), max), (Some(24 * 16), [4_600.0, 20_000.0, 750.0]));

    // With a camera of the user's, the field looks as its baked level does.
    let view = "--size 64x48 --eye 20,260,40 --target 20,170,4 --up y";
    folder.run(&format!("bake hill.png -o hill.bsp {OPTIONS}")).succeeded();
    folder.run(&format!("render hill.bsp -o baked.png {view}")).succeeded();
    folder.run(&format!("render hill.png -o field.png {view} {OPTIONS}")).succeeded();
    assert_eq!(folder.read("field.png"), folder.read("baked.png"));
    folder.run("render hill.png -o plain.png --size 64x48 --height-scale 20").succeeded();
    assert!(folder.read("plain.png").len() > 500);
}

#[test]
fn what_is_not_clear_is_named() {
    let grey = png(SIDES, ColorType::Grayscale, BitDepth::Eight, &greys(SIDES));
    let mut coloured = vec![9; 12];
    coloured[10] = 10;
    let (square, scale) = (fine([16; 2]), "--height-scale 9");
    let below_zero = Vec::from_iter(square.iter().map(|sample| sample.wrapping_sub(38_000)));
    for (name, bytes, options, cause) in [
        ("a.png", grey.clone(), "", "--height-scale"),
        ("a.png", grey.clone(), "--spacing 2", "--height-scale"),
        ("a.raw", raw(&square, u16::to_le_bytes), "", "--height-scale"),
        (
            "a.raw",
            raw(&fine(SIDES), u16::to_le_bytes),
            scale,
            "768 bytes are no square of 16-bit samples",
        ),
        ("a.raw", greys([16; 2]), scale, "a square of 8-bit or 32-bit ones"),
        ("a.raw", greys(SIDES), "--height-scale 9 --sides 24x16", "that is 8 bits a sample"),
        ("a.raw", raw(&square, u16::to_be_bytes), scale, "far smoother as u16be"),
        ("a.raw", raw(&below_zero, u16::to_le_bytes), scale, "far smoother as i16le"),
        ("a.raw", vec![], scale, "empty"),
        ("a.raw", vec![0; 2], scale, "at least 2 x 2"),
        ("a.raw", vec![0; 8], "--height-scale 9 --sides 99999x99999", "limit of 16385"),
        ("a.raw", vec![0; 8], "--height-scale 9 --spacing 1e30", "within 2^30"),
        ("a.png", grey[..grey.len() / 2].to_vec(), scale, "damaged or cut short"),
        ("a.png", grey.clone(), "--height-scale 9 --sides 16x24", "has 24 x 16 samples"),
        ("a.png", grey.clone(), "--height-scale 9 --raw u16le", "this is a PNG"),
        (
            "a.png",
            png([2, 2], ColorType::Rgb, BitDepth::Eight, &coloured),
            scale,
            "column 1, row 1 has a colour",
        ),
        ("a.png", b"\xFF\xD8\xFF\xE0\0\x10JFIF".to_vec(), scale, "JPEG"),
        ("a.raw", b"II*\0\x08\0\0\0".to_vec(), scale, "TIFF"),
        ("a.r16", b"version https://git-lfs.github.com/spec/v1\n".to_vec(), scale, "Git LFS"),
        ("a.obj", CUBE.into(), scale, "no PNG"),
    ] {
        let folder = Folder::new();
        folder.write(name, bytes);
        for command in
            [format!("bake {name} -o out"), format!("fit {name}"), format!("render {name} -o out")]
        {
            folder.run(format!("{command} {options}").trim_end()).failed_with(&[name, cause]);
        }
        assert!(!folder.path("out").exists());
    }

    let folder = Folder::new();
    folder.write("a.png", &grey);
    folder
        .run("bake a.png -o out --height-scale 9 --only hill")
        .failed_with(&["a.png", "no parts"]);
    folder.run("bake a.png -o out --height-scale -9").failed_with(&["above zero"]);
    folder.write("a.raw", [0; 8]);
    folder
        .run("bake a.raw -o out --height-scale 9 --sides 4097x4097")
        .failed_with(&["too many to bake"]);
}

#[test]
fn what_is_doubtful_is_warned_of() {
    let folder = Folder::new();
    let ramp = Vec::from_iter((0..256 * 64).map(|at| at % 256 * 200));
    folder.write("a.raw", raw(&ramp, u16::to_le_bytes));
    assert!(
        folder.run("fit a.raw --height-scale 9").succeeded().err.contains("rows do not join up")
    );
    assert_eq!(folder.run("fit a.raw --height-scale 9 --sides 256x64").succeeded().err, "");
    folder.write(
        "a.png",
        png([2, 2], ColorType::GrayscaleAlpha, BitDepth::Eight, &[1, 255, 2, 0, 3, 9, 4, 255]),
    );
    assert!(
        folder
            .run("fit a.png --height-scale 9")
            .succeeded()
            .err
            .contains("2 pixels are not opaque")
    );
}

#[test]
fn a_mesh_that_is_named_raw_is_still_a_mesh() {
    assert_eq!(
        bake("a.raw", CUBE.as_bytes(), "--solid-outside"),
        bake("a.obj", CUBE.as_bytes(), "--solid-outside")
    );
}
