//! The table of kernels: a loop for each pair of shapes and each question.
//!
//! None is generic, so all can be precompiled. A program links those it names.

use super::results::{
    Manifold, Separation, ShapeHit, store_hits, store_manifolds, store_separations,
};
use super::rows::{AnyColumns, Rows, for_each_block, row};
use crate::fixed::Assured;
use crate::kernel::{Bounded, Contacts, Core, Intersects, Reaches, hit};
use crate::lanes::{Backend, Lanes, Wide3, dispatch, inlined};
use crate::math::tolerance::INSIDE_SLOPS;
use crate::math::{self, Vec3};
use crate::shape::{Aabb, Capsule, Layout, Obb, Shape, Sphere, Triangle, Twin, with_volumes};

/// Marks the pairs of shapes that have separations, manifolds and casts in lanes: any two of point, sphere,
/// capsule, AABB, OBB and triangle, but for two triangles. This trait is sealed.
#[diagnostic::on_unimplemented(message = "widehit has no contacts between `{Self}` and `{Other}`")]
pub trait Collides<Other: Shape>: Bounded + Kernels<Other> {
    /// As for [`Sphere::separation`].
    #[inline]
    fn separation(&self, other: &Other) -> Option<Separation> {
        Self::SEPARATION_KERNEL.once([self.fields(), other.fields(), &[]], f32::INFINITY)
    }

    /// As for [`Sphere::manifold`].
    #[inline]
    fn manifold(&self, other: &Other, margin: f32) -> Option<Manifold> {
        Self::MANIFOLD_KERNEL.once([self.fields(), other.fields(), &[]], margin)
    }

    /// As for [`Sphere::sweep_against`].
    #[inline]
    fn sweep_against(&self, motion: impl Into<Vec3>, target: &Other) -> Option<ShapeHit> {
        Self::SWEEP_KERNEL.once([self.fields(), target.fields(), motion.into().fields()], 0.0)
    }
}

macro_rules! colliders {
    ($($volume:ident),*) => {
        /// Marks what has contacts with every kind of shape in a tree or a level: points, spheres, capsules, AABBs
        /// and OBBs. This trait is sealed.
        #[diagnostic::on_unimplemented(message = "`{Self}` is neither a point nor a volume")]
        pub trait Collider: Bounded + Intersects<Aabb> $(+ Collides<$crate::$volume>)* + Collides<Triangle> {}

        impl Collider for Vec3 {}
        $(impl Collider for $crate::$volume {})*
    };
}

with_volumes!(colliders!());

impl<Q: Collides<S>, S: Shape> Reaches<S> for Q {
    type ReachedShape = Q::SecondShape;

    #[inline(always)]
    fn reached(shape: S) -> Q::SecondShape {
        bytemuck::must_cast(shape)
    }
}

pub(crate) trait Kernels<Other> {
    /// `Other` itself, under a name that generic code knows to be convex.
    type SecondShape: Bounded;

    const SEPARATION_KERNEL: Kernel<Separation>;
    const MANIFOLD_KERNEL: Kernel<Manifold>;
    const SWEEP_KERNEL: Kernel<ShapeHit>;
}

/// The result of one of the questions.
pub(crate) trait Answer: Copy {
    fn kernel<A: Kernels<B>, B>() -> Kernel<Self>;
}

macro_rules! answers {
    ($($answer:ty => $kernel:ident),*) => {$(
        impl Answer for $answer {
            #[inline]
            fn kernel<A: Kernels<B>, B>() -> Kernel<Self> {
                A::$kernel
            }
        }
    )*};
}

answers!(Separation => SEPARATION_KERNEL, Manifold => MANIFOLD_KERNEL, ShapeHit => SWEEP_KERNEL);

/// Answers one question for pairs of two given shapes.
#[derive(Clone, Copy)]
pub(crate) struct Kernel<R> {
    run: fn(&Job, &mut [Option<R>]),
    /// The columns of the first shape, the second and the vector.
    fields: [usize; 3],
    /// Whether `run` has the shapes in the other order.
    is_swapped: bool,
}

