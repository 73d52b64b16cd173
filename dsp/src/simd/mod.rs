//! The back ends. A kernel is written once over [`Lanes`], and [`dispatch!`] compiles it for each of them.

#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
pub(crate) mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod lanes;
#[cfg(target_arch = "aarch64")]
pub(crate) mod neon;
mod prefetch;
#[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
pub(crate) mod scalar;
#[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
pub(crate) mod simd128;
#[cfg(target_arch = "x86_64")]
pub(crate) mod sse2;
mod walk;

use std::fmt;
use std::str::FromStr;

pub(crate) use lanes::{LANES, Lanes, VECTORS, from_frames, sum_lanes, to_frames, vectors, vectors_mut};
pub use prefetch::prefetch;
pub(crate) use walk::{PHASES, SincTable, Walk};

use crate::resample::Tables;

/// An instruction set. All give the same bits, and differ only in speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Simd {
    /// Portable Rust, and the definition that the others are held to.
    Scalar,
    /// Every x86-64 processor.
    Sse2,
    /// x86-64 processors since about 2013.
    Avx2,
    /// AMD's from Zen 4 on, and Intel's server processors from Ice Lake on.
    Avx512,
    /// Every 64-bit Arm processor.
    Neon,
    /// WebAssembly, if it is built with `-C target-feature=+simd128`. Such a module has no other kernels.
    Simd128,
}

impl Simd {
    /// Every back end, slowest first.
    pub const ALL: [Self; 6] = [Self::Scalar, Self::Sse2, Self::Avx2, Self::Avx512, Self::Neon, Self::Simd128];

    /// The fastest that this processor runs.
    pub fn detect() -> Self {
        Self::ALL.into_iter().rfind(|simd| simd.is_supported()).unwrap_or(Self::Scalar)
    }

    /// Whether this processor runs it.
    pub fn is_supported(self) -> bool {
        match self {
            Self::Scalar => true,
            Self::Sse2 => cfg!(target_arch = "x86_64"),
            Self::Neon => cfg!(target_arch = "aarch64"),
            Self::Simd128 => cfg!(all(target_arch = "wasm32", target_feature = "simd128")),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2 => {
                is_x86_feature_detected!("avx2") && is_x86_feature_detected!("bmi1") && is_x86_feature_detected!("bmi2")
            }
            #[cfg(target_arch = "x86_64")]
            Self::Avx512 => Self::Avx2.is_supported() && avx512::is_supported(),
            #[cfg(not(target_arch = "x86_64"))]
            Self::Avx2 | Self::Avx512 => false,
        }
    }

    /// The lower-case name, which [`FromStr`] reads back.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scalar => "scalar",
            Self::Sse2 => "sse2",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
            Self::Neon => "neon",
            Self::Simd128 => "simd128",
        }
    }
}

impl Default for Simd {
    fn default() -> Self {
        Self::detect()
    }
}

impl fmt::Display for Simd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Simd {
    type Err = UnknownSimd;

    /// Reads a back end's name, or `auto` for [`Simd::detect`].
    fn from_str(text: &str) -> Result<Self, UnknownSimd> {
        let named = Self::ALL.into_iter().find(|simd| text.eq_ignore_ascii_case(simd.name()));
        named.or_else(|| text.eq_ignore_ascii_case("auto").then(Self::detect)).ok_or_else(|| UnknownSimd(text.into()))
    }
}

/// A name that is no back end's.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnknownSimd(String);

impl fmt::Display for UnknownSimd {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "unknown instruction set {:?}; expected auto, scalar, sse2, avx2, avx512, neon or simd128", self.0)
    }
}

impl std::error::Error for UnknownSimd {}

/// The kernels of one back end. Holding one proves that the processor runs it.
#[derive(Clone, Copy)]
pub struct Kernels {
    simd: Simd,
    pub(crate) tables: &'static Tables,
}

impl Kernels {
    /// `None` if this processor lacks `simd`. The first call builds the tables, so make it off the audio thread.
    pub fn new(simd: Simd) -> Option<Self> {
        simd.is_supported().then(|| Self { simd, tables: Tables::get() })
    }

    /// The fastest kernels that this processor runs.
    pub fn detect() -> Self {
        Self { simd: Simd::detect(), tables: Tables::get() }
    }

    /// The back end in use.
    #[inline]
    pub fn simd(self) -> Simd {
        self.simd
    }
}

impl fmt::Debug for Kernels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Kernels").field(&self.simd).finish()
    }
}

/// Makes a method of [`Kernels`] from the free function of the same name, which is generic over [`Lanes`].
///
/// That function, and whatever it passes vectors to, must be `#[inline(always)]` and use no closure on vectors:
/// code that is left out of line is compiled without the back end's instructions, and crawls.
macro_rules! dispatch {
    ($($(#[$meta:meta])* $vis:vis fn $name:ident($($arg:ident: $type:ty),* $(,)?) $(-> $output:ty)?;)+) => {
        #[allow(unsafe_code)]
        impl $crate::Kernels {$(
            $(#[$meta])*
            #[inline]
            $vis fn $name(self, $($arg: $type),*) $(-> $output)? {
                // Not generic, so that it is compiled here, for speed, though its callers are compiled for size.
                #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
                #[inline(never)]
                fn simd128($($arg: $type),*) $(-> $output)? {
                    $name::<$crate::simd::simd128::Simd128>($($arg),*)
                }
                #[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
                #[inline(never)]
                fn baseline<V: $crate::simd::Lanes>($($arg: $type),*) $(-> $output)? {
                    $name::<V>($($arg),*)
                }
                #[cfg(target_arch = "x86_64")]
                #[target_feature(enable = "avx2,bmi1,bmi2")]
                fn avx2($($arg: $type),*) $(-> $output)? {
                    $name::<$crate::simd::avx2::Avx2>($($arg),*)
                }
                match self.simd() {
                    #[cfg(target_arch = "x86_64")]
                    // SAFETY: `Kernels` is only made for a back end that the processor supports.
                    $crate::Simd::Avx2 | $crate::Simd::Avx512 => unsafe { avx2($($arg),*) },
                    #[cfg(target_arch = "x86_64")]
                    $crate::Simd::Sse2 => baseline::<$crate::simd::sse2::Sse2>($($arg),*),
                    #[cfg(target_arch = "aarch64")]
                    $crate::Simd::Neon => baseline::<$crate::simd::neon::Neon>($($arg),*),
                    #[cfg(all(target_arch = "wasm32", target_feature = "simd128"))]
                    _ => simd128($($arg),*),
                    #[cfg(not(all(target_arch = "wasm32", target_feature = "simd128")))]
                    _ => baseline::<$crate::simd::scalar::Scalar>($($arg),*),
                }
            }
        )+}
    };
}
pub(crate) use dispatch;
