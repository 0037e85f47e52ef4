//! The caller's batches, as a tree keeps them.

use core::mem::transmute;

use widehit::for_c::{batch_of, without_tests};
use widehit::{Aabb, Batch, Capsule, Cylinder, Layers, Obb, Shapes, Sphere};

use crate::batch::{AnyBatch, WhBatch};
use crate::kinds::{Kind, WH_AABB, WH_CAPSULE, WH_CYLINDER, WH_OBB, WH_SPHERE};
use crate::pointers::inputs;
use crate::shapes::WhLayers;
use crate::status::WhStatus::WH_WRONG_KIND;
use crate::status::{Outcome, require};

/// A tree of several batches, or with a margin, links the tests of all pairs of volumes.
pub(super) const MAY_BE_MIXED: bool = cfg!(feature = "mixed-trees");

#[derive(Default)]
pub(super) struct Contents {
    /// They have no test for pairs, since a pointer to that would not outlive a module that is reloaded.
    pub shapes: Shapes<'static>,
    margin: f32,
    /// The kind of the only batch, or zero.
    only_kind: u32,
}

/// A batch of each kind, which may be empty.
type Batches = (
    Batch<'static, Sphere>,
    Batch<'static, Aabb>,
    Batch<'static, Obb>,
    Batch<'static, Capsule>,
    Batch<'static, Cylinder>,
);

/// Evaluates `$work` with `$source` as what a tree is built over. Code that knows the only kind is faster, and far
/// smaller.
macro_rules! with_source {
    ($contents:expr, $source:ident => $work:expr) => {
        with_source!($contents, $source => $work; Sphere, Aabb, Obb, Capsule, Cylinder)
    };
    ($contents:expr, $source:ident => $work:expr; $($kind:ident),*) => {{
        use $crate::kinds::{Kind, $($kind),*};
        match $contents.plain_kind() {
            $($kind::NUMBER if $kind::IS_BUILT_IN => {
                let $source = widehit::for_c::batch_of::<$kind>(&$contents.shapes);
                $work
            })*
            _ if contents::MAY_BE_MIXED => {
                let $source = $contents.shapes;
                $work
            }
            _ => return Err($crate::status::WhStatus::WH_NOT_BUILT_IN),
        }
    }};
}

pub(super) use with_source;

impl Contents {
    /// It also gives the layers of the shapes, if there are any.
    pub(super) unsafe fn read<'a>(
        batches: *const WhBatch,
        count: u32,
        margin: f32,
        layers: *const WhLayers,
    ) -> Outcome<(Self, Option<&'a [Layers]>)> {
        // SAFETY: the two types have one layout, and the caller keeps the rules for pointers.
        let contents = Self::new(unsafe { inputs(batches.cast(), count as usize)? }, margin)?;
        // SAFETY: the caller keeps the rules for pointers.
        let read = || unsafe { inputs(layers.cast(), contents.shapes.len()) };
        let layers = (!layers.is_null()).then(read).transpose()?;
        Ok((contents, layers))
    }

    fn new(batches: &[AnyBatch], margin: f32) -> Outcome<Self> {
        require(batches.is_sorted_by(|a, b| a.kind() < b.kind()), WH_WRONG_KIND)?;
        let mut all = Batches::default();
        for batch in batches {
            match batch.kind() {
                WH_SPHERE => all.0 = batch.get()?,
                WH_AABB => all.1 = batch.get()?,
                WH_OBB => all.2 = batch.get()?,
                WH_CAPSULE => all.3 = batch.get()?,
                WH_CYLINDER => all.4 = batch.get()?,
                _ => return Err(WH_WRONG_KIND),
            }
        }
        let only_kind: u32 = if let [only] = batches { only.kind() } else { 0 };
        Ok(Self { shapes: without_tests(joined(all, only_kind, margin)), margin, only_kind })
    }

    /// The shapes with the test for their pairs, for one call.
    pub(super) fn with_tests(&self) -> Shapes<'static> {
        let it: &Shapes = &self.shapes;
        let all = (batch_of(it), batch_of(it), batch_of(it), batch_of(it), batch_of(it));
        joined(all, self.only_kind, self.margin)
    }

    /// The kind of the only batch if there is no margin either, or else zero.
    #[inline(always)]
    pub(super) fn plain_kind(&self) -> u32 {
        if self.margin == 0.0 { self.only_kind } else { 0 }
    }

    /// Whether the shapes are their own bounds, so that whatever the tree finds needs no further test.
    pub(super) fn are_bounds(&self) -> bool {
        Aabb::IS_BUILT_IN && self.plain_kind() == WH_AABB
    }
}

#[inline(always)]
fn joined(all: Batches, only_kind: u32, margin: f32) -> Shapes<'static> {
    let (spheres, aabbs, obbs, capsules, cylinders) = &all;
    let common = || Shapes::new(spheres, aabbs, obbs).with_capsules(capsules);
    // One kind alone has a faster test for its pairs.
    let shapes = match only_kind {
        WH_SPHERE if Sphere::IS_BUILT_IN => Shapes::from(spheres),
        WH_AABB if Aabb::IS_BUILT_IN => Shapes::from(aabbs),
        WH_OBB if Obb::IS_BUILT_IN => Shapes::from(obbs),
        WH_CAPSULE if Capsule::IS_BUILT_IN => Shapes::from(capsules),
        WH_CYLINDER if Cylinder::IS_BUILT_IN => Shapes::from(cylinders),
        _ if MAY_BE_MIXED && Cylinder::IS_BUILT_IN => common().with_cylinders(cylinders),
        _ if MAY_BE_MIXED => common(),
        _ => Shapes::default(),
    };
    // SAFETY: `Shapes` points to the batches' columns, and not to the batches. The caller keeps those in place.
    unsafe { transmute::<Shapes<'_>, Shapes<'static>>(shapes.with_margin(margin)) }
}
