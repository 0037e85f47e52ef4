use core::fmt;

/// Why a call on a batch, a fit, a hull, a compound, a tree, a level or a world was refused.
///
/// ```
/// # use widehit::{Aabb, Error};
/// let result = Aabb::from_points(&[[0.0; 3], [f32::NAN; 3]]);
/// assert!(matches!(result, Err(Error::NonFinite { index: 1, .. })));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Error {
    /// A column is not as long as the first one.
    ColumnLength {
        /// The position of the odd column.
        column: usize,
        /// The length of the first column.
        expected: usize,
        /// The length of the odd column.
        found: usize,
    },
    /// Two inputs that go together item by item differ in length.
    LengthMismatch {
        /// The length of the batch or tree that was called.
        expected: usize,
        /// The length of the argument.
        found: usize,
    },
    /// An output buffer or a tree's storage is too short.
    BufferTooSmall {
        /// The number of elements that the call needs. For a tree's pairs it may be a lower bound, as in
        /// [`TooManyPairs`](Self::TooManyPairs).
        needed: usize,
        /// The number that it was given.
        found: usize,
    },
    /// A batch of fixed capacity has no room for more.
    Full {
        /// The number of shapes that it can hold.
        capacity: usize,
    },
    /// An index, or the end of a range, lies past the end.
    IndexOutOfRange {
        /// The index that was given.
        index: usize,
        /// The number of items.
        len: usize,
    },
    /// A range starts after it ends.
    BackwardRange {
        /// The start that was given.
        start: usize,
        /// The end that was given.
        end: usize,
    },
    /// A triangle of a mesh names a vertex that is not there.
    BadVertexIndex {
        /// The position of the triangle.
        triangle: usize,
        /// The index that it holds.
        index: usize,
        /// The number of vertices.
        len: usize,
    },
    /// A point, or a corner of a triangle, is infinite or NaN.
    NonFinite {
        /// The index of the first such point or triangle.
        index: usize,
    },
    /// A vertex of a level has a coordinate beyond 2^30.
    TooFar {
        /// The index of the first such vertex.
        index: usize,
    },
    /// A height of a field is not finite, lies beyond 2^30, or does not fit the type of its samples.
    BadSample {
        /// The column of the first such sample.
        x: usize,
        /// Its row.
        z: usize,
    },
    /// There are more items than the structure can number.
    TooMany {
        /// The number that was given.
        count: usize,
        /// The limit.
        max: usize,
    },
    /// The convex hull of some points has more vertices than a hull can hold.
    TooManyVertices {
        /// The limit.
        max: usize,
    },
    /// A shape cannot be a part of a compound.
    BadPart {
        /// The index of the first such shape.
        index: usize,
        /// What it must be.
        rule: &'static str,
    },
    /// An argument is outside its range.
    BadArgument {
        /// What it must be.
        rule: &'static str,
    },
    /// A handle names a collider that has been removed, or was never in this world.
    StaleHandle {
        /// The handle's index.
        index: u32,
        /// The handle's generation.
        generation: u32,
    },
    /// A collider cannot be restored, since another has its handle's index.
    HandleInUse {
        /// That index.
        index: u32,
    },
    /// A world has no room for a collider.
    WorldFull {
        /// The capacity that would do.
        needed: usize,
        /// The number of colliders that it can hold.
        capacity: usize,
    },
    /// More pairs touch, or are within their margins, than a world has room for.
    TooManyPairs {
        /// At least so many are. Counting stops far beyond the room: at twice that, plus 16 for each collider,
        /// plus 65,536; on the heap, at the limit of all worlds. Up to there the number is exact.
        needed: usize,
        /// The number that it can hold.
        capacity: usize,
    },
    /// A world was asked for its pairs, and has changed since they were found.
    NotUpdated,
    /// The heap has refused a batch, a tree or a world the memory to grow. It is as it was.
    OutOfMemory {
        /// The size of the block that was refused.
        bytes: usize,
    },
}

impl Error {
    #[inline]
    pub(crate) fn check_len(expected: usize, found: usize) -> Result<(), Self> {
        if expected == found { Ok(()) } else { Err(Self::LengthMismatch { expected, found }) }
    }

    #[inline]
    pub(crate) fn check_index(index: usize, len: usize) -> Result<(), Self> {
        if index < len { Ok(()) } else { Err(Self::IndexOutOfRange { index, len }) }
    }

