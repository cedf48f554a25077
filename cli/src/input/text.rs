//! From bytes to UTF-8 text, and the part of that text that is held in memory.

use std::io::{self, Cursor, ErrorKind, Read};

use encoding_rs::Encoding;
use encoding_rs_io::DecodeReaderBytesBuilder;
use flate2::read::MultiGzDecoder;

use super::error::{Result, at_line};

/// The longest record, in bytes.
pub const LONGEST_LINE: usize = 16 << 20;

/// How much is read at once.
pub(super) const CHUNK: usize = 64 << 10;

/// Unpacks gzip, drops a byte order mark, and turns what that or `encoding` names into UTF-8.
pub fn decode<'a>(mut bytes: impl Read + 'a, encoding: Option<&'static Encoding>) -> io::Result<impl Read + 'a> {
    const GZIP: [u8; 2] = [0x1f, 0x8b];
    let mut start = Vec::new();
    bytes.by_ref().take(2).read_to_end(&mut start)?;
    let gzipped = start == GZIP;
    let bytes = Cursor::new(start).chain(bytes);
    let plain: Box<dyn Read + 'a> = if gzipped { Box::new(MultiGzDecoder::new(bytes)) } else { Box::new(bytes) };
    let mut decoder = DecodeReaderBytesBuilder::new();
    // Bad UTF-8 passes through, to be refused with its line: replacing it would merge ids.
    decoder.encoding(encoding.filter(|&encoding| encoding != encoding_rs::UTF_8));
    Ok(decoder.utf8_passthru(true).strip_bom(true).build(plain))
}

/// The text that has been read and not yet used.
pub(super) struct Text<R> {
    source: R,
    buffer: Vec<u8>,
    start: usize,
    end: usize,
    /// Nothing follows what is held.
    pub ended: bool,
}

impl<R: Read> Text<R> {
    pub fn new(source: R) -> Self {
        Self { source, buffer: Vec::new(), start: 0, end: 0, ended: false }
    }

    pub fn held(&self) -> &[u8] {
        &self.buffer[self.start..self.end]
    }

    pub fn consume(&mut self, length: usize) {
        self.start += length;
    }

    /// Reads more of `line`, or of what follows. Returns false if the source has paused.
    pub fn fill(&mut self, line: u64) -> Result<bool> {
        let held = self.held().len();
        if held > LONGEST_LINE {
            let cause = "the line is longer than 16 MiB; if a quote is not closed, use --no-quotes";
            return Err(at_line(line, cause));
        }
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, held);
        // An unfinished line is split again after each fill, so a long one must double each time.
        let wanted = if held < CHUNK { held + 1 } else { (2 * held).min(LONGEST_LINE + 1) };
        self.buffer.resize(self.buffer.len().max(wanted + CHUNK), 0);
        while self.end < wanted && !self.ended {
            match self.source.read(&mut self.buffer[self.end..]) {
                Ok(0) => self.ended = true,
                Ok(length) => self.end += length,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) if error.kind() == ErrorKind::WouldBlock => return Ok(self.end > held),
                Err(error) => return Err(error.into()),
            }
        }
        Ok(true)
    }
}
