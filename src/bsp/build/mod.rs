//! Bakes a level into a BSP tree, from the top down.
//!
//! A *region* is a convex cell, with the piece of each triangle that lies in it. The first is a box around the level.
//!
//! 1. Take a region from the work list, and [choose] the plane that splits it most cheaply.
//! 2. Divide the cell and its pieces by that plane, and put both halves on the list. They share the region's budget
//!    of references to triangles, in proportion to their pieces.
//! 3. Make the region a leaf instead if that is cheaper, if the tree is too deep, or if the halves would exceed the
//!    budget.
//! 4. When the list is empty, [write](mod@write) the tree out.
//!
//! A leaf refers to whole triangles, so a triangle can be in several. Triangles with far larger coordinates than the
//! rest also get a second tree, which is built in the same way.

mod choose;
mod polyhedron;
mod region;
mod write;

use alloc::vec::Vec;
use core::fmt;

use choose::Chooser;
use polyhedron::CellShape;
use region::Region;
use write::Parts;

use super::format::{FAR_PLANE, LEAST_NEAR_SCALE, MAX_COORDINATE, MAX_DEPTH, Node};
use super::{Bsp, LoadError};
use crate::Error;
use crate::math::tolerance::PLANE_THICKNESS;
use crate::math::{self, DVec3, Vec3};
use crate::shape::{Aabb, Mesh, Triangle};

/// The most leaf references for each triangle, on average. It bounds the size of any level, and the time to bake it.
const REFERENCES: usize = 12;

/// A triangle is *far* if its coordinates are this many times the median's: a sky box, or an ocean. The
/// slack that it needs would blur the whole tree, so far triangles get a second one for queries.
const FAR: f32 = 32.0;

const UNSET: Node = Node { value: 0, kind: Node::LEAF, link: 0 };

/// Bakes a [`Bsp`] from any triangles: open or closed, with T-junctions, duplicates and slivers.
///
/// The same input gives the same bytes on every machine. A later release may bake it differently,
/// and still reads the old bytes.
///
/// ```
/// # use widehit::{BspBuilder, Mesh};
/// let floor = [[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
/// let baked = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2]])?).with_tags(&[7]).build()?;
/// assert_eq!(baked.bsp().tag(0), Some(7));
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use = "call `build` to bake the level"]
pub struct BspBuilder<'a> {
    mesh: Mesh<'a>,
    tags: Option<&'a [u32]>,
    solid_outside: bool,
    general_planes: bool,
}

/// A baked level that owns its bytes.
///
/// ```
/// # use widehit::{Baked, BspBuilder, Mesh};
/// # let floor = [[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
/// let baked = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2]])?).build()?;
/// let file = baked.as_bytes().to_vec();
/// assert_eq!(Baked::from_bytes(&file).unwrap().bsp().triangle_count(), 1);
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Baked {
    words: Vec<u32>,
    report: BakeReport,
}

/// What a bake made.
///
/// ```
/// # use widehit::{BspBuilder, Mesh};
/// # let floor = [[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]];
/// // The second triangle repeats a corner.
/// let report = BspBuilder::new(Mesh::new(&floor, &[[0, 1, 2], [0, 1, 1]])?).build()?.report();
/// assert_eq!((report.triangles, report.skipped), (1, 1));
/// # Ok::<(), widehit::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct BakeReport {
    /// The triangles that were kept.
    pub triangles: usize,
    /// The triangles with a repeated corner, which no query meets. They keep their indices.
    pub skipped: usize,
    /// The nodes, cells included.
    pub nodes: usize,
    /// The splitting planes above the deepest cell.
    pub depth: usize,
    /// The length of the stored level.
    pub bytes: usize,
}

/// A region that has yet to be split or made a leaf, and the index of the node that it will fill.
struct Task {
    region: Region,
    node: usize,
    depth: usize,
    /// The most references that the leaves of this region may hold in all.
    budget: f64,
    /// The thickness of splitting planes: how far a piece may cross one without being split.
    thickness: f64,
}

impl Task {
    /// The first task of a tree. The thickness of its planes is in proportion to `scale`, its largest coordinate.
    fn root(region: Region, scale: f32) -> Self {
        let budget = (REFERENCES * region.pieces.len()) as f64;
        let thickness = f64::from(scale) * f64::from(PLANE_THICKNESS);
        Self { region, node: 0, depth: 0, budget, thickness }
    }
}