impl<R> Default for Kernel<R> {
    fn default() -> Self {
        Self { run: |_, _| (), fields: [0; 3], is_swapped: false }
    }
}

impl<R> Kernel<R> {
    const fn swapped(self) -> Self {
        let [first, second, vector] = self.fields;
        Self { run: self.run, fields: [second, first, vector], is_swapped: true }
    }

    /// Answers as many pairs as `out` has slots. Those beyond `margin` get none.
    #[inline]
    pub(crate) fn run(
        &self,
        sources: &[Rows; 3],
        margin: f32,
        backend: Backend,
        out: &mut [Option<R>],
    ) {
        // One pair is sooner done alone, and a few more in lanes that are partly idle.
        let backend = backend.narrowed(if out.len() > 1 { out.len() + 3 } else { 1 });
        for_each_block(sources, self.fields, out.len(), backend, &mut |columns, rows| {
            let job = Job::new(columns, self.is_swapped, margin, backend);
            (self.run)(&job, out.get_mut(rows).assured());
        });
    }

    #[inline]
    pub(crate) fn once(&self, fields: [&[f32]; 3], margin: f32) -> Option<R> {
        self.once_with(fields, margin, INSIDE_SLOPS)
    }

    #[inline]
    pub(crate) fn once_with(
        &self,
        [first, second, vector]: [&[f32]; 3],
        margin: f32,
        inside_slops: f32,
    ) -> Option<R> {
        let (columns, mut out) = ([row(first), row(second), row(vector)], [None]);
        let job = Job::new(columns, self.is_swapped, margin, Backend::SCALAR);
        (self.run)(&Job { inside_slops, ..job }, &mut out);
        let [answer] = out;
        answer
    }
}

/// Pairs for a kernel. The columns reach as far as its results, and at least fill the lanes.
struct Job<'a> {
    /// The caller's first shape, the second, and the vector.
    columns: [AnyColumns<'a>; 3],
    is_swapped: bool,
    margin: f32,
    /// As in a [`Motion`](crate::kernel::Motion).
    inside_slops: f32,
    backend: Backend,
}

