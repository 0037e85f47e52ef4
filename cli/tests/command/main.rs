//! Runs the binary on files that the tests write.

mod bake;
mod cast;
mod compound;
mod data;
mod destination;
mod exporters;
mod fit;
mod gltf;
mod height_map;
mod obj;
mod render;
mod selection;
mod stl;
mod support;
