//! The table of kernels: a loop for each pair of shapes and each question.
//!
//! No loop is generic, so all can be precompiled. A program links only those that it names.

use super::group;
use super::results::{Manifold, Separation, ShapeHit, store_hits};
use super::rows::{AnyColumns, Rows, for_each_block, row};
use crate::fixed::Assured;
use crate::kernel::{Bounded, Contacts, Core, Intersects, Reaches, hit};
use crate::lanes::{Backend, Lanes, Mask, Wide3, dispatch, inlined};
use crate::math::Vec3;
use crate::math::tolerance::INSIDE_SLOPS;
use crate::shape::{
    Aabb, Capsule, Cylinder, Layout, Obb, Shape, Sphere, Triangle, Twin, with_volumes,
};

/// Marks the pairs of shapes that have separations, manifolds and casts in lanes: any two of point, volume
/// and triangle, but for two triangles. This trait is sealed.
#[diagnostic::on_unimplemented(message = "widehit has no contacts between `{Self}` and `{Other}`")]
pub trait Collides<Other: Shape>: Bounded + Kernels<Other> {
    /// As for [`Sphere::separation`].
    #[inline]
    fn separation(&self, other: &Other) -> Option<Separation> {
        self.one_separation(other, f32::INFINITY, false)
    }

    /// As for [`Sphere::manifold`].
    #[inline]
    fn manifold(&self, other: &Other, margin: f32) -> Option<Manifold> {
        self.one_manifold(other, margin, false)
    }

    /// As for [`Sphere::sweep_against`].
    #[inline]
    fn sweep_against(&self, motion: impl Into<Vec3>, target: &Other) -> Option<ShapeHit> {
        Self::SWEEP_KERNEL
            .once([self.fields(), target.fields(), motion.into().fields()], INSIDE_SLOPS)
    }
}

macro_rules! colliders {
    ($($volume:ident),*) => {
        /// Marks what has contacts with every kind of shape in a tree or a level: points and volumes.
        /// This trait is sealed.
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

    const TOUCH_KERNEL: Kernel<()>;
    const SEPARATION_KERNEL: Kernel<Separation>;
    const MANIFOLD_KERNEL: Kernel<Manifold>;
    const SWEEP_KERNEL: Kernel<ShapeHit>;

    /// The separation of one pair, as the kernel gives it. If `is_swapped`, the result has `other` as its first shape.
    fn one_separation(&self, other: &Other, margin: f32, is_swapped: bool) -> Option<Separation>;
    fn one_manifold(&self, other: &Other, margin: f32, is_swapped: bool) -> Option<Manifold>;
}

/// The result of a contact query, whose type selects the kernel: `()` for overlap, a separation, a manifold or a hit.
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

answers!(() => TOUCH_KERNEL, Separation => SEPARATION_KERNEL, Manifold => MANIFOLD_KERNEL, ShapeHit => SWEEP_KERNEL);

/// The loop that computes one kind of result, `R`, for pairs of two given types of shape.
#[derive(Clone, Copy)]
pub(crate) struct Kernel<R> {
    run: fn(&Job, &mut [Option<R>]),
    /// The number of columns of the first shape, of the second, and of the argument, which is a margin or a motion.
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
        let [first, second, argument] = self.fields;
        Self { run: self.run, fields: [second, first, argument], is_swapped: true }
    }

    /// Answers as many pairs as `out` has slots.
    #[inline]
    pub(crate) fn run(&self, sources: &[Rows; 3], backend: Backend, out: &mut [Option<R>]) {
        // One pair is fastest in scalar code. Two or more are faster in SIMD, even with up to three lanes idle.
        let backend = backend.narrowed(if out.len() > 1 { out.len() + 3 } else { 1 });
        let (mut fields, mut common) = (self.fields, None);
        if let Rows::One(argument) = sources[2] {
            (fields[2], common) = (0, Some(widened(argument)));
        }
        for_each_block(sources, fields, out.len(), backend, &mut |columns, rows| {
            let job = Job {
                columns,
                common,
                is_swapped: self.is_swapped,
                inside_slops: INSIDE_SLOPS,
                backend,
            };
            (self.run)(&job, out.get_mut(rows).assured());
        });
    }

    /// Runs the loop on one pair. Only a sweep reads `inside_slops`.
    #[inline]
    pub(crate) fn once(
        &self,
        [first, second, argument]: [&[f32]; 3],
        inside_slops: f32,
    ) -> Option<R> {
        let (columns, mut out) = (&[row(first), row(second), row(argument)], [None]);
        let job = Job {
            columns,
            common: None,
            is_swapped: self.is_swapped,
            inside_slops,
            backend: Backend::SCALAR,
        };
        (self.run)(&job, &mut out);
        let [answer] = out;
        answer
    }
}

