//! Stock Rapier with its contact manifolds from widehit. To use it, copy `adapter.rs`.

mod adapter;
pub mod scenes;

pub use adapter::Widehit;
