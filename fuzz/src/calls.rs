//! Sequences of API calls, against the plain twin.

use dbmf::Kernel;
use dbmf_planted::Random;

use crate::plain::script::Script;
use crate::plain::trial::Trial;

pub(crate) fn trial(bytes: &[u8]) -> Trial {
    let kernels: Vec<Kernel> = Kernel::available().collect();
    Trial::run(&Script::from_bytes(bytes), kernels[bytes.len() % kernels.len()])
}

/// Says whether the calls left any factor.
pub fn run(bytes: &[u8]) -> bool {
    trial(bytes).subject.stats().rank > 0
}

pub fn samples() -> Vec<Vec<u8>> {
    let mut random = Random::new(1);
    (0..24).map(|_| (0..60).map(|_| random.bits() as u8).collect()).collect()
}
