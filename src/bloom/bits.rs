//! The bit array, and where a membership falls in it. The hashing is part of the blob's format.

use twox_hash::XxHash64;

use crate::error::{Error, Result};
use crate::memory::{Heap, List};
use crate::random::{Random, mix};
use crate::state::{Id, Side};

/// The hash of a line, which serves for all factors.
#[derive(Clone, Copy)]
pub(super) struct LineHash(u64);

impl LineHash {
    #[inline]
    pub fn of(side: Side, id: Id<'_>) -> Self {
        Self(match id {
            Id::Key(key) => XxHash64::oneshot(side as u64, &key.to_le_bytes()),
            Id::Name(name) => XxHash64::oneshot(2 + side as u64, name),
        })
    }
}

pub(super) struct BitArray {
    /// Never empty.
    pub bytes: List<u8>,
    /// The bits that a membership sets.
    pub probes: u32,
    /// How many bits are set.
    pub set: u64,
}

/// The number of probes that needs the fewest bits at this rate.
pub(super) fn probes_for(rate: f64) -> u32 {
    libm::round(-libm::log2(rate)) as u32
}

/// The share of set bits at which false positives reach this rate.
pub(super) fn fill_for(rate: f64) -> f64 {
    libm::pow(rate, 1.0 / f64::from(probes_for(rate)))
}

impl BitArray {
    /// An empty array that is expected to reach `rate` at `memberships`.
    pub fn new(heap: &Heap, rate: f64, memberships: u64) -> Result<Self> {
        let probes = probes_for(rate);
        let bits = memberships as f64 * f64::from(probes) / -libm::log(1.0 - fill_for(rate));
        let len = usize::try_from(bits as u64 / 8 + 1).map_err(|_| Error::OutOfMemory)?;
        Ok(Self { bytes: List::filled(heap, len, 0)?, probes, set: 0 })
    }

    #[inline]
    pub fn len(&self) -> u64 {
        self.bytes.len() as u64 * 8
    }

    /// The byte and the mask of each probe. They are independent, so that the rate holds in small arrays too.
    #[inline]
    fn places(&self, factor: u64, line: LineHash) -> impl Iterator<Item = (usize, u8)> + use<> {
        let (mut random, len) = (Random(line.0 ^ mix(factor)), self.len());
        (0..self.probes).map(move |_| random.below(len)).map(|bit| ((bit / 8) as usize, 1 << (bit % 8)))
    }

    #[inline]
    pub fn may_hold(&self, factor: u64, line: LineHash) -> bool {
        let mut probes = self.places(factor, line).map(|(byte, mask)| self.bytes[byte] & mask != 0);
        // One probe is a coin toss that no CPU can predict, while the first three together nearly always say no.
        probes.by_ref().take(3).fold(true, |all, set| all & set) && probes.all(|set| set)
    }

    /// Returns whether that set a bit.
    #[inline]
    pub fn insert(&mut self, factor: u64, line: LineHash) -> bool {
        let mut fresh = 0;
        for (byte, mask) in self.places(factor, line) {
            fresh += u64::from(self.bytes[byte] & mask == 0);
            self.bytes[byte] |= mask;
        }
        self.set += fresh;
        fresh > 0
    }

    pub fn clear(&mut self) {
        self.bytes.fill(0);
        self.set = 0;
    }

    /// The chance that all the probes of a membership that was never inserted find set bits.
    pub fn rate(&self) -> f64 {
        libm::pow(self.set as f64 / self.len() as f64, self.probes.into())
    }
}