    /// Checks that the first index of each pair is below `lens[0]`, and the second below `lens[1]`.
    pub(crate) fn check_pairs(pairs: &[[u32; 2]], lens: [usize; 2]) -> Result<(), Self> {
        pairs.iter().try_for_each(|&[first, second]| {
            Self::check_index(first as usize, lens[0])?;
            Self::check_index(second as usize, lens[1])
        })
    }

    #[inline]
    pub(crate) fn check_count(count: usize, max: usize) -> Result<(), Self> {
        if count <= max { Ok(()) } else { Err(Self::TooMany { count, max }) }
    }
}

/// The first `needed` elements of an output buffer.
#[inline]
pub(crate) fn prefix<T>(buffer: &mut [T], needed: usize) -> Result<&mut [T], Error> {
    let found = buffer.len();
    buffer.get_mut(..needed).ok_or(Error::BufferTooSmall { needed, found })
}

/// Lengthens `items` to `len` with copies of `filler`, and reserves no spare capacity. On an error `items` is
/// unchanged.
#[cfg(feature = "alloc")]
pub(crate) fn try_lengthen<T: Clone>(
    items: &mut alloc::vec::Vec<T>,
    len: usize,
    filler: T,
) -> Result<(), Error> {
    let refusal = Error::OutOfMemory { bytes: len.saturating_mul(size_of::<T>()) };
    items.try_reserve_exact(len.saturating_sub(items.len())).map_err(|_| refusal)?;
    items.resize(len.max(items.len()), filler);
    Ok(())
}

/// How many pairs a search counts before it gives up, when its output has `room` for fewer.
///
/// Many `shapes` piled in one place have a quadratic number of pairs, and counting them all would make a refusal take
/// seconds. This limit keeps the work linear, and leaves the count exact in any ordinary scene.
pub(crate) fn most_pairs_counted(room: usize, shapes: usize) -> usize {
    room.saturating_mul(2).saturating_add(shapes.saturating_mul(16)).saturating_add(1 << 16)
}

/// Fills an output buffer, and counts on past its end so that the error can say what is needed.
pub(crate) struct Collector<'a, T> {
    buffer: &'a mut [T],
    count: usize,
}

impl<'a, T> Collector<'a, T> {
    #[inline]
    pub(crate) fn new(buffer: &'a mut [T]) -> Self {
        Self { buffer, count: 0 }
    }

    #[inline]
    pub(crate) fn push(&mut self, item: T) {
        if let Some(slot) = self.buffer.get_mut(self.count) {
            *slot = item;
        }
        self.count = self.count.saturating_add(1);
    }

    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.count
    }

    #[inline]
    pub(crate) fn finish(self) -> Result<&'a mut [T], Error> {
        prefix(self.buffer, self.count)
    }
}

/// Defines `for_each` for a search type, and with a `by` clause `try_for_each` too.
///
/// The expression after `by` runs the search. It passes each item to `$stop`, which returns true to end the search.
/// `$stop` is a `dyn` closure, so the search is compiled once for all its callers.
macro_rules! visitors {
    ($items:literal, |$($name:ident: $type:ty),*|, by |$this:ident, $stop:ident| $run:expr) => {
        #[doc = concat!("Calls `visit` with each of the ", $items, " until it breaks.")]
        pub fn try_for_each<T>(&self, mut visit: impl FnMut($($type),*) -> ControlFlow<T>) -> ControlFlow<T> {
            let ($this, mut result) = (self, ControlFlow::Continue(()));
            let $stop: &mut dyn FnMut($($type),*) -> bool = &mut |$($name),*| {
                result = visit($($name),*);
                result.is_break()
            };
            $run;
            result
        }

        $crate::error::visitors!($items, |$($name: $type),*|);
    };
    ($items:literal, |$($name:ident: $type:ty),*|) => {
        #[doc = concat!("Calls `visit` with each of the ", $items, ".")]
        pub fn for_each(&self, mut visit: impl FnMut($($type),*)) {
            let _ = self.try_for_each::<()>(|$($name),*| {
                visit($($name),*);
                ControlFlow::Continue(())
            });
        }
    };
}

