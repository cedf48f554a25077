//! Choosing an instruction set at run time, without std.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Level {
    /// What every CPU of the target has. On aarch64 that includes NEON.
    Baseline,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

/// An instruction set that this CPU has. Kernels differ in speed only, never in results.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kernel(pub(super) Level);

impl Kernel {
    /// Every kernel that this CPU can run, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        let levels = [
            (Level::Baseline, true),
            #[cfg(target_arch = "x86_64")]
            (Level::Avx2, x86::has_avx2()),
            #[cfg(target_arch = "x86_64")]
            (Level::Avx512, x86::has_avx2() && x86::has_avx512()),
        ];
        levels.into_iter().filter_map(|(level, present)| present.then_some(Self(level)))
    }

    /// The fastest kernel, which every model starts with.
    pub fn best() -> Self {
        Self::available().last().unwrap_or(Self(Level::Baseline))
    }

    /// `"avx512"`, `"avx2"`, `"neon"` or `"baseline"`.
    pub fn name(self) -> &'static str {
        match self.0 {
            Level::Baseline if cfg!(target_feature = "neon") => "neon",
            Level::Baseline => "baseline",
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => "avx2",
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => "avx512",
        }
    }

    /// Runs `routine` with this kernel's instructions. Only inlined code gets them, so mark the closure and what it
    /// calls `#[inline(always)]`.
    #[inline(always)]
    pub(crate) fn run<R>(self, routine: impl FnOnce() -> R) -> R {
        self.run_as(
            #[inline(always)]
            |_| routine(),
        )
    }

    /// The same, and hands `routine` this kernel as a constant, so that the choices in its methods are compiled away.
    #[inline(always)]
    pub(crate) fn run_as<R>(self, routine: impl FnOnce(Self) -> R) -> R {
        match self.0 {
            Level::Baseline => baseline(routine),
            // SAFETY: only `available` makes this level, after asking the CPU.
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => unsafe { x86::with_avx2(routine) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => unsafe { x86::with_avx512(routine) },
        }
    }
}

/// Out of line like the other copies, so that callers stay small.
#[inline(never)]
fn baseline<R>(routine: impl FnOnce(Kernel) -> R) -> R {
    routine(Kernel(Level::Baseline))
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::{Kernel, Level};

    cpufeatures::new!(avx2, "avx2", "bmi1", "bmi2", "popcnt");
    cpufeatures::new!(avx512, "avx512f", "avx512bw", "avx512dq", "avx512vl", "avx512vpopcntdq");

    pub fn has_avx2() -> bool {
        avx2::get()
    }

    pub fn has_avx512() -> bool {
        avx512::get()
    }

    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
    pub fn with_avx2<R>(routine: impl FnOnce(Kernel) -> R) -> R {
        routine(Kernel(Level::Avx2))
    }

    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
    #[target_feature(enable = "avx512f,avx512bw,avx512dq,avx512vl,avx512vpopcntdq")]
    pub fn with_avx512<R>(routine: impl FnOnce(Kernel) -> R) -> R {
        routine(Kernel(Level::Avx512))
    }
}