impl<'a> BspBuilder<'a> {
    /// The most triangles in a level: 2^24.
    pub const MAX_TRIANGLES: usize = 1 << 24;

    /// A builder for the triangles of `mesh`.
    pub fn new(mesh: Mesh<'a>) -> Self {
        Self { mesh, tags: None, solid_outside: false, general_planes: true }
    }

    /// Gives each triangle a tag, which hits report and [`Bsp::ignoring`] masks.
    pub fn with_tags(self, tags: &'a [u32]) -> Self {
        Self { tags: Some(tags), ..self }
    }

    /// Marks a sealed level that is seen from inside, for [`Bsp::is_solid`]. Off by default.
    pub fn with_solid_outside(self, solid_outside: bool) -> Self {
        Self { solid_outside, ..self }
    }

    /// Whether the triangles' own planes may split, besides planes across the axes. On by default.
    pub fn with_general_planes(self, general_planes: bool) -> Self {
        Self { general_planes, ..self }
    }

    /// Bakes the level.
    ///
    /// # Errors
    /// If a vertex is not finite or lies beyond 2^30, there are more than
    /// [`MAX_TRIANGLES`](Self::MAX_TRIANGLES), or there is not one tag for each triangle.
    pub fn build(&self) -> Result<Baked, Error> {
        self.build_with_progress(|_| {})
    }

    /// Bakes the level, and now and then tells `progress` how much is done, from 0 to 1.
    ///
    /// # Errors
    /// As for [`build`](Self::build).
    pub fn build_with_progress(&self, mut progress: impl FnMut(f32)) -> Result<Baked, Error> {
        self.bake(&mut progress)
    }

    fn bake(&self, progress: &mut dyn FnMut(f32)) -> Result<Baked, Error> {
        let mesh = self.mesh;
        Error::check_count(mesh.len(), Self::MAX_TRIANGLES)?;
        Error::check_len(mesh.len(), self.tags.map_or(mesh.len(), <[u32]>::len))?;
        if let Some(index) = mesh.vertices().position(|vertex| !vertex.is_finite()) {
            return Err(Error::NonFinite { index });
        }
        if let Some(index) = mesh.vertices().position(|vertex| vertex.max_abs() > MAX_COORDINATE) {
            return Err(Error::TooFar { index });
        }

        let bounds =
            mesh.iter().map(Aabb::from).reduce(|a, b| a.merge(&b)).unwrap_or(Vec3::ZERO.aabb());
        let (near_scale, mut parts) = (near_scale(&mesh, &bounds), Parts::default());
        let region = |least_scale: f32| {
            // The margin gives a flat level's cells some area on every side.
            let cell = CellShape::new(&bounds, f64::from(bounds.size().max_abs()) / 1024.0);
            let mut region = Region::new(cell, mesh.len());
            // Triangles with collinear corners are kept: they stitch T-junctions, and rays would leak without them.
            for (triangle, index) in mesh.iter().zip(0..) {
                if !triangle.repeats_a_corner() && scale(&triangle) > least_scale {
                    region
                        .push(index, |corners| corners.extend(triangle.corners().map(DVec3::from)));
                }
            }
            region
        };
        let all = region(-1.0);
        let triangles = all.pieces.len();
        let mut roots = alloc::vec![Task::root(all, near_scale)];
        parts.nodes.push(UNSET);
        if near_scale < bounds.max_abs() {
            let value = (near_scale * FAR_PLANE).to_bits();
            parts.nodes = alloc::vec![Node { value, kind: 0, link: 1 }, UNSET, UNSET];
            roots.insert(0, Task::root(region(near_scale), bounds.max_abs()));
            for (root, node) in roots.iter_mut().zip([2, 1]) {
                (root.node, root.depth) = (node, 1);
            }
        }
        let depth = self.partition(roots, &mut parts, progress);
        let words =
            write::write(&mesh, self.tags.unwrap_or_default(), self.solid_outside, &bounds, &parts);
        progress(1.0);
        let nodes = Bsp::trusted(bytemuck::must_cast_slice(&words), 0).node_count();
        let skipped = mesh.len() - triangles;
        Ok(Baked {
            report: BakeReport { triangles, skipped, nodes, depth, bytes: 4 * words.len() },
            words,
        })
    }
}

