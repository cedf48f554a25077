//! Reads a file or a pipe on a thread of its own, so that a quiet pipe never blocks the command.

use std::fs::File;
use std::io::{self, Cursor, ErrorKind, IsTerminal, Read};
use std::path::Path;
use std::sync::mpsc::{Receiver, RecvTimeoutError, SyncSender, sync_channel};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use encoding_rs::Encoding;

use super::{ProgressBar, Signals};
use crate::input::decode;

const CHUNK: usize = 64 << 10;
const CHUNKS_AHEAD: usize = 4;
/// After so long without data, the command gets to look at its signals.
const PATIENCE: Duration = Duration::from_millis(200);

/// The decoded text of a file. While none arrives, reading fails with `WouldBlock`.
pub struct Source {
    chunks: Receiver<io::Result<Vec<u8>>>,
    chunk: Cursor<Vec<u8>>,
    signals: Signals,
}

impl Source {
    /// Starts to read `path`, or standard input for `-`, and moves `bar` along.
    pub fn open(
        path: &Path,
        encoding: Option<&'static Encoding>,
        signals: &Signals,
        bar: &ProgressBar,
    ) -> Result<Self> {
        let bytes: Box<dyn Read + Send> = if path == Path::new("-") {
            if io::stdin().is_terminal() {
                eprintln!("dbmf: reading events from the keyboard; Ctrl-D ends them");
            }
            Box::new(io::stdin())
        } else {
            let file = File::open(path).with_context(|| format!("cannot open {}", path.display()))?;
            let metadata = file.metadata()?;
            ensure!(!metadata.is_dir(), "{} is a folder, not a file", path.display());
            Box::new(bar.follow(file, metadata.is_file().then_some(metadata.len())))
        };
        let (sender, chunks) = sync_channel(CHUNKS_AHEAD);
        std::thread::Builder::new().spawn(move || {
            if let Err(error) = decode(bytes, encoding).and_then(|text| forward(text, &sender)) {
                // If nobody listens any more, nobody needs the error.
                let _ = sender.send(Err(error));
            }
        })?;
        Ok(Self { chunks, chunk: Cursor::default(), signals: signals.clone() })
    }
}

fn forward(mut text: impl Read, sender: &SyncSender<io::Result<Vec<u8>>>) -> io::Result<()> {
    let mut buffer = vec![0; CHUNK];
    loop {
        match text.read(&mut buffer) {
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
            Ok(length) if length == 0 || sender.send(Ok(buffer[..length].to_vec())).is_err() => {
                return Ok(());
            }
            Ok(_) => {}
        }
    }
}

impl Read for Source {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.chunk.position() == self.chunk.get_ref().len() as u64 {
            match self.chunks.recv_timeout(PATIENCE) {
                Ok(Ok(chunk)) => self.chunk = Cursor::new(chunk),
                // Ctrl-C also ends the program that feeds the pipe, perhaps in the middle of a line.
                _ if self.signals.stop_requested() => return Err(ErrorKind::WouldBlock.into()),
                Ok(Err(error)) => return Err(error),
                Err(RecvTimeoutError::Timeout) => return Err(ErrorKind::WouldBlock.into()),
                Err(RecvTimeoutError::Disconnected) => return Ok(0),
            }
        }
        self.chunk.read(buffer)
    }
}
