//! How a level is searched. A placed copy has options of its own, and shares all else.

use super::Bsp;
use crate::lanes::Backend;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Options {
    pub ignored: u32,
    pub ignores_backs: bool,
    pub backend: Backend,
}

impl Options {
    #[inline]
    pub(super) fn of(&Bsp { ignored, ignores_backs, backend, .. }: &Bsp) -> Self {
        Self { ignored, ignores_backs, backend }
    }

    /// Calls `work` with `level` under these options. The level is copied only if its own options differ.
    #[inline(always)]
    pub(super) fn apply<R>(self, level: &Bsp, work: impl FnOnce(&Bsp) -> R) -> R {
        let Self { ignored, ignores_backs, backend } = self;
        let copy;
        work(if self == Self::of(level) {
            level
        } else {
            copy = Bsp { ignored, ignores_backs, backend, ..*level };
            &copy
        })
    }
}