/// Defines [`visitors!`], `fill`, `count` and `any` for a search type. `$stored` is the type of an item in the buffer
/// of `fill`.
///
/// A search that can find a quadratic number of items passes `$most`. That takes the search and the buffer's length,
/// and returns the count at which `fill` gives up.
macro_rules! collectors {
    (
        $items:literal, |$($name:ident: $type:ty),*| -> $stored:ty { $store:expr }
        $(, by |$this:ident, $stop:ident| $run:expr)? $(; up to $most:expr)?
        $(; any by $any:expr)? $(; if $item:ident: Copy)?
    ) => {
        $crate::error::visitors!($items, |$($name: $type),*| $(, by |$this, $stop| $run)?);

        #[doc = concat!("Writes the ", $items, " to the front of `buffer`, and returns that part.")]
        ///
        /// # Errors
        /// If they do not all fit. The error says how many are needed.
        #[cfg_attr(not(precompile), inline)]
        pub fn fill<'b>(
            &self,
            buffer: &'b mut [$stored],
        ) -> Result<&'b mut [$stored], $crate::Error> $(where $item: Copy)? {
            let most: usize = usize::MAX $(.min($most(self, buffer.len())))?;
            let mut found = $crate::error::Collector::new(buffer);
            let _ = self.try_for_each(|$($name),*| {
                found.push($store);
                if found.len() > most { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
            found.finish()
        }

        #[doc = concat!("The number of ", $items, ".")]
        #[cfg_attr(not(precompile), inline)]
        pub fn count(&self) -> usize {
            let mut count = 0_usize;
            self.for_each(|$(_: $type),*| count = count.saturating_add(1));
            count
        }

        #[doc = concat!("Whether there are any ", $items, ".")]
        #[cfg_attr(not(precompile), inline)]
        pub fn any(&self) -> bool {
            $(return $any(self);)?
            #[allow(unreachable_code, reason = "a search may have a quicker way")]
            self.try_for_each(|$(_: $type),*| ControlFlow::Break(())).is_break()
        }
    };
}

pub(crate) use {collectors, visitors};

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::ColumnLength { column, expected, found } => {
                write!(f, "column {column} has {found} values, but column 0 has {expected}")
            }
            Self::LengthMismatch { expected, found } => {
                write!(f, "expected {expected} items, found {found}")
            }
            Self::BufferTooSmall { needed, found } => {
                write!(
                    f,
                    "the buffer has room for {found} elements, but at least {needed} are needed"
                )
            }
            Self::Full { capacity } => write!(f, "the batch is full: its capacity is {capacity}"),
            Self::IndexOutOfRange { index, len } => {
                write!(f, "index {index} is out of range for {len} items")
            }
            Self::BackwardRange { start, end } => {
                write!(f, "the range starts at {start} but ends at {end}")
            }
            Self::BadVertexIndex { triangle, index, len } => {
                write!(f, "triangle {triangle} names vertex {index}, but there are only {len}")
            }
            Self::BadPart { index, rule } => write!(f, "part {index} of the compound {rule}"),
            Self::TooFar { index } => {
                write!(f, "vertex {index} has a coordinate beyond the limit of 2^30")
            }
            Self::BadSample { x, z } => write!(
                f,
                "the height in column {x}, row {z} is not finite, is beyond 2^30, or does not fit the samples' type"
            ),
            Self::NonFinite { index } => {
                write!(f, "item {index} has an infinite or NaN coordinate")
            }
            Self::TooManyVertices { max } => {
                write!(f, "the hull has more than {max} vertices; build it with a vertex limit")
            }
            Self::StaleHandle { index, generation } => {
                write!(
                    f,
                    "the handle of index {index} and generation {generation} names no collider"
                )
            }
            Self::HandleInUse { index } => write!(f, "another collider has index {index}"),
            Self::WorldFull { needed, capacity } => {
                write!(f, "the world has room for {capacity} colliders, but {needed} are needed")
            }
            Self::TooManyPairs { needed, capacity } => {
                write!(
                    f,
                    "the world has room for {capacity} pairs, but at least {needed} are needed"
                )
            }
            Self::NotUpdated => f.write_str("the world has changed since its last update"),
            Self::OutOfMemory { bytes } => write!(f, "the heap has no room for {bytes} bytes"),
            Self::BadArgument { rule } => f.write_str(rule),
            Self::TooMany { count, max } => write!(f, "{count} items exceed the limit of {max}"),
        }
    }
}

impl core::error::Error for Error {}
