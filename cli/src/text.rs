//! Text as editors and exporters save it: encodings, line ends and numbers.

use std::io::{self, BufRead};

use anyhow::{Context, Result, anyhow, bail, ensure};

/// The longest line that is read; it keeps a stream without line ends from filling memory.
const MAX_LINE: usize = 1 << 28;

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    /// UTF-8, or Latin-1 where a line is not valid as that.
    Bytes,
    Utf16Little,
    Utf16Big,
}

impl Encoding {
    fn detect(start: &[u8]) -> Self {
        match start {
            [0xFF, 0xFE, ..] | [1..=0x7F, 0, ..] => Self::Utf16Little,
            [0xFE, 0xFF, ..] | [0, 1..=0x7F, ..] => Self::Utf16Big,
            _ => Self::Bytes,
        }
    }
}

/// Lines that end in LF, CRLF or CR. It never waits for input beyond the end of a line.
pub struct Lines<R> {
    input: R,
    encoding: Option<Encoding>,
    after_return: bool,
    units: Vec<u16>,
}

impl<R: BufRead> Lines<R> {
    pub fn new(input: R) -> Self {
        Self { input, encoding: None, after_return: false, units: Vec::new() }
    }

    fn byte(&mut self) -> io::Result<Option<u8>> {
        let byte = self.input.fill_buf()?.first().copied();
        self.input.consume(byte.is_some().into());
        Ok(byte)
    }

    fn unit(&mut self, encoding: Encoding) -> Result<Option<u16>> {
        let Some(first) = self.byte()? else { return Ok(None) };
        if encoding == Encoding::Bytes {
            return Ok(Some(first.into()));
        }
        let second = self.byte()?.context("truncated in the middle of a UTF-16 character")?;
        let unit = u16::from_le_bytes([first, second]);
        Ok(Some(if encoding == Encoding::Utf16Big { unit.swap_bytes() } else { unit }))
    }

    fn line(&mut self) -> Result<Option<String>> {
        let encoding = match self.encoding {
            Some(encoding) => encoding,
            None => *self.encoding.insert(Encoding::detect(self.input.fill_buf()?)),
        };
        self.units.clear();
        loop {
            let unit = self.unit(encoding)?;
            let after_return = std::mem::replace(&mut self.after_return, unit == Some(0x0D));
            match unit {
                None if self.units.is_empty() => return Ok(None),
                Some(0x0A) if after_return => {}
                None | Some(0x0A | 0x0D) => break,
                Some(unit) => self.units.push(unit),
            }
            ensure!(self.units.len() <= MAX_LINE, "a line is longer than {MAX_LINE} characters");
        }
        // Latin-1 is the first 256 units of UTF-16.
        let utf8 = (encoding == Encoding::Bytes)
            .then(|| String::from_utf8(self.units.iter().map(|&unit| unit as u8).collect()).ok());
        let line = utf8.flatten().unwrap_or_else(|| String::from_utf16_lossy(&self.units));
        // Joined files have a byte-order mark on any line; before Latin-1 it reads as three letters.
        // Old DOS programs end a file with Ctrl-Z.
        let line = line.trim_start_matches("ï»¿").trim_start_matches('\u{FEFF}');
        Ok(Some(line.trim_end_matches('\u{1A}').to_owned()))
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
    for line in Lines::new(bytes) {
        text += &line?;
        text.push('\n');
    }
    Ok(text)
}

/// The words before any `#`.
pub fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split_once('#').map_or(line, |(before, _)| before).split_whitespace()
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
        Ok(_) => bail!("{} is not a finite 32-bit number", quoted(word)),
        Err(_) if !word.ends_with(',') && word.replacen(',', ".", 1).parse::<f32>().is_ok() => {
            bail!("{} has a decimal comma; write numbers with a decimal point", quoted(word))
        }
        Err(_) if word.contains([',', ';']) => {
            bail!("{} is not a number; separate numbers with spaces", quoted(word))
        }
        Err(_) => bail!("{} is not a number", quoted(word)),
    }
}

/// Exactly `N` finite numbers.
pub fn numbers<'a, const N: usize>(words: impl Iterator<Item = &'a str>) -> Result<[f32; N]> {
    let values = words.map(number).collect::<Result<Vec<_>>>()?;
    <[f32; N]>::try_from(values).map_err(|all| anyhow!("expected {N} numbers, found {}", all.len()))
}
