//! Reads the 1s of a matrix from files as people have them.
//!
//! The first lines decide the separator, the header and the fields. Whatever is bad or ambiguous
//! is refused with its line, its cause and the option that settles it; nothing is guessed.
//!
//! ```
//! use dbmf::Id;
//! use dbmf_cli::input::{ReadOptions, read_all};
//!
//! let (cells, reading) = read_all(b"user;item\n007;tea\n7;tea\n", &ReadOptions::default())?;
//! assert!(reading.header);
//! assert_eq!(cells.get(0), (Id::Name(b"007"), Id::Name(b"tea")));
//! assert_eq!(cells.get(1), (Id::Key(7), Id::Name(b"tea")));
//! # Ok::<(), Box<dbmf_cli::input::ReadError>>(())
//! ```

mod cells;
mod error;
mod formats;
mod header;
mod options;
mod reader;
mod reading;
mod sample;
mod split;
mod text;
mod time;
mod value;

pub use cells::{Cells, id_of};
pub use error::ReadError;
pub use options::{DecimalMark, Field, Format, ReadOptions, Separator};
pub use reader::{Reader, read_all};
pub use reading::{Reading, UsedField};
pub use text::{LONGEST_LINE, decode};