impl<'a> Job<'a> {
    #[inline]
    fn new(columns: [AnyColumns<'a>; 3], is_swapped: bool, margin: f32, backend: Backend) -> Self {
        Self {
            columns,
            is_swapped,
            margin: math::max(margin, 0.0),
            inside_slops: INSIDE_SLOPS,
            backend,
        }
    }

    /// Gives `answer` each group of shapes in the kernel's order, its vectors, and its part of `out`.
    #[inline(always)]
    fn for_each_group<L: Lanes, A: Layout, B: Layout, R>(
        &self,
        out: &mut [R],
        answer: impl Fn(&A::WideTwin<L>, &B::WideTwin<L>, Wide3<L>, &mut [R]),
    ) {
        let [a, b] = [
            &self.columns[usize::from(self.is_swapped)],
            &self.columns[usize::from(!self.is_swapped)],
        ];
        let (Some(a), Some(b)) = (a.groups::<L>(), b.groups::<L>()) else { return };
        let (vectors, last) = (self.columns[2].groups::<L>(), out.len().saturating_sub(L::WIDTH));
        for start in (0..out.len()).step_by(L::WIDTH) {
            let first = start.min(last);
            let vector = inlined!(|column| match &vectors {
                Some(vectors) => vectors.load(column, first),
                None => L::zero(),
            });
            answer(
                &Twin::read(inlined!(|column| a.load(column, first))),
                &Twin::read(inlined!(|column| b.load(column, first))),
                Twin::read(vector),
                out.get_mut(first..).assured(),
            );
        }
    }
}

#[inline(always)]
fn separations<A: Contacts<B>, B: Core>(job: &Job, out: &mut [Option<Separation>]) {
    dispatch!(job.backend, L => job.for_each_group::<L, A, B, _>(out, inlined!(|a, b, _, out| {
        let separation = A::separation(a, b);
        let lanes = a.is_valid() & b.is_valid() & separation.is_within(job.margin);
        store_separations(&if job.is_swapped { separation.swapped() } else { separation }, lanes, out);
    })));
}

#[inline(always)]
fn manifolds<A: Contacts<B>, B: Core>(job: &Job, out: &mut [Option<Manifold>]) {
    dispatch!(job.backend, L => job.for_each_group::<L, A, B, _>(out, inlined!(|a, b, _, out| {
        let mut manifold = A::manifold(a, b, job.margin);
        if job.is_swapped {
            manifold = manifold.swapped();
        }
        store_manifolds(&manifold, a.is_valid() & b.is_valid(), out);
    })));
}

#[inline(always)]
fn sweeps<A: Contacts<B>, B: Core>(job: &Job, out: &mut [Option<ShapeHit>]) {
    dispatch!(job.backend, L => job.for_each_group::<L, A, B, _>(out, inlined!(|a, b, motion, out| {
        store_hits(&hit::<L, A, B>(a, b, motion, job.inside_slops, !job.is_swapped), out);
    })));
}

macro_rules! kernel {
    ($loop:ident::<$($shape:ty),*>, $answer:ty, $fields:expr) => {{
        #[cfg_attr(not(precompile), inline)]
        #[cfg_attr(precompile, inline(never))]
        fn run(job: &Job, out: &mut [Option<$answer>]) {
            $loop::<$($shape),*>(job, out);
        }
        Kernel { run, fields: $fields, is_swapped: false }
    }};
}

/// Gives a pair the kernels of another pair, maybe swapped.
macro_rules! borrow {
    ($($a:ty, $b:ty => $first:ty, $second:ty $(, $swapped:ident)?;)*) => {$(
        impl Collides<$b> for $a {}

        impl Kernels<$b> for $a {
            type SecondShape = $b;

            const SEPARATION_KERNEL: Kernel<Separation> =
                <$first as Kernels<$second>>::SEPARATION_KERNEL$(.$swapped())?;
            const MANIFOLD_KERNEL: Kernel<Manifold> = <$first as Kernels<$second>>::MANIFOLD_KERNEL$(.$swapped())?;
            const SWEEP_KERNEL: Kernel<ShapeHit> = <$first as Kernels<$second>>::SWEEP_KERNEL$(.$swapped())?;
        }
    )*};
}

/// Each shape has kernels with those on its right, and maybe with itself.
macro_rules! table {
    ($($a:ty $(, $itself:ident)?: $($b:ty),*;)*) => {$(
        $(table!(@$itself $a, $a);)?
        $(
            table!(@itself $a, $b);
            borrow!($b, $a => $a, $b, swapped;);
        )*
    )*};
    (@itself $a:ty, $b:ty) => {
        impl Collides<$b> for $a {}

        impl Kernels<$b> for $a {
            type SecondShape = $b;

            const SEPARATION_KERNEL: Kernel<Separation> =
                kernel!(separations::<$a, $b>, Separation, [<$a>::FIELDS, <$b>::FIELDS, 0]);
            const MANIFOLD_KERNEL: Kernel<Manifold> =
                kernel!(manifolds::<$a, $b>, Manifold, [<$a>::FIELDS, <$b>::FIELDS, 0]);
            const SWEEP_KERNEL: Kernel<ShapeHit> =
                kernel!(sweeps::<$a, $b>, ShapeHit, [<$a>::FIELDS, <$b>::FIELDS, Vec3::FIELDS]);
        }
    };
}

table! {
    Aabb, itself: Obb, Triangle, Capsule, Sphere;
    Obb, itself: Triangle, Capsule, Sphere;
    Triangle: Capsule, Sphere;
    Capsule, itself: Sphere;
    Sphere, itself: ;
}

macro_rules! points {
    ($($shape:ident),*) => {
        borrow!(Vec3, Vec3 => Sphere, Sphere;);
        $(borrow!(Vec3, $crate::$shape => Sphere, $crate::$shape; $crate::$shape, Vec3 => $crate::$shape, Sphere;);)*
    };
}

with_volumes!(points!(Triangle,));
