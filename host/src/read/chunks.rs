//! Cuts a stream of text into pieces that end with a record, so that they can be parsed in
//! parallel, and gives the records of a piece with their line numbers.

use super::dialect::{NONE, SPACES};
use crate::limits;
use anyhow::{Context, Result, bail};
use csv::ByteRecord;
use std::io::Read;
use std::ops::Range;

const CHUNK_BYTES: u64 = 256 << 10;
/// Each column costs something in each chunk, so long lines make chunks longer, up to a limit.
const CHUNK_LINES: usize = 64;
const LONGEST_CHUNK: usize = limits::RECORD_BYTES / 2;

pub struct Chunk {
    pub text: Vec<u8>,
    pub first_line: usize,
    pub line_feeds: usize,
}

pub struct Chunks<'a, R> {
    stream: R,
    name: &'a str,
    /// Read, but not yet given out.
    pub waiting: Vec<u8>,
    ended: bool,
    line: usize,
    /// In the last chunk.
    line_length: usize,
    bytes: u64,
    /// Lines end in a carriage return alone.
    old_mac: bool,
}

impl<'a, R: Read> Chunks<'a, R> {
    pub fn new(stream: R, name: &'a str) -> Result<Self> {
        let mut chunks = Self {
            stream,
            name,
            waiting: Vec::new(),
            ended: false,
            line: 1,
            line_length: 0,
            bytes: 0,
            old_mac: false,
        };
        chunks.fill()?;
        Ok(chunks)
    }

    /// Reads more; says if there was any.
    pub fn fill(&mut self) -> Result<bool> {
        let (name, known) = (self.name, self.waiting.len());
        self.waiting.reserve(CHUNK_BYTES as usize);
        let read = (&mut self.stream)
            .take(CHUNK_BYTES)
            .read_to_end(&mut self.waiting)
            .with_context(|| format!("cannot read {name} to its end"))?;
        if self.bytes == 0 {
            let count = |byte| memchr::memchr_iter(byte, &self.waiting).count();
            self.old_mac = count(b'\r') > 2 * count(b'\n');
        }
        if self.old_mac {
            self.waiting[known..]
                .iter_mut()
                .filter(|byte| **byte == b'\r')
                .for_each(|byte| *byte = b'\n');
        }
        (self.ended, self.bytes) = ((read as u64) < CHUNK_BYTES, self.bytes + read as u64);
        if let Some(at) = memchr::memchr(0, &self.waiting[known..]) {
            bail!(
                "{}: this is a binary file, not a table; save it as CSV or xlsx",
                self.place(known + at)
            );
        }
        if self.bytes > limits::TEXT_BYTES {
            bail!(
                "{name} unpacks to more than {} GB; keep fewer rows or columns",
                limits::TEXT_BYTES >> 30
            );
        }
        Ok(read > 0)
    }

    fn place(&self, at: usize) -> String {
        place(self.name, &self.waiting, self.line, at)
    }

    pub fn next(&mut self, separator: u8) -> Result<Option<Chunk>> {
        let wanted = (CHUNK_LINES * self.line_length).clamp(CHUNK_BYTES as usize, LONGEST_CHUNK);
        self.waiting.reserve(wanted);
        while !self.ended && self.waiting.len() < wanted {
            self.fill()?;
        }
        let end = loop {
            let (end, open) = last_record_end(&self.waiting, separator);
            let too_long = self.waiting.len() > limits::RECORD_BYTES;
            match open {
                Quote::Misplaced(at) => break Err(at),
                Quote::Open(at) if self.ended || too_long => break Err(at),
                _ if self.ended => break Ok(self.waiting.len()),
                _ if end > 0 => break Ok(end),
                _ if too_long => bail!(
                    "{}: the line is longer than {} MB; this is not a table",
                    self.place(0),
                    limits::RECORD_BYTES >> 20
                ),
                _ => self.fill()?,
            };
        };
        let end = end.or_else(|at| bail!("{}: this quotation mark is never closed; remove it, or double it inside a quoted cell", self.place(at)))?;
        let rest = self.waiting.split_off(end);
        let text = std::mem::replace(&mut self.waiting, rest);
        let line_feeds = memchr::memchr_iter(b'\n', &text).count();
        let chunk = Chunk { text, first_line: self.line, line_feeds };
        self.line += line_feeds;
        self.line_length = end / line_feeds.max(1);
        Ok(Some(chunk).filter(|chunk| !chunk.text.is_empty()))
    }
}

