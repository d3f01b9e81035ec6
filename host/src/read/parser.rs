//! Parses chunks into columns in parallel, and joins them in order.

use super::chunks::Chunk;
use super::column::{Column, Numbers};
use super::regular::Regular;
use super::sheet::Lines;
use crate::limits;
use crate::wording::{count, excerpt, grouped};
use anyhow::{Result, bail};
use rayon::prelude::*;
use std::collections::HashMap;
use std::sync::Mutex;

pub struct Parser<'a> {
    pub name: &'a str,
    pub separator: u8,
    pub first_line: usize,
    pub numbers: Vec<Numbers>,
}

#[derive(Default)]
pub struct Part {
    pub columns: Vec<Column>,
    pub rows: usize,
    pub lines: Lines,
    /// The rows with too few cells, and how many they have. Only a footnote may.
    pub short: Vec<(usize, usize)>,
}

impl Parser<'_> {
    /// A thread reads, parses and joins one chunk, which so stays in its cache. `size` is the
    /// length of the whole text, or 0.
    pub fn all(
        &self,
        chunks: impl Iterator<Item = Result<Chunk>> + Send,
        size: u64,
    ) -> Result<Part> {
        let whole =
            Part { columns: vec![Column::default(); self.numbers.len()], ..Part::default() };
        let joint = Mutex::new((whole, 0, HashMap::new()));
        let joint_now = || joint.lock().expect("nothing panics under the lock");
        chunks.enumerate().par_bridge().try_for_each(|(number, chunk)| {
            let part = chunk.and_then(|chunk| {
                let capacity = chunk.line_feeds.min(chunk.text.len() / self.numbers.len()) + 1;
                let empty = |column: &Column| column.empty_like(capacity);
                let columns = joint_now().0.columns.iter().map(empty).collect();
                Ok((self.parse(&chunk, columns)?, chunk.text.len()))
            });
            let (whole, next, early) = &mut *joint_now();
            early.insert(number, part);
            // A fault is told in its turn, so it is always the file's first.
            while let Some(part) = early.remove(next) {
                let (part, bytes) = part?;
                self.append(whole, part)?;
                if *next == 0 {
                    let rest = size.saturating_sub(bytes as u64) as f64 / bytes as f64;
                    let rows = (1.1 * rest * whole.rows as f64) as usize;
                    let rows = rows.min(limits::CELLS / self.numbers.len());
                    whole.columns.iter_mut().for_each(|column| column.reserve(rows));
                }
                *next += 1;
            }
            anyhow::Ok(())
        })?;
        Ok(std::mem::take(&mut joint_now().0))
    }

    fn append(&self, whole: &mut Part, part: Part) -> Result<()> {
        whole.lines.append(&part.lines, whole.rows);
        whole.short.extend(part.short.iter().map(|(row, cells)| (whole.rows + row, *cells)));
        whole.rows += part.rows;
        if whole.rows > limits::ROWS || whole.rows * self.numbers.len() > limits::CELLS {
            bail!(
                "{} has more than {} rows or {} cells; keep a sample of the rows, or fewer columns",
                self.name,
                grouped(limits::ROWS as u64),
                grouped(limits::CELLS as u64)
            );
        }
        for ((column, piece), &numbers) in
            whole.columns.iter_mut().zip(part.columns).zip(&self.numbers)
        {
            column.append(piece, numbers);
        }
        Ok(())
    }

    fn parse(&self, chunk: &Chunk, columns: Vec<Column>) -> Result<Part> {
        let (width, mut part) = (columns.len(), Part { columns, ..Part::default() });
        // The lines above the data are no part of it.
        let above = self.first_line.saturating_sub(chunk.first_line);
        let start = above
            .checked_sub(1)
            .map_or(Some(0), |last| Some(memchr::memchr_iter(b'\n', &chunk.text).nth(last)? + 1));
        let regular = |start: usize| {
            Regular::new(&chunk.text[start..], self.separator, chunk.line_feeds - above, width)
        };
        if let Some(regular) = start.and_then(regular) {
            for rows in regular.bands() {
                for (at, column) in part.columns.iter_mut().enumerate() {
                    column.extend(&regular, at, rows.clone(), self.numbers[at]);
                }
            }
            part.lines.note(0, chunk.first_line + above);
            return Ok(Part { rows: regular.rows, ..part });
        }
        let blank = |cell: &[u8]| cell.iter().all(u8::is_ascii_whitespace);
        chunk.records(self.name, self.separator, |line, record| {
            // A row of separators alone is a spacer; in one column it cannot be told from one.
            if line < self.first_line || blank(record.as_slice()) {
                return Ok(true);
            }
            if let Some(extra) = (width..record.len()).find(|&column| !blank(&record[column])) {
                let cell = excerpt(&String::from_utf8_lossy(&record[extra]));
                bail!("{}, line {line}, column {}: `{cell}` lies beyond the table's {}; quote cells that hold the separator, or check --separator and --header", self.name, extra + 1, count(width, "column"));
            }
            for ((column, cell), &numbers) in part.columns.iter_mut().zip(record).zip(&self.numbers) {
                column.push(cell, numbers);
            }
            if record.len() < width {
                part.short.push((part.rows, record.len()));
                if part.short.len() > 50 {
                    return Ok(false);
                }
                (record.len()..width).for_each(|column| part.columns[column].push(b"", self.numbers[column]));
            }
            part.lines.note(part.rows, line);
            part.rows += 1;
            Ok(true)
        })?;
        if part.short.len() > 50 {
            bail!(super::sheet::too_short(
                self.name,
                part.lines.of(part.short[0].0),
                part.short[0].1,
                width
            ));
        }
        Ok(part)
    }
}
