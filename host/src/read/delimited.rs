//! Delimited text into a sheet: its first rows give the dialect and the header for the rest.

use super::chunks::{Chunk, Chunks};
use super::column::{Numbers, tidy};
use super::head::{self, Row};
use super::parser::Parser;
use super::sheet::Sheet;
use super::{Decimal, Format, dialect, iteman, names};
use crate::limits;
use crate::wording::{count, grouped};
use anyhow::{Result, bail};
use itertools::Itertools;
use std::io::Read;

/// The rows from which the header and the decimal mark are judged.
const SAMPLE_CELLS: usize = 4000;
const SAMPLE_CHUNKS: usize = 8;

/// `size` is the length of the text if that is known, so that columns need not be moved as they grow.
pub fn read(stream: impl Read + Send, size: u64, name: String, format: &Format) -> Result<Sheet> {
    let mut chunks = Chunks::new(stream, &name)?;
    if let Some(header) = iteman::Header::find(&chunks.waiting) {
        while chunks.fill()? {}
        let csv = header.to_csv(&String::from_utf8_lossy(&chunks.waiting), &name)?;
        return super::text(&csv, name.clone(), &Format { header: Some(3), ..Format::default() });
    }
    let separator = match &format.separator {
        Some(given) => dialect::named(given)?,
        None => dialect::detect(&String::from_utf8_lossy(&chunks.waiting)),
    };
    let mut chunks = std::iter::from_fn(|| chunks.next(separator).transpose())
        .take_while_inclusive(Result::is_ok);
    let (rows, sampled) = sample(&mut chunks, &name, separator)?;
    let head = head::find(&rows, format.header);
    if head.width > limits::COLUMNS {
        bail!(
            "{name} has {}, and the limit is {}; keep fewer, or check --separator",
            count(head.width, "column"),
            grouped(limits::COLUMNS as u64)
        );
    }
    let cells = |column: usize| {
        rows[head.first..].iter().filter_map(|row| Some(row.cells.get(column)?.as_str())).collect()
    };
    let decimal =
        format.decimal.unwrap_or_else(|| Decimal::detect((0..head.width).map(cells), separator));
    let may_be_id = |column: usize| {
        head.names.as_ref().is_some_and(|given| names::is_identifier(&given[column]))
    };
    let parser = Parser {
        name: &name,
        separator,
        first_line: rows.get(head.first).map_or(usize::MAX, |row| row.line),
        numbers: (0..head.width)
            .map(|column| Numbers { decimal, only_integers: may_be_id(column) })
            .collect(),
    };
    let whole = parser.all(sampled.into_iter().map(Ok).chain(chunks), size)?;
    let layout = format!(
        "separator {}, decimal {}",
        dialect::describe(separator),
        if decimal == Decimal::Comma { "comma" } else { "point" }
    );
    let header_line = head.names.as_ref().map(|_| rows[head.titles].line);
    Sheet {
        source: name.clone(),
        names: head
            .names
            .unwrap_or_else(|| (1..=head.width).map(|column| format!("x{column}")).collect()),
        columns: whole.columns,
        rows: 0..whole.rows,
        lines: whole.lines,
        decimal,
        header_line,
        titles: head.titles,
        footnotes: 0,
        layout,
    }
    .checked(&whole.short)
}

/// The first rows that are not blank, and the chunks that were taken to find them.
fn sample(
    chunks: impl Iterator<Item = Result<Chunk>>,
    name: &str,
    separator: u8,
) -> Result<(Vec<Row>, Vec<Chunk>)> {
    let (mut rows, mut seen, mut taken) = (Vec::<Row>::new(), 0, Vec::new());
    let wants_more = |rows: usize, seen: usize| seen < SAMPLE_CELLS || rows < 40;
    for chunk in chunks.take(SAMPLE_CHUNKS) {
        let chunk = chunk?;
        chunk.records(name, separator, |line, record| {
            let cells: Vec<String> =
                record.iter().map(|cell| tidy(&String::from_utf8_lossy(cell)).into()).collect();
            if cells.iter().any(|cell| !cell.is_empty()) {
                let follows =
                    |last: &Row| last.line + 1 + last.cells.concat().matches('\n').count() == line;
                seen += cells.len();
                rows.push(Row { line, cells, after_gap: !rows.last().is_none_or(follows) });
            }
            Ok(wants_more(rows.len(), seen))
        })?;
        taken.push(chunk);
        if !wants_more(rows.len(), seen) {
            break;
        }
    }
    if rows.is_empty() {
        bail!("{name}, line 1: the file is empty; it needs a row for each person or point");
    }
    Ok((rows, taken))
}