impl BspBuilder<'_> {
    /// Splits the regions of `tasks` into `parts`, and returns the depth. It goes depth first, and behind each plane
    /// first, which is the order that the format demands.
    fn partition(
        &self,
        mut tasks: Vec<Task>,
        parts: &mut Parts,
        progress: &mut dyn FnMut(f32),
    ) -> usize {
        let total: f64 = tasks.iter().map(|task| task.budget).sum();
        let (mut deepest, mut done, mut reported) = (0, 0.0, 0.0);

        while let Some(Task { region, node, depth, budget, thickness }) = tasks.pop() {
            let chooser =
                Chooser { mesh: self.mesh, thickness, general_planes: self.general_planes };
            let split = if depth < MAX_DEPTH { chooser.split(&region) } else { None };
            let halves = split.map(|split| (split.plane, region.divide(&split, thickness)));
            let pieces = halves
                .as_ref()
                .map_or(0, |(_, [behind, front])| behind.pieces.len() + front.pieces.len())
                as f64;
            let Some((plane, halves)) =
                halves.filter(|_| pieces <= budget && parts.nodes.len() < 1 << 28)
            else {
                parts.nodes[node] = Node {
                    value: parts.references.len() as u32,
                    link: region.pieces.len() as u32,
                    ..UNSET
                };
                parts.references.extend(region.pieces.iter().map(|piece| piece.triangle));
                (deepest, done) = (deepest.max(depth), done + budget);
                if done - reported > total / 200.0 {
                    reported = done;
                    progress((done / total * 0.99) as f32);
                }
                continue;
            };

            let link = parts.nodes.len();
            parts.nodes.extend([UNSET; 2]);
            parts.nodes[node] =
                match [Vec3::X, Vec3::Y, Vec3::Z].iter().position(|&axis| axis == plane.normal) {
                    Some(kind) => Node { value: plane.offset.to_bits(), kind, link: link as u32 },
                    None => {
                        parts.planes.push(plane);
                        Node {
                            value: parts.planes.len() as u32 - 1,
                            kind: Node::PLANE,
                            link: link as u32,
                        }
                    }
                };
            for (side, region) in halves.into_iter().enumerate().rev() {
                let budget = budget * region.pieces.len() as f64 / pieces;
                tasks.push(Task { region, node: link + side, depth: depth + 1, budget, thickness });
            }
        }
        deepest
    }
}

/// The largest coordinate of a triangle. Queries give the triangle a slack in proportion to this.
fn scale(triangle: &Triangle) -> f32 {
    triangle.aabb().max_abs()
}

/// The largest scale of the triangles that are not far, or that of the whole level if none is.
fn near_scale(mesh: &Mesh, bounds: &Aabb) -> f32 {
    let mut scales: Vec<f32> = mesh.iter().map(|triangle| scale(&triangle)).collect();
    scales.sort_unstable_by(f32::total_cmp);
    let Some(median) = scales.get(scales.len().saturating_sub(1) / 2) else {
        return bounds.max_abs();
    };
    let near = scales.partition_point(|&scale| scale <= FAR * median);
    math::min(math::max(scales[near - 1], LEAST_NEAR_SCALE), bounds.max_abs())
}

impl Baked {
    /// Copies and checks a stored level, such as a file's contents, wherever its bytes lie.
    ///
    /// # Errors
    /// As for [`Bsp::from_bytes`], but for alignment.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, LoadError> {
        let mut words = alloc::vec![0_u32; bytes.len().div_ceil(4)];
        let copy = &mut bytemuck::must_cast_slice_mut(&mut words)[..bytes.len()];
        copy.copy_from_slice(bytes);
        let level = Bsp::from_bytes(copy)?;
        let (triangles, nodes, depth) =
            (level.triangles().count(), level.node_count(), level.depth());
        let skipped = level.triangle_count() - triangles;
        Ok(Self {
            report: BakeReport { triangles, skipped, nodes, depth, bytes: bytes.len() },
            words,
        })
    }

    /// The bytes to store, aligned for [`Bsp::from_bytes`].
    pub fn as_bytes(&self) -> &[u8] {
        bytemuck::must_cast_slice(&self.words)
    }

    /// Opens the level. This skips the checks of [`Bsp::from_bytes`], and costs next to nothing.
    pub fn bsp(&self) -> Bsp<'_> {
        Bsp::trusted(self.as_bytes(), self.report.depth as u8)
    }

    /// What the bake made.
    pub fn report(&self) -> BakeReport {
        self.report
    }
}

impl AsRef<[u8]> for Baked {
    fn as_ref(&self) -> &[u8] {
        self.as_bytes()
    }
}

impl fmt::Debug for Baked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Baked").field(&self.report).finish()
    }
}
