//! The caller's samples and tags, wherever they lie.

#[cfg(feature = "alloc")]
use alloc::vec::Vec;

use crate::error::Error;
use crate::lanes::WHOLE;

/// Values that are borrowed to read, borrowed to change, or owned.
pub(crate) enum Values<'a, T> {
    ReadOnly(&'a [T]),
    Lent(&'a mut [T]),
    #[cfg(feature = "alloc")]
    Owned(Vec<T>),
}

impl<T> Values<'_, T> {
    #[inline(always)]
    pub(super) fn get(&self) -> &[T] {
        match self {
            Self::ReadOnly(values) => values,
            Self::Lent(values) => values,
            #[cfg(feature = "alloc")]
            Self::Owned(values) => values,
        }
    }

    #[inline]
    pub(super) fn get_mut(&mut self) -> Result<&mut [T], Error> {
        match self {
            Self::ReadOnly(_) => Err(Error::BadArgument {
                rule: "to be dug, a height field needs its samples as `&mut` or in a `Vec`",
            }),
            Self::Lent(values) => Ok(values),
            #[cfg(feature = "alloc")]
            Self::Owned(values) => Ok(values),
        }
    }
}

#[cfg(feature = "alloc")]
impl<T: Clone> Clone for Values<'_, T> {
    fn clone(&self) -> Self {
        match self {
            Self::ReadOnly(values) => Self::ReadOnly(values),
            Self::Lent(_) | Self::Owned(_) => Self::Owned(self.get().to_vec()),
        }
    }
}

/// Marks where a [`HeightField`](super::HeightField) can find its samples or its tags: a slice, an array or a `Vec`,
/// behind `&` or `&mut`, or a `Vec` that it then owns. This trait is sealed.
pub trait Rows<'a, T>: IntoValues<'a, T> {}

pub(crate) trait IntoValues<'a, T> {
    fn into_values(self) -> Values<'a, T>;
}

macro_rules! rows {
    ($($(#[$condition:meta])? [$($length:tt)*] $rows:ty => $variant:ident;)*) => {$(
        $(#[$condition])?
        impl<'a, T, $($length)*> Rows<'a, T> for $rows {}

        $(#[$condition])?
        impl<'a, T, $($length)*> IntoValues<'a, T> for $rows {
            fn into_values(self) -> Values<'a, T> {
                Values::$variant(self)
            }
        }
    )*};
}

rows! {
    [] &'a [T] => ReadOnly;
    [] &'a mut [T] => Lent;
    [const N: usize] &'a [T; N] => ReadOnly;
    [const N: usize] &'a mut [T; N] => Lent;
    #[cfg(feature = "alloc")] [] &'a Vec<T> => ReadOnly;
    #[cfg(feature = "alloc")] [] &'a mut Vec<T> => Lent;
    #[cfg(feature = "alloc")] [] Vec<T> => Owned;
}

/// Marks the types of a height field's samples: `f32`, `u16` and `i16`. This trait is sealed.
pub trait Sample: StoredHeight {}

pub(crate) trait StoredHeight: Copy + Into<f32> {
    #[inline(always)]
    fn times(self, scale: f32) -> f32 {
        self.into() * scale
    }

    fn samples(values: Values<'_, Self>) -> Samples<'_>;
    /// The values of `samples`, if they are of this type.
    fn values_of<'s>(samples: &'s Samples) -> Option<&'s [Self]>;
    /// The sample that is nearest to `value`, if that is in the type's range.
    fn nearest_sample(value: f32) -> Option<Self>;
}

#[cfg_attr(feature = "alloc", derive(Clone))]
pub(crate) enum Samples<'a> {
    Float(Values<'a, f32>),
    Unsigned(Values<'a, u16>),
    Signed(Values<'a, i16>),
}

/// Evaluates `$work` with `$values` as the samples, in their own type.
macro_rules! with_samples {
    ($samples:expr, $values:ident => $work:expr) => {
        match $samples {
            $crate::bsp::field::storage::Samples::Float($values) => $work,
            $crate::bsp::field::storage::Samples::Unsigned($values) => $work,
            $crate::bsp::field::storage::Samples::Signed($values) => $work,
        }
    };
}

pub(super) use with_samples;

/// Rounds `value` to the nearest integer. A value too large for this method gives a result far beyond 16 bits, and one
/// that is not finite gives `None`.
#[inline]
fn rounded(value: f32) -> Option<i32> {
    // Adding `1.5 * WHOLE` leaves no bits for a fraction, whichever sign `value` has.
    value.is_finite().then_some((value + 1.5 * WHOLE - 1.5 * WHOLE) as i32)
}

macro_rules! samples {
    ($($type:ty => $variant:ident, $nearest:expr;)*) => {$(
        impl Sample for $type {}

        impl StoredHeight for $type {
            #[inline]
            fn samples(values: Values<'_, Self>) -> Samples<'_> {
                Samples::$variant(values)
            }

            #[inline]
            fn values_of<'s>(samples: &'s Samples) -> Option<&'s [Self]> {
                if let Samples::$variant(values) = samples { Some(values.get()) } else { None }
            }

            #[inline]
            fn nearest_sample(value: f32) -> Option<Self> {
                $nearest(value)
            }
        }
    )*};
}

samples! {
    f32 => Float, Some;
    u16 => Unsigned, |value| rounded(value)?.try_into().ok();
    i16 => Signed, |value| rounded(value)?.try_into().ok();
}

/// Marks the types of a height field's tags: `u8` and `u32`. This trait is sealed.
pub trait Tag: StoredTag {}

pub(crate) trait StoredTag: Sized {
    fn tags(values: Values<'_, Self>) -> Tags<'_>;
}

#[cfg_attr(feature = "alloc", derive(Clone))]
pub(crate) enum Tags<'a> {
    Bytes(Values<'a, u8>),
    Words(Values<'a, u32>),
}

impl Tags<'_> {
    pub(super) const NONE: Self = Self::Bytes(Values::ReadOnly(&[]));

    /// The tag of `cell`, or zero if the field has no tags.
    #[inline(always)]
    pub(super) fn of(&self, cell: usize) -> u32 {
        match self {
            Self::Bytes(tags) => tags.get().get(cell).map_or(0, |&tag| tag.into()),
            Self::Words(tags) => tags.get().get(cell).map_or(0, |&tag| tag),
        }
    }
}

impl Tag for u8 {}
impl Tag for u32 {}

impl StoredTag for u8 {
    fn tags(values: Values<'_, Self>) -> Tags<'_> {
        Tags::Bytes(values)
    }
}

impl StoredTag for u32 {
    fn tags(values: Values<'_, Self>) -> Tags<'_> {
        Tags::Words(values)
    }
}