/// A run of pairs for a kernel. The columns have a row for each result, and at least enough to fill a register.
struct Job<'a> {
    /// The caller's first shape, the second, and the argument.
    columns: &'a [AnyColumns<'a>; 3],
    /// The argument, if all pairs share one. Its columns are then unused.
    common: Option<Vec3>,
    is_swapped: bool,
    /// The depth, in slops, beyond which a sweep starts inside, as in a [`Motion`](crate::kernel::Motion).
    inside_slops: f32,
    backend: Backend,
}

impl Job<'_> {
    /// Gives `answer` each group of shapes in the kernel's order, its arguments, and its part of `out`. A margin is the
    /// first column of an argument.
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
        let arguments = self.columns[2].groups::<L>().filter(|_| self.common.is_none());
        let (common, last) =
            (self.common.unwrap_or(Vec3::ZERO).wide::<L>(), out.len().saturating_sub(L::WIDTH));
        for start in (0..out.len()).step_by(L::WIDTH) {
            let first = start.min(last);
            let argument = match &arguments {
                Some(arguments) => Twin::read(inlined!(|column| arguments.load(column, first))),
                None => common,
            };

            answer(
                &Twin::read(inlined!(|column| a.load(column, first))),
                &Twin::read(inlined!(|column| b.load(column, first))),
                argument,
                out.get_mut(first..).assured(),
            );
        }
    }
}

/// The loop of the overlap test. With a margin, it passes all pairs that are within the margin, and some that are a
/// little farther apart. No shape may be empty.
#[inline(always)]
fn touches<A: Intersects<B> + Core, B: Shape + Core>(job: &Job, out: &mut [Option<()>]) {
    dispatch!(job.backend, L => job.for_each_group::<L, A, B, _>(out, inlined!(|a, b, margin, out| {
        let (mut a, mut b, half) = (*a, *b, margin.x.scale(0.5));
        if !half.gt(L::zero()).none() {
            (a, b) = (A::grown(&a, half), B::grown(&b, half));
        }
        let lanes = A::overlap::<L>(&a, &b).bits();
        for (lane, slot) in out.iter_mut().take(L::WIDTH).enumerate() {
            *slot = (lanes >> lane & 1 == 1).then_some(());
        }
    })));
}

#[inline(always)]
fn separations<A: Contacts<B>, B: Core>(job: &Job, out: &mut [Option<Separation>]) {
    dispatch!(job.backend, L => job.for_each_group::<L, A, B, _>(out, inlined!(|a, b, margin, out| {
        group::separations::<L, A, B>(a, b, margin.x, job.is_swapped, out);
    })));
}

