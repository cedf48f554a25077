//! Numbers and bytes in checksummed frames. A reader checks each frame before it uses a byte of it, and never reads
//! past the last one.

use crc32fast::Hasher;

use crate::error::{Error, Result};
use crate::memory::List;
use crate::progress::Pulse;

/// Takes the next bytes, all of them.
pub(crate) type Sink<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;
/// Fills the start of a buffer and says how far; 0 at the end of the input.
pub(crate) type Source<'a> = &'a mut dyn FnMut(&mut [u8]) -> Result<usize>;

/// What `write` hands to a sink, in a vector on the global allocator.
pub(crate) fn to_vec(write: impl FnOnce(Sink<'_>) -> Result<()>) -> Result<alloc::vec::Vec<u8>> {
    let mut bytes = alloc::vec::Vec::new();
    write(&mut |piece| {
        bytes.try_reserve(piece.len()).map_err(|_| Error::OutOfMemory)?;
        bytes.extend_from_slice(piece);
        Ok(())
    })?;
    Ok(bytes)
}

/// What `read` makes of `bytes`, which it must use up.
pub(crate) fn from_slice<T>(mut bytes: &[u8], read: impl FnOnce(Source<'_>) -> Result<T>) -> Result<T> {
    let loaded = read(&mut |buffer| {
        let piece;
        (piece, bytes) = bytes.split_at(buffer.len().min(bytes.len()));
        buffer[..piece.len()].copy_from_slice(piece);
        Ok(piece.len())
    })?;
    if bytes.is_empty() { Ok(loaded) } else { Err(Error::Corrupt("it goes on past its end")) }
}

const PAYLOAD: usize = 8192;
/// The length before a payload, and the checksum after it.
const FIELD: usize = 4;

pub(crate) struct Writer<'a> {
    sink: Sink<'a>,
    checksum: Hasher,
    frame: [u8; FIELD + PAYLOAD + FIELD],
    len: usize,
}

impl<'a> Writer<'a> {
    pub fn start(sink: Sink<'a>, magic: [u8; 8], version: u32) -> Result<Self> {
        let mut checksum = Hasher::new();
        for field in [&magic[..], &version.to_le_bytes()] {
            checksum.update(field);
            sink(field)?;
        }
        Ok(Self { sink, checksum, frame: [0; FIELD + PAYLOAD + FIELD], len: 0 })
    }

    #[inline]
    fn byte(&mut self, byte: u8) -> Result<()> {
        if self.len >= PAYLOAD {
            self.flush()?;
        }
        self.frame[FIELD + self.len] = byte;
        self.len += 1;
        Ok(())
    }

    /// LEB128.
    #[inline(always)]
    pub fn number(&mut self, number: u64) -> Result<()> {
        if number >> 28 != 0 || self.len > PAYLOAD - 4 {
            return self.number_by_bytes(number);
        }
        // All four bytes at once, since a branch on the length could not be predicted.
        let (number, more) = (number as u32, (number | 1).ilog2() / 7);
        let spread = (0..4).fold(0, |spread, byte| spread | (number << byte) & (0x7f << (8 * byte)));
        let flags = 0x0080_8080 >> (8 * (3 - more));
        self.frame[FIELD + self.len..][..4].copy_from_slice(&(spread | flags).to_le_bytes());
        self.len += more as usize + 1;
        Ok(())
    }

    #[inline(never)]
    fn number_by_bytes(&mut self, mut number: u64) -> Result<()> {
        while number >= 0x80 {
            self.byte(number as u8 | 0x80)?;
            number >>= 7;
        }
        self.byte(number as u8)
    }

    /// The length, then the bytes.
    pub fn bytes(&mut self, bytes: &[u8]) -> Result<()> {
        self.number(bytes.len() as u64)?;
        bytes.iter().try_for_each(|&byte| self.byte(byte))
    }

    fn flush(&mut self) -> Result<()> {
        let len = core::mem::take(&mut self.len);
        self.frame[..FIELD].copy_from_slice(&(len as u32).to_le_bytes());
        self.checksum.update(&self.frame[..FIELD + len]);
        self.frame[FIELD + len..][..FIELD].copy_from_slice(&self.checksum.clone().finalize().to_le_bytes());
        (self.sink)(&self.frame[..FIELD + len + FIELD])
    }

    /// Writes what is left, and the empty frame that ends the data.
    pub fn finish(&mut self) -> Result<()> {
        if self.len > 0 {
            self.flush()?;
        }
        self.flush()
    }
}

pub(crate) struct Reader<'a, 'w> {
    source: Source<'a>,
    pub pulse: Pulse<'w>,
    checksum: Hasher,
    payload: [u8; PAYLOAD + FIELD],
    at: usize,
    len: usize,
}

fn fill(source: Source<'_>, mut buffer: &mut [u8]) -> Result<()> {
    while !buffer.is_empty() {
        match source(buffer)? {
            0 => return Err(Error::Corrupt("it ends too soon")),
            filled => buffer = buffer.get_mut(filled..).ok_or(Error::Io)?,
        }
    }
    Ok(())
}

impl<'a, 'w> Reader<'a, 'w> {
    /// Reads the header, and refuses other kinds of data and versions after `newest`.
    pub fn start(source: Source<'a>, magic: [u8; 8], newest: u32, pulse: Pulse<'w>) -> Result<Self> {
        let (mut found, mut version) = ([0; 8], [0; FIELD]);
        fill(source, &mut found)?;
        if found != magic {
            return Err(Error::Corrupt("it is not the kind of dbmf data that was expected"));
        }
        fill(source, &mut version)?;
        let mut checksum = Hasher::new();
        checksum.update(&found);
        checksum.update(&version);
        match u32::from_le_bytes(version) {
            0 => Err(Error::Corrupt("there is no format version 0")),
            version if version > newest => Err(Error::NewerFormat(version)),
            _ => Ok(Self { source, pulse, checksum, payload: [0; PAYLOAD + FIELD], at: 0, len: 0 }),
        }
    }

    /// Reads and checks the next frame. Returns whether it is the empty last one.
    #[cold]
    fn next_frame(&mut self) -> Result<bool> {
        let mut field = [0; FIELD];
        fill(self.source, &mut field)?;
        let len = u32::from_le_bytes(field) as usize;
        if len > PAYLOAD {
            return Err(Error::Corrupt("a frame is too long"));
        }
        fill(self.source, &mut self.payload[..len + FIELD])?;
        self.checksum.update(&field);
        self.checksum.update(&self.payload[..len]);
        if self.payload[len..][..FIELD] != self.checksum.clone().finalize().to_le_bytes() {
            return Err(Error::Corrupt("a checksum is wrong"));
        }
        (self.at, self.len) = (0, len);
        self.pulse.beat(len as u64 * 16)?;
        Ok(len == 0)
    }

    #[inline]
    fn byte(&mut self) -> Result<u8> {
        if self.at == self.len && self.next_frame()? {
            return Err(Error::Corrupt("its contents end too soon"));
        }
        self.at += 1;
        Ok(self.payload[self.at - 1])
    }

    #[inline]
    pub fn number(&mut self) -> Result<u64> {
        let mut number = 0;
        for shift in (0..64).step_by(7) {
            let byte = self.byte()?;
            if shift == 63 && byte > 1 {
                break;
            }
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Ok(number);
            }
        }
        Err(Error::Corrupt("a number is too long"))
    }

    /// A number that must be below `bound`.
    #[inline]
    pub fn below(&mut self, bound: u64) -> Result<u64> {
        Some(self.number()?).filter(|&number| number < bound).ok_or(Error::Corrupt("a number is out of range"))
    }

    /// Replaces the contents of `bytes`, which grows only as they arrive, whatever length is claimed.
    pub fn bytes(&mut self, bytes: &mut List<u8>) -> Result<()> {
        bytes.clear();
        (0..self.number()?).try_for_each(|_| bytes.push(self.byte()?))
    }

    pub fn finish(&mut self) -> Result<()> {
        if self.at == self.len && self.next_frame()? { Ok(()) } else { Err(Error::Corrupt("it goes on past its end")) }
    }
}
