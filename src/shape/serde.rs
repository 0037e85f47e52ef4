//! Serialisation for what the derives cannot do. Stored shapes must open in every later release.
//!
//! JSON has no infinity and no NaN, and `serde_json` would write them as `null` and then fail to read
//! them. Empty boxes and endless rays hold such values, so text formats get strings for them.

use core::fmt;
use core::marker::PhantomData;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::ser::SerializeTuple;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Dop, Layout};
use crate::math::Vec3;

/// An `f32` field: a number, or `"inf"`, `"-inf"` or `"nan"` in a text format.
pub(crate) mod float {
    use super::{Deserialize, Deserializer, Float, Serialize, Serializer};

    pub(crate) fn serialize<S: Serializer>(value: &f32, serializer: S) -> Result<S::Ok, S::Error> {
        Float(*value).serialize(serializer)
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f32, D::Error> {
        Float::deserialize(deserializer).map(|value| value.0)
    }
}

struct Float(f32);

impl Serialize for Float {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            value if value.is_finite() || !serializer.is_human_readable() => {
                serializer.serialize_f32(value)
            }
            f32::INFINITY => serializer.serialize_str("inf"),
            f32::NEG_INFINITY => serializer.serialize_str("-inf"),
            _ => serializer.serialize_str("nan"),
        }
    }
}

impl<'de> Deserialize<'de> for Float {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            deserializer.deserialize_any(Self(0.0))
        } else {
            f32::deserialize(deserializer).map(Self)
        }
    }
}

impl<'de> Visitor<'de> for Float {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"a number, "inf", "-inf" or "nan""#)
    }

    fn visit_f64<E>(self, value: f64) -> Result<Self, E> {
        Ok(Self(value as f32))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Self, E> {
        Ok(Self(value as f32))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Self, E> {
        Ok(Self(value as f32))
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        match text {
            "inf" => Ok(Self(f32::INFINITY)),
            "-inf" => Ok(Self(f32::NEG_INFINITY)),
            "nan" => Ok(Self(f32::NAN)),
            _ => Err(E::invalid_value(de::Unexpected::Str(text), &self)),
        }
    }

    /// If any crate turns on its `arbitrary_precision`, `serde_json` gives a number as a map from a
    /// marker to the digits.
    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self, A::Error> {
        let is_marker = Text(|key: &str| key == "$serde_json::private::Number");
        let number = match map.next_key_seed(is_marker)? {
            Some(true) => map.next_value_seed(Text(|digits: &str| digits.parse::<f64>().ok()))?,
            _ => None,
        };
        let number = number.ok_or_else(|| de::Error::invalid_type(de::Unexpected::Map, &self))?;
        self.visit_f64(number)
    }
}

/// A visitor that passes a borrowed string to a function, and so needs no heap.
struct Text<T>(fn(&str) -> T);

impl<'de, T> DeserializeSeed<'de> for Text<T> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<T, D::Error> {
        deserializer.deserialize_str(self)
    }
}

impl<T> Visitor<'_> for Text<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<E>(self, text: &str) -> Result<T, E> {
        Ok(self.0(text))
    }
}

/// Reads a shape that is stored as a tuple of its fields.
struct Fields<S>(PhantomData<S>);

impl<'de, S: Layout> Visitor<'de> for Fields<S> {
    type Value = S;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} numbers", S::FIELDS)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut values: A) -> Result<S, A::Error> {
        let mut shape = [S::zeroed()];
        for (index, field) in
            bytemuck::must_cast_slice_mut::<S, f32>(&mut shape).iter_mut().enumerate()
        {
            *field = values
                .next_element::<Float>()?
                .ok_or_else(|| de::Error::invalid_length(index, &self))?
                .0;
        }
        Ok(shape[0])
    }
}

macro_rules! tuples {
    ($([$($generics:tt)*] $shape:ty),*) => {$(
        impl<$($generics)*> Serialize for $shape {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                let mut tuple = serializer.serialize_tuple(Self::FIELDS)?;
                self.fields().iter().try_for_each(|&field| tuple.serialize_element(&Float(field)))?;
                tuple.end()
            }
        }

        impl<'de, $($generics)*> Deserialize<'de> for $shape {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                deserializer.deserialize_tuple(Self::FIELDS, Fields(PhantomData))
            }
        }
    )*};
}

tuples!([] Vec3, [const K: usize] Dop<K>);
