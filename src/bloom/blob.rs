//! The exported form of a filter, in the same checksummed frames as a snapshot.

use super::bits::BitArray;
use super::{Bloom, MAX_BLOOM_RATE, MIN_BLOOM_RATE};
use crate::error::{Error, Result};
use crate::memory::{Heap, List, Memory};
use crate::options::MAX_RANK;
use crate::progress::Pulse;
use crate::snapshot::frames::{self, Reader, Writer};

const MAGIC: [u8; 8] = *b"dbmfBLOM";
const VERSION: u32 = 1;
const MAX_PROBES: u64 = 32;

impl Bloom {
    /// Hands the blob to `sink`, piece by piece, and stops at its first error. Takes no memory but 9 KiB of stack.
    pub fn save(&self, mut sink: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        self.write(&mut Writer::start(&mut sink, MAGIC, VERSION)?)
    }

    /// The blob in a vector on the global allocator.
    pub fn to_bytes(&self) -> Result<alloc::vec::Vec<u8>> {
        frames::to_vec(|sink| self.save(sink))
    }

    /// Reads and validates a blob. The filter answers exactly as the saved one did.
    ///
    /// `source` fills the start of a buffer and says how far, or 0 at the end of its input. It is never asked for a byte
    /// past the blob.
    pub fn load(mut source: impl FnMut(&mut [u8]) -> Result<usize>, memory: Memory) -> Result<Self> {
        Self::read(&mut Reader::start(&mut source, MAGIC, VERSION, Pulse::new(None))?, &Heap::new(memory)?)
    }

    /// Loads from a buffer that holds one blob and nothing else.
    pub fn from_bytes(bytes: &[u8], memory: Memory) -> Result<Self> {
        frames::from_slice(bytes, |source| Self::load(source, memory))
    }

    fn write(&self, out: &mut Writer<'_>) -> Result<()> {
        let rank = self.factors.len() as u64;
        let header = [self.rate.to_bits(), self.events, self.memberships, self.bits.probes.into(), rank];
        let gaps = self.factors.iter().scan(0, |last, &id| Some(id - core::mem::replace(last, id) - 1));
        header.into_iter().chain(gaps).try_for_each(|number| out.number(number))?;
        out.bytes(&self.bits.bytes)?;
        out.finish()
    }

    fn read(input: &mut Reader<'_, '_>, heap: &Heap) -> Result<Self> {
        let (rate, events, memberships) = (f64::from_bits(input.number()?), input.number()?, input.number()?);
        let probes = input.below(MAX_PROBES + 1)? as u32;
        let (mut factors, mut id) = (List::new(heap), 0);
        for _ in 0..input.below(u64::from(MAX_RANK) + 1)? {
            id += 1 + input.below(u64::MAX - id)?;
            factors.push(id)?;
        }
        let mut bytes = List::new(heap);
        input.bytes(&mut bytes)?;
        input.finish()?;
        if !(MIN_BLOOM_RATE..=MAX_BLOOM_RATE).contains(&rate) || probes == 0 || bytes.is_empty() {
            return Err(Error::Corrupt("the filter's rate, probes or length is out of range"));
        }
        let set = bytes.iter().map(|byte: &u8| u64::from(byte.count_ones())).sum();
        Ok(Self { bits: BitArray { bytes, probes, set }, factors, rate, memberships, events })
    }
}
