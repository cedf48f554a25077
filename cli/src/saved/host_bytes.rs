//! The command's part of a snapshot. `docs/command.md` describes the format.

use std::num::NonZeroU64;

use anyhow::{Context, Result, ensure};

use super::window::{OwnedId, Window};

const MAGIC: &[u8] = b"dbmf-cli";
const VERSION: u64 = 1;
const KEY: u8 = 0;
const NAME: u8 = 1;

/// The window, if any, and the bytes of whichever other host wrote the model.
#[derive(Default)]
pub struct HostBytes {
    pub window: Option<Window>,
    pub foreign: Vec<u8>,
}

impl HostBytes {
    /// Without a window the command adds nothing, so the other host gets back just what it wrote.
    pub fn encode(&self) -> Vec<u8> {
        let Some(window) = &self.window else { return self.foreign.clone() };
        let mut bytes = MAGIC.to_vec();
        for number in [VERSION, window.length.get(), window.now()] {
            bytes.extend(number.to_le_bytes());
        }
        put_sized(&mut bytes, &self.foreign);
        for (number, cell) in window.cells() {
            bytes.extend(number.to_le_bytes());
            for id in cell {
                match id {
                    OwnedId::Key(key) => bytes.extend([KEY].into_iter().chain(key.to_le_bytes())),
                    OwnedId::Name(name) => {
                        bytes.push(NAME);
                        put_sized(&mut bytes, name);
                    }
                }
            }
        }
        bytes
    }

    pub fn decode(bytes: &[u8]) -> Result<Self> {
        let Some(mut rest) = bytes.strip_prefix(MAGIC) else {
            return Ok(Self { window: None, foreign: bytes.to_vec() });
        };
        let version = take_number(&mut rest).unwrap_or(VERSION);
        ensure!(version == VERSION, "its window has format {version}, which needs a newer dbmf");
        take_content(rest).context("its window is damaged")
    }
}

fn put_sized(bytes: &mut Vec<u8>, content: &[u8]) {
    bytes.extend((content.len() as u64).to_le_bytes());
    bytes.extend(content);
}

fn take_content(mut rest: &[u8]) -> Option<HostBytes> {
    let rest = &mut rest;
    let length = NonZeroU64::new(take_number(rest)?)?;
    // The bound leaves room to count on.
    let now = take_number(rest).filter(|&now| now <= u64::MAX / 2)?;
    let foreign = take_sized(rest)?.to_vec();
    let (mut window, mut previous) = (Window::new(length, now), 0);
    while !rest.is_empty() {
        previous = take_number(rest).filter(|number| (previous..=now).contains(number))?;
        window.note(previous, [take_id(rest)?, take_id(rest)?]);
    }
    Some(HostBytes { window: Some(window), foreign })
}

fn take_number(rest: &mut &[u8]) -> Option<u64> {
    Some(u64::from_le_bytes(rest.split_off(..8)?.try_into().ok()?))
}

fn take_sized<'a>(rest: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = usize::try_from(take_number(rest)?).ok()?;
    rest.split_off(..length)
}

fn take_id(rest: &mut &[u8]) -> Option<OwnedId> {
    match *rest.split_off_first()? {
        KEY => take_number(rest).map(OwnedId::Key),
        NAME => take_sized(rest).map(|name| OwnedId::Name(name.into())),
        _ => None,
    }
}
