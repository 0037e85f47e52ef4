//! Volumes around points and triangles.
