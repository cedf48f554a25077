//! Reads a source of any length, a batch of cells at a time.

use std::io::Read;

use super::cells::Cells;
use super::error::Result;
use super::formats::Parser;
use super::options::{ReadOptions, Separator};
use super::reading::Reading;
use super::sample::{Sample, is_enough};
use super::text::{LONGEST_LINE, Text, decode};

/// How many cells of a sorted log are handed out at once.
const REPLAY_BATCH: usize = 4096;

/// Reads a whole file, which may be gzipped, from memory.
pub fn read_all(bytes: &[u8], options: &ReadOptions) -> Result<(Cells, Reading)> {
    let mut reader = Reader::new(decode(bytes, options.encoding)?, options.clone());
    let (mut all, mut batch) = (Cells::default(), Cells::default());
    while reader.next_batch(&mut batch)? {
        batch.iter().for_each(|(row, column)| all.push(row, column));
    }
    Ok((all, reader.reading))
}

/// Reads cells from UTF-8 text (see [`decode`]). Unless it sorts by time, it holds only a batch.
///
/// A source that has nothing for now may say so with [`std::io::ErrorKind::WouldBlock`].
pub struct Reader<R> {
    text: Text<R>,
    options: ReadOptions,
    parser: Option<Parser>,
    reading: Reading,
    /// A log with times, until its end.
    unsorted: Cells,
    /// What is left to hand out of that, once the text has ended.
    replay: Option<std::vec::IntoIter<usize>>,
}

impl<R: Read> Reader<R> {
    /// A reader that has read nothing yet.
    pub fn new(text: R, options: ReadOptions) -> Self {
        let (reading, unsorted) = Default::default();
        Self { text: Text::new(text), options, parser: None, reading, unsorted, replay: None }
    }

    /// How the text has been read so far.
    pub fn reading(&self) -> &Reading {
        &self.reading
    }

    /// Replaces `cells` by the next ones, which may be none. Returns false at the end.
    pub fn next_batch(&mut self, cells: &mut Cells) -> Result<bool> {
        cells.clear();
        if let Some(order) = &mut self.replay {
            for index in order.take(REPLAY_BATCH) {
                let (row, column) = self.unsorted.get(index);
                cells.push(row, column);
            }
            self.reading.events += cells.len() as u64;
            return Ok(!cells.is_empty());
        }
        let flowing = self.text.fill(self.parser.as_ref().map_or(1, Parser::line))?;
        if self.parser.is_some() || self.has_sample(flowing) {
            self.parse(cells)?;
        }
        Ok(true)
    }

    /// For a reading that is cut short: replaces `cells` by those of the whole lines that are
    /// still held back, then refuses what [`Reader::check`] does.
    pub fn last_batch(&mut self, cells: &mut Cells) -> Result<()> {
        cells.clear();
        if self.parser.is_none() && self.lines_held() > 0 {
            self.parse(cells)?;
        }
        self.check()
    }

    /// Refuses a text whose lines so far, each of them fine, seem misread as a whole: a field of
    /// 0s and 1s is ignored, say. The end of the text does this too.
    pub fn check(&self) -> Result<()> {
        self.parser.as_ref().map_or(Ok(()), |parser| parser.check(false))
    }

    /// Whether enough is held to read the layout from. A slow source is not kept waiting.
    fn has_sample(&self, flowing: bool) -> bool {
        let (lines, bytes) = (self.lines_held(), self.text.held().len());
        self.text.ended || bytes > LONGEST_LINE || is_enough(lines, bytes) || (!flowing && lines > 1)
    }

    fn lines_held(&self) -> usize {
        // Unquoted and with a separator that is not there, a line is one field.
        let options = ReadOptions { no_quotes: true, ..self.options.clone() };
        Sample::split(self.text.held(), false, Separator::Byte(0), &options).lines.len()
    }

    fn parse(&mut self, cells: &mut Cells) -> Result<()> {
        let (text, ended) = (self.text.held(), self.text.ended);
        let parser = match &mut self.parser {
            Some(parser) => parser,
            none => none.insert(Parser::new(text, ended, &self.options, &mut self.reading)?),
        };
        let target = if self.options.time.is_some() { &mut self.unsorted } else { &mut *cells };
        let used = parser.parse(text, ended, target, &mut self.reading)?;
        self.text.consume(used);
        self.reading.events += cells.len() as u64;
        if ended {
            parser.check(true)?;
            let order = parser.take_timeline().map(|timeline| timeline.order()).transpose()?;
            self.replay = Some(order.unwrap_or_default().into_iter());
        }
        Ok(())
    }
}
