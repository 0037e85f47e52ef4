//! The name of a material, an object or a node.

use std::fmt;

use bstr::{BString, ByteSlice};
use encoding_rs::mem::decode_latin1;
use serde::Deserialize;

/// It keeps the file's bytes, so names that differ stay different in whatever encoding.
#[derive(Clone, Default, Deserialize, PartialEq, Eq, Hash)]
#[serde(transparent)]
pub struct Name(BString);

impl Name {
    /// The words of a statement after its keyword. Names such as "Material #25" are common, so there is no comment.
    pub(crate) fn after_keyword(statement: &[u8]) -> Self {
        bstr::join(" ", statement.fields_with(char::is_whitespace).skip(1)).as_slice().into()
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// The ways in which a user may type it: as it is printed, and as an editor shows a name in Latin-1.
    pub(crate) fn spellings(&self) -> impl Iterator<Item = String> {
        let as_latin_1 = (!self.0.is_utf8()).then(|| decode_latin1(&self.0).into_owned());
        std::iter::once(self.to_string()).chain(as_latin_1)
    }
}

impl<T: AsRef<[u8]> + ?Sized> From<&T> for Name {
    fn from(bytes: &T) -> Self {
        Self(bytes.as_ref().into())
    }
}

/// Bytes that are not UTF-8 are written as escapes, such as `\xe9`.
impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut chunks = self.as_bytes().utf8_chunks();
        chunks
            .try_for_each(|chunk| write!(f, "{}{}", chunk.valid(), chunk.invalid().escape_ascii()))
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// The names in quotes, and no more of them than a message can hold.
pub(crate) fn listed(names: &[Name]) -> String {
    const MOST: usize = 200;
    let shown: Vec<String> = names.iter().take(MOST).map(|name| format!("{name:?}")).collect();
    match names.len().saturating_sub(MOST) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
