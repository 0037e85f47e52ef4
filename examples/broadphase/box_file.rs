//! Reads a text file with one box a line: min x y z, then max x y z.

use std::io::Read;

use encoding_rs_io::DecodeReaderBytesBuilder;
use widehit::{Aabb, VecBatch};

pub fn parse(bytes: &[u8]) -> Result<VecBatch<Aabb>, String> {
    // UTF-8, or UTF-16 with a byte-order mark. Stray bytes matter only outside comments.
    let (mut decoder, mut utf8) = (DecodeReaderBytesBuilder::new().build(bytes), Vec::new());
    decoder.read_to_end(&mut utf8).map_err(|error| error.to_string())?;
    let text = String::from_utf8_lossy(&utf8);
    let mut boxes: VecBatch<Aabb> = VecBatch::new();
    for (index, line) in text.replace("\r\n", "\n").split(['\n', '\r']).enumerate() {
        let aabb = parse_line(line).map_err(|cause| format!("line {}: {cause}", index + 1))?;
        boxes.extend(aabb);
    }
    Ok(boxes)
}

/// A spreadsheet's `#DIV/0!` or `#N/A` is no comment, and must not make its box vanish.
fn starts_comment(word: &str) -> bool {
    word.starts_with('#') && !word.ends_with(['!', '?']) && word != "#N/A"
}

fn parse_line(line: &str) -> Result<Option<Aabb>, String> {
    let data: &str = line.split("//").next().unwrap_or("");
    let words = data.split(|c: char| c.is_whitespace() || c == ',').filter(|word| !word.is_empty());
    let numbers: Vec<f32> = words
        .take_while(|word| !starts_comment(word))
        .map(parse_number)
        .collect::<Result<_, _>>()?;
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
    for row in ["#DIV/0!,0,0,1,1,1", "#N/A 0 0 1 1 1", "0 0 0 1 1 -1.#IND00"] {
        assert!(parse(row.as_bytes()).unwrap_err().ends_with("is not a number"), "{row}");
    }
    assert!(parse(b"\r\n\r\n0,5 0 0 1 1 1").unwrap_err().starts_with("line 3: expected 6 numbers"));
}
