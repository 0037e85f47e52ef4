//! The readers of meshes and height maps in the `widehit` command.
//!
//! This is not a stable API. It is a library only so that tests and fuzz targets can call it.

#![doc(hidden)]

mod model;
mod name;
mod parts;
mod read;
mod selection;
mod tags;
pub mod text;

pub use model::Model;
pub use name::Name;
pub use parts::Part;
pub use read::height_map::{CheckSides, HeightMap, HeightMapOptions, RawFormat, height_map_hint};
pub use read::{from_bytes, read, read_file, read_selected};
pub use selection::Selection;
pub use tags::Tags;
