//! Reads a text file with one box a line: min x y z, then max x y z.

use widehit::{Aabb, VecBatch};

pub fn parse(bytes: &[u8]) -> Result<VecBatch<Aabb>, String> {
    let text: String = decode(bytes);
    let mut boxes: VecBatch<Aabb> = VecBatch::new();
    for (index, line) in text.replace("\r\n", "\n").split(['\n', '\r']).enumerate() {
        let aabb = parse_line(line).map_err(|cause| format!("line {}: {cause}", index + 1))?;
        boxes.extend(aabb);
    }
    Ok(boxes)
}

/// UTF-8, or UTF-16 with a byte-order mark. Stray bytes matter only outside comments.
fn decode(bytes: &[u8]) -> String {
    let utf16 = |rest: &[u8], unit: fn([u8; 2]) -> u16| -> String {
        let units: Vec<u16> = rest.as_chunks().0.iter().map(|&pair| unit(pair)).collect();
        String::from_utf16_lossy(&units)
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8_lossy(rest).into_owned(),
    }
}

fn parse_line(line: &str) -> Result<Option<Aabb>, String> {
    let data: &str = line.split('#').next().and_then(|rest| rest.split("//").next()).unwrap_or("");
    let words = data.split(|c: char| c.is_whitespace() || c == ',').filter(|word| !word.is_empty());
    let numbers: Vec<f32> = words.map(parse_number).collect::<Result<_, _>>()?;
    match numbers[..] {
        [] => Ok(None),
        [x0, y0, z0, x1, y1, z1] => Ok(Some(Aabb::new([x0, y0, z0], [x1, y1, z1]))),
        _ => Err(format!(
            "expected 6 numbers (min x y z, max x y z, with decimal points), found {}",
            numbers.len()
        )),
    }
}

fn parse_number(word: &str) -> Result<f32, String> {
    word.parse()
        .map_err(|_| format!("{:?} is not a number", word.chars().take(40).collect::<String>()))
}

#[test]
fn files_as_people_save_them() {
    let expected = VecBatch::from_iter([Aabb::new([0.0, -1.5, 2.0], [3.0, 4.0, 50.0]); 2]);
    let text = "\u{feff}# boxes\r\n\r\n0,-1.5, 2,3,4,5e1 // one\r\n\t0 -1.5 +2 3. 4 50";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(parse(text.as_bytes()).unwrap(), expected);
    assert_eq!(parse(&utf16).unwrap(), expected);
}

#[test]
fn errors_name_the_line() {
    assert_eq!(parse(b"\n0 0 0 1 x 1").unwrap_err(), "line 2: \"x\" is not a number");
    assert!(parse(b"\r\n\r\n0,5 0 0 1 1 1").unwrap_err().starts_with("line 3: expected 6 numbers"));
}
