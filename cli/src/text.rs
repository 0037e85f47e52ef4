//! Text as editors and exporters save it: line ends and numbers.
//!
//! UTF-16 with a byte-order mark becomes UTF-8. Any other text keeps its bytes, since keywords and numbers are ASCII.

use std::io::{BufRead, BufReader, Read};

use anyhow::{Result, anyhow, bail, ensure};
use bstr::ByteSlice;
use encoding_rs_io::{DecodeReaderBytes, DecodeReaderBytesBuilder};

/// The cause that is given for text with a zero byte beside each letter.
pub const UNMARKED_UTF_16: &str =
    "UTF-16 without a byte-order mark is not supported; save it as UTF-8, or with the mark";

/// The longest line that is read; it keeps a stream without line ends from filling memory.
const MAX_LINE: usize = 1 << 28;

/// Lines that end in LF, CRLF or CR. It never waits for input beyond the end of a line.
pub struct Lines<R> {
    input: BufReader<DecodeReaderBytes<R, Vec<u8>>>,
    after_return: bool,
    /// Whether the input has ended in the middle of a line.
    is_cut: bool,
}

impl<R: Read> Lines<R> {
    pub fn new(input: R) -> Self {
        let text = DecodeReaderBytesBuilder::new().utf8_passthru(true).build(input);
        Self { input: BufReader::new(text), after_return: false, is_cut: false }
    }

    fn line(&mut self) -> Result<Option<Vec<u8>>> {
        let mut line = Vec::new();
        loop {
            let byte = self.input.fill_buf()?.first().copied();
            self.input.consume(byte.is_some().into());
            let after_return = std::mem::replace(&mut self.after_return, byte == Some(b'\r'));
            match byte {
                None if line.is_empty() => return Ok(None),
                Some(b'\n') if after_return => {}
                None | Some(b'\n' | b'\r') => {
                    self.is_cut = byte.is_none();
                    break;
                }
                Some(byte) => line.push(byte),
            }
            ensure!(line.len() <= MAX_LINE, "a line is longer than the limit of 256 MiB");
        }
        // Joined files have a byte-order mark on any line. Old DOS programs end a file with Ctrl-Z.
        let mut line: &[u8] = line.trim_end_with(|letter| letter == '\u{1A}');
        line = line.trim_start_with(|letter| letter == '\u{FEFF}');
        Ok(Some(line.to_vec()))
    }
}

impl<R: Read> Iterator for Lines<R> {
    type Item = Result<Vec<u8>>;

    fn next(&mut self) -> Option<Self::Item> {
        self.line().transpose()
    }
}

/// The whole text, with LF for every line end, and without the zeros that may pad it.
pub(crate) fn normalized(bytes: &[u8]) -> Result<Vec<u8>> {
    let (mut text, mut lines) = (Vec::with_capacity(bytes.len()), Lines::new(bytes));
    while let Some(line) = lines.line()? {
        text.extend(line);
        text.extend((!lines.is_cut).then_some(b'\n'));
    }
    let content: usize = text.trim_end_with(|letter| matches!(letter, '\0' | '\n')).len();
    text.truncate(content + usize::from(text.get(content) == Some(&b'\n')));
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
