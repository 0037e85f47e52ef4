use core::fmt;
use core::iter::FusedIterator;

/// A bit for each shape of a batch, in words that the caller provided.
///
/// Shape `i` is bit `i % 64` of word `i / 64`. Bits past the last shape are zero.
///
/// ```
/// # use widehit::{Hits, Sphere, VecBatch};
/// let balls = VecBatch::from_iter([0.0, 4.0, 8.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0)));
/// let mut words = [0; Hits::words_for(3)];
/// let hits = balls.overlaps(&Sphere::new([6.0, 0.0, 0.0], 2.0), &mut words)?;
/// assert_eq!((hits.count(), hits.contains(0), hits.words()), (2, false, &[0b110][..]));
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Hits<'a> {
    words: &'a [u64],
    len: usize,
}

impl<'a> Hits<'a> {
    /// The number of words that `len` shapes need.
    pub const fn words_for(len: usize) -> usize {
        len.div_ceil(64)
    }

    #[inline]
    pub(crate) fn new(words: &'a [u64], len: usize) -> Self {
        Self { words, len }
    }

    /// The indices of the shapes that were hit, in rising order.
    #[inline]
    pub fn ones(&self) -> Ones<'a> {
        let (&word, rest) = self.words.split_first().unwrap_or((&0, &[]));
        Ones { bits: Bits(word), base: 0, rest }
    }

    /// Whether the shape at `index` was hit. False past the last shape.
    #[inline]
    pub fn contains(&self, index: usize) -> bool {
        self.words.get(index / 64).is_some_and(|word| word >> (index % 64) & 1 == 1)
    }

    /// Whether any shape was hit.
    pub fn any(&self) -> bool {
        self.words.iter().any(|&word| word != 0)
    }

    /// The number of shapes that were hit.
    pub fn count(&self) -> usize {
        self.words.iter().map(|word| word.count_ones() as usize).sum()
    }

    /// The number of shapes that were tested.
    pub fn tested(&self) -> usize {
        self.len
    }

    /// The words that hold the bits.
    pub fn words(&self) -> &'a [u64] {
        self.words
    }
}

impl fmt::Debug for Hits<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.ones()).finish()
    }
}

impl<'a> IntoIterator for Hits<'a> {
    type Item = usize;
    type IntoIter = Ones<'a>;

    fn into_iter(self) -> Ones<'a> {
        self.ones()
    }
}

/// The indices of the shapes that were hit, from [`Hits::ones`].
///
/// ```
/// # use widehit::{Sphere, VecBatch};
/// let balls = VecBatch::from_iter([0.0, 4.0, 8.0].map(|x| Sphere::new([x, 0.0, 0.0], 1.0)));
/// let mut words = [0];
/// let hits = balls.overlaps(&Sphere::new([6.0, 0.0, 0.0], 2.0), &mut words)?;
/// assert!(hits.ones().eq([1, 2]));
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Ones<'a> {
    bits: Bits,
    base: usize,
    rest: &'a [u64],
}

impl Iterator for Ones<'_> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        loop {
            if let Some(bit) = self.bits.next() {
                return Some(self.base + bit);
            }
            self.bits = Bits(*self.rest.split_off_first()?);
            self.base += 64;
        }
    }
}

impl FusedIterator for Ones<'_> {}

/// The positions of the set bits of a word, lowest first.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bits(pub u64);

impl Bits {
    /// The set of all positions below `end`.
    #[inline(always)]
    pub(crate) fn below(end: usize) -> Self {
        Self(if end < 64 { (1 << end) - 1 } else { u64::MAX })
    }
}

impl Iterator for Bits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        (self.0 != 0).then(|| {
            let lowest = self.0.trailing_zeros() as usize;
            self.0 &= self.0 - 1;
            lowest
        })
    }
}
