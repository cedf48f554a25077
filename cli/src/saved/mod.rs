//! A model together with what the command keeps beside it, in memory and in a file.

mod host_bytes;
mod window;

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::num::NonZeroU64;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use dbmf::{Event, Id, Memory, Model, Options};

use crate::system::Output;
use host_bytes::HostBytes;
use window::Window;

/// A model and its window.
pub struct Saved {
    pub model: Model,
    host: HostBytes,
}

impl Saved {
    pub fn new(options: Options) -> Result<Self> {
        Ok(Self { model: Model::new(options)?, host: HostBytes::default() })
    }

    /// Loads a snapshot that any host has written.
    pub fn load(path: &Path) -> Result<Self> {
        let load = || {
            let (mut file, mut failure) = (BufReader::new(File::open(path)?), None);
            let source = |buffer: &mut [u8]| file.read(buffer).map_err(|error| keep(&mut failure, error));
            let loaded = Model::load(source, Memory::default(), None);
            failure.map_or(Ok(()), Err)?;
            let (model, host) = loaded?;
            ensure!(file.fill_buf()?.is_empty(), "the file goes on past the model's end");
            Ok(Self { model, host: HostBytes::decode(&host)? })
        };
        load().with_context(|| format!("cannot load the model {}", path.display()))
    }

    pub fn save(&self, output: &Output) -> Result<()> {
        output.write(|file| {
            let mut failure = None;
            let sink = |piece: &[u8]| file.write_all(piece).map_err(|error| keep(&mut failure, error));
            let saved = self.model.save(&self.host.encode(), sink);
            failure.map_or(Ok(()), Err)?;
            Ok(saved?)
        })
    }

    /// The length of the window, if there is one.
    pub fn window(&self) -> Option<NonZeroU64> {
        self.host.window.as_ref().map(|window| window.length)
    }

    /// Starts, resizes or ends the window. Cells leave from the next event on.
    pub fn set_window(&mut self, length: Option<NonZeroU64>) {
        self.host.window = length.map(|length| {
            let mut window = self.host.window.take().unwrap_or_else(|| Window::new(length, 0));
            window.length = length;
            window.adopt(&self.model);
            window
        });
    }

    /// Sets these cells, and clears those that leave the window. Returns how many were not set before.
    pub fn add<'a>(&mut self, cells: impl Iterator<Item = (Id<'a>, Id<'a>)>) -> Result<u64> {
        let Some(window) = &mut self.host.window else {
            let batch = self.model.apply(cells.map(|(row, column)| Event::Add(row, column)));
            return Ok(batch.result.map(|()| batch.changed as u64)?);
        };
        let mut new = 0;
        for (row, column) in cells {
            new += u64::from(self.model.add(row, column)?);
            window.advance(row, column);
            while let Some([row, column]) = window.expire() {
                self.model.remove(row.id(), column.id());
            }
        }
        Ok(new)
    }
}

/// The library only learns that reading or writing failed; the user is told why.
fn keep(failure: &mut Option<std::io::Error>, error: std::io::Error) -> dbmf::Error {
    *failure = Some(error);
    dbmf::Error::Io
}
