//! Making, setting and destroying a model.

use core::ffi::c_char;

use super::arguments::{Growable, choose, given, out};
use super::callbacks::{dbmf_memory, memory_of};
use super::handle::Opaque;
use super::status::{Outcome, boundary, dbmf_error, dbmf_status, reporting};
use crate::error::Result;
use crate::kernels::Kernel;
use crate::model::{HostBytes, Model};
use crate::options::{Options, Policy, Rank};

/// A binary matrix, and a Boolean factorization of it that follows every change.
pub struct dbmf_model;

/// A model, with the host's bytes from the snapshot that it was loaded from.
pub(super) struct Hosted {
    pub model: Model,
    pub host_bytes: Option<HostBytes>,
}

impl Opaque for dbmf_model {
    type Value = Hosted;
}

impl Hosted {
    pub fn into_handle(self) -> Result<*mut dbmf_model> {
        dbmf_model::make(self.model.heap().clone(), self)
    }
}

/// The three ways in, as on [`super::handle::Handle`]. `pointer` is null or a living model.
impl dbmf_model {
    #[inline(always)]
    pub(super) unsafe fn read<'a>(pointer: *const Self) -> Outcome<&'a Model> {
        // SAFETY: the caller's promise.
        Ok(&unsafe { Self::handle(pointer) }?.read()?.model)
    }

    pub(super) unsafe fn pin<R>(pointer: *const Self, body: impl FnOnce(&Model) -> Result<R>) -> Outcome<R> {
        // SAFETY: the caller's promise.
        unsafe { Self::handle(pointer) }?.pin(|hosted| Ok(body(&hosted.model)?))
    }

    #[inline(always)]
    pub(super) unsafe fn change<R>(pointer: *mut Self, body: impl FnOnce(&mut Model) -> Result<R>) -> Outcome<R> {
        // SAFETY: the caller's promise.
        unsafe { Self::handle(pointer) }?.change(|hosted| Ok(body(&mut hosted.model)?))
    }
}

/// What the factors do after an event.
#[repr(u32)]
pub enum dbmf_policy {
    /// Starts from nothing, settles after each event, and replaces weak factors by better ones.
    DBMF_ADAPTIVE = 0,
    /// The paper's Algorithm 1: grows the factors that a fit or the host gave it, and makes none itself.
    DBMF_ONLINE = 1,
}

pub type raw_policy = u32;

/// The settings of a model.
#[repr(C)]
pub struct dbmf_options {
    pub size: u32,
    /// The most factors, from 1 to 4,096. Required, except with `auto_rank`, where the default is 512.
    pub rank: u32,
    /// Nonzero: keep only as many factors as shorten the description length.
    pub auto_rank: u32,
    pub policy: raw_policy,
    /// The work that an event earns the adaptive policy, in percent, up to 1,000,000. Default 100.
    pub effort: u32,
    /// The price of an uncovered 1, up to 1,000. Default 1.
    pub miss_cost: u32,
    /// The price of a covered 0, up to 1,000. Default 1.
    pub extra_cost: u32,
    /// Nonzero: never cover a 0.
    pub tiling: u32,
    /// Refine in full after this many additions. Default: never.
    pub refine_every: u64,
    /// The same events and seed give the same factors everywhere.
    pub seed: u64,
}

// SAFETY: as the trait says.
unsafe impl Growable for dbmf_options {}

impl dbmf_options {
    fn get(self) -> Result<Options> {
        let rank = match self.auto_rank {
            0 => Rank::Fixed(self.rank),
            _ => given(self.rank).map_or(Rank::AUTO, |max| Rank::Auto { max }),
        };
        let policies =
            [(dbmf_policy::DBMF_ADAPTIVE as u32, Policy::Adaptive), (dbmf_policy::DBMF_ONLINE as u32, Policy::Online)];
        let default = Options::new(rank);
        Ok(Options {
            rank,
            policy: choose(self.policy, policies, "the policy is DBMF_ADAPTIVE or DBMF_ONLINE")?,
            effort: given(self.effort).unwrap_or(default.effort),
            miss_cost: given(self.miss_cost).unwrap_or(default.miss_cost),
            extra_cost: given(self.extra_cost).unwrap_or(default.extra_cost),
            tiling: self.tiling != 0,
            refine_every: self.refine_every,
            seed: self.seed,
        })
    }

    fn of(options: Options) -> Self {
        let Options { rank, policy, effort, miss_cost, extra_cost, tiling, refine_every, seed } = options;
        let policy = match policy {
            Policy::Adaptive => dbmf_policy::DBMF_ADAPTIVE,
            Policy::Online => dbmf_policy::DBMF_ONLINE,
        } as u32;
        let (rank, auto_rank, tiling) = (rank.most(), matches!(rank, Rank::Auto { .. }).into(), tiling.into());
        Self { size: 0, rank, auto_rank, policy, effort, miss_cost, extra_cost, tiling, refine_every, seed }
    }
}

/// The library's version, such as "1.2.3".
#[unsafe(no_mangle)]
pub extern "C" fn dbmf_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The instruction set in use: "avx512", "avx2", "neon" or "baseline". Results never depend on it.
#[unsafe(no_mangle)]
pub extern "C" fn dbmf_kernel() -> *const c_char {
    let in_use = Kernel::best().name().as_bytes();
    [c"avx512", c"avx2", c"neon"].into_iter().find(|name| name.to_bytes() == in_use).unwrap_or(c"baseline").as_ptr()
}

/// Makes an empty model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_create(
    options: *const dbmf_options,
    memory: *const dbmf_memory,
    model: *mut *mut dbmf_model,
    error: *mut dbmf_error,
) -> dbmf_status {
    // SAFETY: the C contract.
    unsafe {
        reporting(error, || {
            let (handle, options) = (out(model)?, dbmf_options::read(options)?.get()?);
            let model = Model::with_memory(options, memory_of(memory)?)?;
            handle.write(Hosted { model, host_bytes: None }.into_handle()?);
            Ok(())
        })
    }
}

/// Frees a model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_destroy(model: *mut dbmf_model) -> dbmf_status {
    // SAFETY: the C contract.
    boundary(|| unsafe { dbmf_model::destroy(model) })
}

/// Reads the settings, with the defaults filled in.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_get_options(model: *const dbmf_model, options: *mut dbmf_options) -> dbmf_status {
    // SAFETY: the C contract.
    boundary(|| unsafe { Ok(dbmf_options::of(dbmf_model::read(model)?.options()).write(options)?) })
}

/// Replaces the settings. A lower rank drops the weakest factors at once, new costs recount the model, and tiling can be
/// turned on only while no 0 is covered.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn dbmf_set_options(
    model: *mut dbmf_model,
    options: *const dbmf_options,
    error: *mut dbmf_error,
) -> dbmf_status {
    // SAFETY: the C contract.
    unsafe {
        reporting(error, || {
            let options = dbmf_options::read(options)?.get()?;
            dbmf_model::change(model, |model| model.set_options(options))
        })
    }
}