#[inline(always)]
fn manifolds<A: Contacts<B>, B: Core>(job: &Job, out: &mut [Option<Manifold>]) {
    dispatch!(job.backend, L => job.for_each_group::<L, A, B, _>(out, inlined!(|a, b, margin, out| {
        group::manifolds::<L, A, B>(a, b, margin.x, job.is_swapped, out);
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

/// Defines a method for one pair, with its own copy of the kernel: scalar if `$lanes` is `short`, and SIMD if it is
/// `long`. Without SIMD the method calls the loop instead, so that firmware holds one copy.
macro_rules! one {
    ($name:ident, $kernel:ident, $answer:ty, $group:ident::<$a:ty, $b:ty>, $lanes:ident) => {
        #[cfg_attr(not(precompile), inline)]
        #[cfg_attr(precompile, inline(never))]
        fn $name(&self, other: &$b, margin: f32, is_swapped: bool) -> Option<$answer> {
            if f32::SHORT_CIRCUIT {
                let (kernel, mut fields) = (<$a as Kernels<$b>>::$kernel, [self.fields(), other.fields(), &[margin]]);
                fields.swap(0, usize::from(is_swapped));
                return Kernel { is_swapped, ..kernel }.once(fields, INSIDE_SLOPS);
            }
            let mut out = [None];
            one!(@$lanes L => {
                group::$group::<L, $a, $b>(&self.wide(), &other.wide(), L::splat(margin), is_swapped, &mut out)
            });
            out[0]
        }
    };
    // A short kernel is scalar and inlined in the caller, since a call would cost as much as the kernel.
    (@short $lanes:ident => $work:expr) => {{
        type $lanes = f32;
        $work
    }};
    // A long kernel gets the pair in every lane. SIMD selects without the branches that scalar code would mispredict.
    (@long $lanes:ident => $work:expr) => {
        dispatch!(Backend::best(), $lanes => $work)
    };
}

/// Gives a pair the kernels of another pair, maybe swapped.
macro_rules! borrow {
    ($($a:ty, $b:ty => $first:ty, $second:ty $(, $swapped:ident)?;)*) => {$(
        impl Collides<$b> for $a {}

        impl Kernels<$b> for $a {
            type SecondShape = $b;

            const TOUCH_KERNEL: Kernel<()> = <$first as Kernels<$second>>::TOUCH_KERNEL$(.$swapped())?;
            const SEPARATION_KERNEL: Kernel<Separation> =
                <$first as Kernels<$second>>::SEPARATION_KERNEL$(.$swapped())?;
            const MANIFOLD_KERNEL: Kernel<Manifold> = <$first as Kernels<$second>>::MANIFOLD_KERNEL$(.$swapped())?;
            const SWEEP_KERNEL: Kernel<ShapeHit> = <$first as Kernels<$second>>::SWEEP_KERNEL$(.$swapped())?;

            borrow!(@one_separation, Separation, $b => $first, $second $(, $swapped)?);
            borrow!(@one_manifold, Manifold, $b => $first, $second $(, $swapped)?);
        }
    )*};
    (@$name:ident, $answer:ty, $b:ty => $first:ty, $second:ty) => {
        #[inline]
        fn $name(&self, other: &$b, margin: f32, is_swapped: bool) -> Option<$answer> {
            widened::<$first>(self.fields()).$name(&widened::<$second>(other.fields()), margin, is_swapped)
        }
    };
    (@$name:ident, $answer:ty, $b:ty => $first:ty, $second:ty, swapped) => {
        #[inline]
        fn $name(&self, other: &$b, margin: f32, is_swapped: bool) -> Option<$answer> {
            other.$name(self, margin, !is_swapped)
        }
    };
}

/// Implements the kernels of each shape with those on its right, in both orders, and maybe with itself. `short` or
/// `long` tells whether a call for one pair runs in scalar code or in SIMD.
macro_rules! table {
    ($($a:ty $(, itself $own:ident)?: $($b:ident $lanes:ident),*;)*) => {$(
        $(table!(@$own $a, $a);)?
        $(
            table!(@$lanes $a, $b);
            borrow!($b, $a => $a, $b, swapped;);
        )*
    )*};
    (@$lanes:ident $a:ty, $b:ty) => {
        impl Collides<$b> for $a {}

        impl Kernels<$b> for $a {
            type SecondShape = $b;

            const TOUCH_KERNEL: Kernel<()> = kernel!(touches::<$a, $b>, (), [<$a>::FIELDS, <$b>::FIELDS, 1]);
            const SEPARATION_KERNEL: Kernel<Separation> =
                kernel!(separations::<$a, $b>, Separation, [<$a>::FIELDS, <$b>::FIELDS, 1]);
            const MANIFOLD_KERNEL: Kernel<Manifold> =
                kernel!(manifolds::<$a, $b>, Manifold, [<$a>::FIELDS, <$b>::FIELDS, 1]);
            const SWEEP_KERNEL: Kernel<ShapeHit> =
                kernel!(sweeps::<$a, $b>, ShapeHit, [<$a>::FIELDS, <$b>::FIELDS, Vec3::FIELDS]);

            one!(one_separation, SEPARATION_KERNEL, Separation, separations::<$a, $b>, $lanes);
            one!(one_manifold, MANIFOLD_KERNEL, Manifold, manifolds::<$a, $b>, $lanes);
        }
    };
}

table! {
    Aabb, itself short: Obb long, Triangle long, Cylinder long, Capsule long, Sphere short;
    Obb, itself long: Triangle long, Cylinder long, Capsule long, Sphere short;
    Triangle: Cylinder long, Capsule long, Sphere long;
    Cylinder, itself long: Capsule long, Sphere short;
    Capsule, itself short: Sphere short;
    Sphere, itself short: ;
}

/// Builds an `S` from `fields`, with zeros for any that are missing. That turns a point into a sphere of zero radius.
#[inline(always)]
fn widened<S: Layout>(fields: &[f32]) -> S {
    S::from_fields(inlined!(|field| fields.get(field).copied().unwrap_or(0.0)))
}

macro_rules! points {
    ($($shape:ident),*) => {
        borrow!(Vec3, Vec3 => Sphere, Sphere;);
        $(borrow!(Vec3, $crate::$shape => Sphere, $crate::$shape; $crate::$shape, Vec3 => $crate::$shape, Sphere;);)*
    };
}

with_volumes!(points!(Triangle,));