fn place(name: &str, text: &[u8], first_line: usize, at: usize) -> String {
    let line = first_line + memchr::memchr_iter(b'\n', &text[..at]).count();
    format!(
        "{name}, line {line}, column {}",
        at - memchr::memrchr(b'\n', &text[..at]).map_or(0, |i| i + 1) + 1
    )
}

enum Quote {
    Closed,
    Open(usize),
    /// A quoted cell that spans lines and ends in the middle of another cell has swallowed rows.
    Misplaced(usize),
}

/// The end of the last whole record, and the state of the last quoted cell.
fn last_record_end(text: &[u8], separator: u8) -> (usize, Quote) {
    let at_edge = |byte: u8| {
        [separator, b'\n', b'\r'].contains(&byte) || separator == SPACES && byte == b'\t'
    };
    let (mut unquoted, mut from) = (Vec::new(), 0);
    let state = 'cells: loop {
        let opening = memchr::memchr_iter(b'"', &text[from..])
            .map(|i| from + i)
            .find(|&i| i == 0 || at_edge(text[i - 1]));
        unquoted.push(from..opening.unwrap_or(text.len()));
        let Some(opening) = opening else { break Quote::Closed };
        from = opening;
        while text.get(from) == Some(&b'"') {
            let Some(closing) = memchr::memchr(b'"', &text[from + 1..]) else {
                break 'cells Quote::Open(opening);
            };
            from += closing + 2;
        }
        if text.get(from).is_some_and(|&next| !at_edge(next) && next != b' ')
            && text[opening..from].contains(&b'\n')
        {
            break Quote::Misplaced(opening);
        }
    };
    let after_line =
        |part: &Range<usize>| Some(part.start + memchr::memrchr(b'\n', &text[part.clone()])? + 1);
    (unquoted.iter().rev().find_map(after_line).unwrap_or(0), state)
}

impl Chunk {
    /// Calls `visit` with the line and cells of each record, until it gives `false`.
    pub fn records(
        &self,
        name: &str,
        separator: u8,
        mut visit: impl FnMut(usize, &ByteRecord) -> Result<bool>,
    ) -> Result<()> {
        if let Err(fault) = std::str::from_utf8(&self.text) {
            let place = place(name, &self.text, self.first_line, fault.valid_up_to());
            bail!(
                "{place}: this is not UTF-8, as the start of the file is; save it as UTF-8 or give --encoding"
            );
        }
        let squeezed = (separator == SPACES).then(|| squeeze(&self.text));
        let (text, separator) =
            squeezed.as_ref().map_or((&self.text, separator), |text| (text, NONE));
        let mut reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .flexible(true)
            .delimiter(separator)
            .from_reader(&text[..]);
        let mut record = ByteRecord::new();
        while reader.read_byte_record(&mut record)? {
            // A record's position is where the one before it ended.
            let position = record.position().expect("the reader sets it");
            let gap =
                text[position.byte() as usize..].iter().take_while(|byte| b"\r\n".contains(byte));
            let line = self.first_line + position.line() as usize - 1
                + gap.filter(|byte| **byte == b'\n').count();
            if !visit(line, &record)? {
                break;
            }
        }
        Ok(())
    }
}

/// Puts one separator for each run of spaces between two cells.
fn squeeze(text: &[u8]) -> Vec<u8> {
    let (mut out, mut quoted, mut spaced) = (Vec::with_capacity(text.len()), false, false);
    for &byte in text {
        quoted = if byte == b'"' { !quoted } else { quoted && byte != b'\n' };
        if !quoted && (byte == b' ' || byte == b'\t') {
            spaced = true;
            continue;
        }
        if std::mem::take(&mut spaced)
            && !b"\r\n".contains(&byte)
            && out.last().is_some_and(|&last| last != b'\n')
        {
            out.push(NONE);
        }
        out.push(byte);
    }
    out
}
