use crate::Error;
use crate::error::prefix;
use crate::lanes::Chunk;

/// Where a tree keeps its data: `&mut [Chunk]`, `[Chunk; N]`, or with `alloc` a `Vec<Chunk>` that
/// grows as needed. This trait is sealed.
pub trait Memory: Provide {}

pub(crate) trait Provide {
    fn chunks(&self) -> &[Chunk];
    fn chunks_mut(&mut self) -> &mut [Chunk];

    /// Makes sure that the memory has at least `needed` chunks. A `Vec` grows, and fixed memory fails if it is short.
    fn provide(&mut self, needed: usize) -> Result<(), Error> {
        prefix(self.chunks_mut(), needed).map(drop)
    }
}

macro_rules! memory {
    ([$($generics:tt)*] $memory:ty { $($methods:tt)* }) => {
        impl<$($generics)*> Memory for $memory {}

        impl<$($generics)*> Provide for $memory {
            #[inline]
            fn chunks(&self) -> &[Chunk] {
                self
            }

            #[inline]
            fn chunks_mut(&mut self) -> &mut [Chunk] {
                self
            }

            $($methods)*
        }
    };
}

memory!([] &mut [Chunk] {});
memory!([const N: usize] [Chunk; N] {});
#[cfg(feature = "alloc")]
memory!([] alloc::vec::Vec<Chunk> {
    fn provide(&mut self, needed: usize) -> Result<(), Error> {
        if needed > self.len() {
            // Allocate only one spare chunk, for alignment, to keep to the documented bytes per shape. The old contents
            // need no copy, since a rebuild replaces them.
            let mut larger = Self::new();
            crate::error::try_lengthen(&mut larger, needed + 1, Chunk::ZERO)?;
            *self = larger;
        }
        Ok(())
    }
});
