use core::fmt;

#[cfg(target_feature = "sse2")]
use super::avx::Avx;

/// The name of this target's four-lane back end.
const FOUR: Option<&str> = if cfg!(target_feature = "sse2") {
    Some("sse2")
} else if cfg!(all(any(target_arch = "aarch64", target_arch = "arm64ec"), target_feature = "neon"))
{
    Some("neon")
} else if cfg!(all(target_arch = "wasm32", target_feature = "simd128")) {
    Some("simd128")
} else {
    None
};

pub(super) const HAS_SIMD: bool = FOUR.is_some();

/// An instruction set that this processor has, and that queries can run on.
///
/// Every back end gives the same bits, so the choice matters only for speed. Queries use
/// [`Backend::best`] unless a `with_backend` method names another.
///
/// ```
/// use widehit::{ArrayBatch, Backend, Sphere};
///
/// let balls = ArrayBatch::<Sphere, 64>::new();
/// for backend in Backend::available() {
///     assert!(!balls.with_backend(backend).any(&Sphere::new([0.0; 3], 1.0)));
/// }
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Backend(pub(crate) InstructionSet);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum InstructionSet {
    Scalar,
    Four,
    #[cfg(target_feature = "sse2")]
    Avx(Avx),
}

impl Backend {
    /// One lane of plain `f32`, which every target has.
    pub const SCALAR: Self = Self(InstructionSet::Scalar);

    /// The widest back end of this processor.
    #[inline]
    pub fn best() -> Self {
        #[cfg(target_feature = "sse2")]
        if let Some(avx) = Avx::detect() {
            return Self(InstructionSet::Avx(avx));
        }
        if HAS_SIMD { Self(InstructionSet::Four) } else { Self::SCALAR }
    }

    /// The back ends of this processor, from the narrowest to the widest.
    pub fn available() -> impl Iterator<Item = Self> + Clone {
        [1, 4, 8].into_iter().filter_map(|lanes| {
            Some(Self::best().narrowed(lanes)).filter(|backend| backend.lanes() == lanes)
        })
    }

    /// The back end with this [`name`](Self::name), if this processor has it.
    pub fn from_name(name: &str) -> Option<Self> {
        Self::available().find(|backend| backend.name().eq_ignore_ascii_case(name))
    }

    /// One of `scalar`, `sse2`, `avx`, `neon` and `simd128`.
    pub fn name(self) -> &'static str {
        match (self.lanes(), FOUR) {
            (8, _) => "avx",
            (4, Some(name)) => name,
            _ => "scalar",
        }
    }

    /// The number of shapes tested at once.
    #[inline]
    pub fn lanes(self) -> usize {
        match self.0 {
            InstructionSet::Scalar => 1,
            InstructionSet::Four => 4,
            #[cfg(target_feature = "sse2")]
            InstructionSet::Avx(_) => 8,
        }
    }

    /// The widest back end, up to this one, that `len` shapes can fill.
    #[inline]
    pub(crate) fn narrowed(self, len: usize) -> Self {
        if len >= self.lanes() {
            self
        } else if len >= 4 {
            Self(InstructionSet::Four)
        } else {
            Self::SCALAR
        }
    }
}

impl Default for Backend {
    fn default() -> Self {
        Self::best()
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// `dispatch!(backend, L => work)` evaluates `work` with `L` as the back end's lane type.
#[cfg(any(
    target_feature = "sse2",
    all(any(target_arch = "aarch64", target_arch = "arm64ec"), target_feature = "neon"),
    all(target_arch = "wasm32", target_feature = "simd128")
))]
macro_rules! dispatch {
    ($backend:expr, $lanes:ident => $work:expr) => {{
        use $crate::lanes::{self, InstructionSet};
        match $backend.0 {
            #[cfg(target_feature = "sse2")]
            InstructionSet::Avx(avx) => avx.run(dispatch!(@on lanes::avx::F32x8, $lanes => $work)),
            // These arms are out of line, so that a program has one copy of the work, and the AVX arm does not pay for
            // their registers.
            InstructionSet::Four => <f32 as lanes::Lanes>::outlined(dispatch!(@on lanes::four::F32x4, $lanes => $work)),
            InstructionSet::Scalar => <f32 as lanes::Lanes>::outlined(dispatch!(@on f32, $lanes => $work)),
        }
    }};
    (@on $type:ty, $lanes:ident => $work:expr) => {
        lanes::inlined!(|| {
            type $lanes = $type;
            $work
        })
    };
}

#[cfg(not(any(
    target_feature = "sse2",
    all(any(target_arch = "aarch64", target_arch = "arm64ec"), target_feature = "neon"),
    all(target_arch = "wasm32", target_feature = "simd128")
)))]
macro_rules! dispatch {
    ($backend:expr, $lanes:ident => $work:expr) => {{
        let _: $crate::lanes::InstructionSet = $backend.0;
        type $lanes = f32;
        $work
    }};
}

pub(crate) use dispatch;
