//! Choosing the parts of a file by name.

use std::collections::HashMap;
use std::ops::BitOr;

use anyhow::{Result, bail, ensure};
use wildmatch::WildMatch;

use crate::name::{Name, listed};

/// Which objects, groups, solids or nodes to read. The default is all of them.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "command", derive(clap::Args))]
pub struct Selection {
    /// Read only the objects or nodes with this name, where * and ? are wildcards; may be repeated
    #[cfg_attr(feature = "command", arg(long, value_name = "NAME"))]
    pub only: Vec<String>,
    /// Leave out the objects or nodes with this name, where * and ? are wildcards; may be repeated
    #[cfg_attr(feature = "command", arg(long, value_name = "NAME"))]
    pub except: Vec<String>,
}

/// Which options have matched a part's name, or that of something which it belongs to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Matches {
    only: bool,
    except: bool,
}

impl BitOr for Matches {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self { only: self.only | other.only, except: self.except | other.except }
    }
}

struct Pattern<'a> {
    text: &'a str,
    wildcards: WildMatch,
    is_only: bool,
    has_matched: bool,
}

/// A [`Selection`] as it is applied to one file.
pub(crate) struct Selector<'a> {
    patterns: Vec<Pattern<'a>>,
    wants_all: bool,
    /// In the order of the file.
    names: Vec<Name>,
    known: HashMap<Name, Matches>,
}

impl<'a> Selector<'a> {
    pub(crate) fn new(Selection { only, except }: &'a Selection) -> Self {
        let texts = only.iter().map(|it| (it, true)).chain(except.iter().map(|it| (it, false)));
        let patterns: Vec<Pattern> = texts
            .map(|(text, is_only)| Pattern {
                text,
                wildcards: WildMatch::new(text),
                is_only,
                has_matched: false,
            })
            .collect();
        Self { patterns, wants_all: only.is_empty(), names: Vec::new(), known: HashMap::new() }
    }

    /// Notes that the file has this name.
    pub(crate) fn meet(&mut self, name: &Name) -> Matches {
        if self.patterns.is_empty() || name.as_bytes().is_empty() {
            return Matches::default();
        }
        *self.known.entry(name.clone()).or_insert_with(|| {
            let (spellings, mut all) = (Vec::from_iter(name.spellings()), Matches::default());
            for pattern in &mut self.patterns {
                if spellings.iter().any(|it| pattern.wildcards.matches(it)) {
                    all = all | Matches { only: pattern.is_only, except: !pattern.is_only };
                    pattern.has_matched = true;
                }
            }
            self.names.push(name.clone());
            all
        })
    }

    pub(crate) fn keeps(&self, matches: Matches) -> bool {
        (self.wants_all || matches.only) && !matches.except
    }

    /// A pattern that matches nothing is most likely mistyped, and the wrong parts would be baked.
    pub(crate) fn check_all_matched(&self) -> Result<()> {
        let Some(Pattern { text, is_only, .. }) = self.patterns.iter().find(|it| !it.has_matched)
        else {
            return Ok(());
        };
        let option: &str = if *is_only { "--only" } else { "--except" };
        ensure!(!self.names.is_empty(), "{option} {text:?} matches nothing: no part has a name");
        bail!("{option} {text:?} matches nothing; the names are {}", listed(&self.names))
    }
}
