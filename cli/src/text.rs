//! Text as editors and exporters save it: encodings, line ends and numbers.

use std::io::{self, BufRead, BufReader};

use anyhow::{Result, anyhow, bail, ensure};
use encoding_rs::mem::decode_latin1;
use encoding_rs::{UTF_16BE, UTF_16LE};
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

/// The longest line that is read; it keeps a stream without line ends from filling memory.
const MAX_LINE: usize = 1 << 28;

/// Lines that end in LF, CRLF or CR. It never waits for input beyond the end of a line.
pub struct Lines<R> {
    input: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    after_return: bool,
}

impl<R: BufRead> Lines<R> {
    pub fn new(mut input: R) -> io::Result<Self> {
        // The decoder goes by the byte-order mark, which the manual does not demand of UTF-16.
        let unmarked = match input.fill_buf()? {
            [1..=0x7F, 0, ..] => Some(UTF_16LE),
            [0, 1..=0x7F, ..] => Some(UTF_16BE),
            _ => None,
        };
        let text =
            DecodeReaderBytesBuilder::new().encoding(unmarked).utf8_passthru(true).build(input);
        Ok(Self { input: BufReader::new(text), after_return: false })
    }

    fn line(&mut self) -> Result<Option<String>> {
        let mut line = Vec::new();
        loop {
            let byte = self.input.fill_buf()?.first().copied();
            self.input.consume(byte.is_some().into());
            let after_return = std::mem::replace(&mut self.after_return, byte == Some(b'\r'));
            match byte {
                None if line.is_empty() => return Ok(None),
                Some(b'\n') if after_return => {}
                None | Some(b'\n' | b'\r') => break,
                Some(byte) => line.push(byte),
            }
            ensure!(line.len() <= MAX_LINE, "a line is longer than the limit of 256 MiB");
        }
        // Joined files have a byte-order mark on any line. Old DOS programs end a file with Ctrl-Z.
        let line = line.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&line);
        // Materials whose names differ in one Latin-1 letter must not share a tag.
        let line = str::from_utf8(line).map_or_else(|_| decode_latin1(line), Into::into);
        Ok(Some(line.trim_start_matches('\u{FEFF}').trim_end_matches('\u{1A}').to_owned()))
    }
}

impl<R: BufRead> Iterator for Lines<R> {
    type Item = Result<String>;

    fn next(&mut self) -> Option<Self::Item> {
        self.line().transpose()
    }
}

/// The whole text, with LF after every line.
pub(crate) fn decode(bytes: &[u8]) -> Result<String> {
    let mut text = String::with_capacity(bytes.len());
    for line in Lines::new(bytes)? {
        text += &line?;
        text.push('\n');
    }
    Ok(text)
}

/// The words before a comment. A `#` starts one, except in a number as old Windows programs print it.
pub fn words(line: &str) -> impl Iterator<Item = &str> {
    let is_comment = |&(at, _): &(usize, &str)| {
        !(line[..at].ends_with("1.")
            && line[at + 1..].starts_with(|c: char| c.is_ascii_uppercase()))
    };
    line[..line.match_indices('#').find(is_comment).map_or(line.len(), |(at, _)| at)]
        .split_whitespace()
}

/// Whether a word is a number, or one of the ways in which C libraries print infinity and NaN.
pub(crate) fn is_numeric(word: &str) -> bool {
    let head = word.split_once(['#', '(']).map_or(word, |(head, _)| head);
    head.parse::<f32>().is_ok()
}

/// Whether a word that looks like a comment is what a spreadsheet puts in a cell that has failed.
pub fn is_failed_cell(word: &str) -> bool {
    word.strip_prefix('#').is_some_and(|code| {
        let is_code = code.ends_with(['!', '?']) || code.starts_with("N/") || code == "NV";
        is_code && !code.contains(char::is_lowercase)
    })
}

/// The same text, with whatever could steer a terminal or start a line written as an escape.
pub fn printable(text: &str) -> String {
    const KEPT: [char; 3] = ['\\', '\'', '"'];
    let escaped = |part: &str| {
        let head = part.trim_end_matches(KEPT);
        format!("{}{}", head.escape_debug(), &part[head.len()..])
    };
    text.split_inclusive(KEPT).map(escaped).collect()
}

/// A word in quotes, short enough for a message.
pub(crate) fn quoted(word: &str) -> String {
    match word.char_indices().nth(40) {
        Some((end, _)) => format!("{:?}...", &word[..end]),
        None => format!("{word:?}"),
    }
}

/// A finite number.
pub fn number(word: &str) -> Result<f32> {
    match word.parse::<f32>() {
        Ok(value) if value.is_finite() => Ok(value),
        _ if is_numeric(word) => bail!("{} is not a finite 32-bit number", quoted(word)),
        _ if !word.ends_with(',') && word.replacen(',', ".", 1).parse::<f32>().is_ok() => {
            bail!("{} has a decimal comma; write numbers with a decimal point", quoted(word))
        }
        _ if word.contains([',', ';']) => {
            bail!("{} is not a number; separate numbers with spaces", quoted(word))
        }
        _ => bail!("{} is not a number", quoted(word)),
    }
}

/// Exactly `N` finite numbers.
pub fn numbers<'a, const N: usize>(words: impl Iterator<Item = &'a str>) -> Result<[f32; N]> {
    let values = words.map(number).collect::<Result<Vec<_>>>()?;
    <[f32; N]>::try_from(values).map_err(|all| anyhow!("expected {N} numbers, found {}", all.len()))
}
