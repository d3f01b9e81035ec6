//! A table that has been read: its columns, their names, and where each row was in the file.

use super::{Cell, Column, Decimal, is_missing};
use crate::limits;
use crate::wording::{count, excerpt, fold, suggest};
use anyhow::{Result, anyhow, bail};
use itertools::Itertools;
use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

pub struct Sheet {
    /// The file's name, for messages.
    pub source: String,
    pub names: Vec<String>,
    pub columns: Vec<Column>,
    /// The rows of the columns that belong to the table.
    pub rows: Range<usize>,
    pub decimal: Decimal,
    pub header_line: Option<usize>,
    /// The numbers of rows left out above and below the table.
    pub titles: usize,
    pub footnotes: usize,
    pub layout: String,
    pub(super) lines: Lines,
}

/// The line of each row, stored only where it is not the line after the last.
#[derive(Default)]
pub struct Lines(Vec<(usize, usize)>);

impl Lines {
    #[inline]
    pub fn note(&mut self, row: usize, line: usize) {
        if self.0.last().is_none_or(|&(r, l)| l + (row - r) != line) {
            self.0.push((row, line));
        }
    }

    pub fn append(&mut self, next: &Self, rows_before: usize) {
        next.0.iter().for_each(|&(row, line)| self.note(rows_before + row, line));
    }

    pub fn of(&self, row: usize) -> usize {
        let (from, line) = self.0[self.0.partition_point(|&(r, _)| r <= row) - 1];
        line + (row - from)
    }
}

pub fn too_short(source: &str, line: usize, cells: usize, width: usize) -> String {
    format!(
        "{source}, line {line}, column {}: the row has {} and the table has {width}; add a separator for each empty cell, or check --separator and --header",
        cells + 1,
        count(cells, "cell")
    )
}

impl Sheet {
    /// Drops footnotes and unnamed empty columns, and refuses short rows and repeated names.
    pub(super) fn checked(mut self, short: &[(usize, usize)]) -> Result<Self> {
        let used = |column: usize| {
            self.header_line.is_some() && !self.names[column].is_empty()
                || self.rows.clone().any(|row| !self.text(column, row).is_empty())
        };
        let used: Vec<usize> = (0..self.names.len()).filter(|&column| used(column)).collect();
        let is_note = |&row: &usize| {
            let mut cells =
                used.iter().map(|&column| self.text(column, row)).filter(|cell| !cell.is_empty());
            used.len() > 1
                && cells.next().is_some_and(|first| first.contains(char::is_alphabetic))
                && cells.next().is_none()
        };
        let notes = self.rows.clone().skip(1).rev().take_while(is_note).count();
        // A last person with no answers looks the same, but is neither set apart nor a sentence.
        let set_apart = |&row: &usize| {
            self.line(row) > self.line(row - 1) + 1
                || self.text(used[0], row).contains(':')
                || self.text(used[0], row).split(' ').count() > 3
        };
        let end = (self.rows.end - notes..self.rows.end).find(set_apart).unwrap_or(self.rows.end);
        (self.footnotes, self.rows.end) = (self.rows.end - end, end);
        let width = used.last().map_or(0, |last| last + 1);
        let is_summary = |row: usize| super::names::is_summary_row(&self.text(used[0], row));
        if let Some(&(row, cells)) =
            short.iter().find(|&&(row, cells)| row < end && cells < width && !is_summary(row))
        {
            bail!(too_short(&self.source, self.line(row), cells, width));
        }
        let mut seen = HashMap::new();
        for &column in used.iter().filter(|&&column| !self.names[column].is_empty()) {
            if let Some(first) = seen.insert(fold(&self.names[column]), column) {
                let (line, name) = (self.header_line.unwrap_or(1), excerpt(&self.names[column]));
                bail!(
                    "{}, line {line}, column {}: `{name}` is also the name of column {}; rename one",
                    self.source,
                    column + 1,
                    first + 1
                );
            }
        }
        self.names =
            used.iter().map(|&column| self.names[column].split_whitespace().join(" ")).collect();
        self.columns =
            used.iter().map(|&column| std::mem::take(&mut self.columns[column])).collect();
        Ok(self)
    }

    pub fn line(&self, row: usize) -> usize {
        self.lines.of(row)
    }

    pub fn text(&self, column: usize, row: usize) -> Cow<'_, str> {
        self.columns[column].cell(row).text()
    }

    /// The name, or the place of a column that has none.
    pub fn title(&self, column: usize) -> String {
        if self.names[column].is_empty() {
            format!("column {}", column + 1)
        } else {
            self.names[column].clone()
        }
    }

    /// The file, line and column of a cell.
    pub fn place(&self, column: usize, row: usize) -> String {
        format!(
            "{}, line {}, column {} (`{}`)",
            self.source,
            self.line(row),
            column + 1,
            excerpt(&self.names[column])
        )
    }

    pub fn named(&self, name: &str) -> Option<usize> {
        let name = fold(name);
        self.names.iter().position(|known| fold(known) == name)
    }

    /// The first column with one of these names, whatever its punctuation.
    pub fn any_of(&self, names: &[&str]) -> Option<usize> {
        names.iter().find_map(|name| {
            self.names.iter().position(|known| super::names::is_one_of(known, &[name]))
        })
    }

    /// A column by name, or else by number from 1.
    pub fn find(&self, name: &str) -> Result<usize> {
        let numbered = || {
            name.trim()
                .parse::<usize>()
                .ok()?
                .checked_sub(1)
                .filter(|&column| column < self.names.len())
        };
        self.named(name).or_else(numbered).ok_or_else(|| {
            anyhow!(
                "{} has no column `{}`{}",
                self.source,
                excerpt(name),
                suggest(name, &self.names)
            )
        })
    }

    /// A cell's number; NaN if it is missing or one of the `codes` that mean so; nothing if it is
    /// anything else.
    pub fn number(&self, cell: Cell, codes: &[String]) -> Option<f64> {
        let number = match cell {
            Cell::Number(number) => number,
            Cell::Text(text)
                if is_missing(text) || codes.iter().any(|code| code.eq_ignore_ascii_case(text)) =>
            {
                f64::NAN
            }
            Cell::Text(text) => {
                self.decimal.parse(text).filter(|x| x.abs() <= limits::MAGNITUDE)?
            }
        };
        Some(if codes.iter().any(|code| code.parse() == Ok(number)) {
            f64::NAN
        } else {
            number + 0.0
        })
    }

    /// A column's numbers, with NaN where one is missing.
    pub fn numbers(&self, column: usize, codes: &[String]) -> Result<Vec<f64>> {
        let mut numbers = Vec::with_capacity(self.rows.len());
        for (number, row) in self.columns[column]
            .map(self.rows.clone(), |cell| self.number(cell, codes))
            .zip(self.rows.clone())
        {
            numbers.push(number.ok_or_else(|| self.not_a_number(column, row))?);
        }
        Ok(numbers)
    }

    pub fn not_a_number(&self, column: usize, row: usize) -> anyhow::Error {
        let (place, text) = (self.place(column, row), self.text(column, row));
        let shown = excerpt(&text);
        match Decimal::Point.parse(&text) {
            Some(x) if x.is_infinite() => anyhow!(
                "{place}: `{shown}` is not a finite number; correct it, or declare it missing with --na={shown}"
            ),
            Some(x) if x.abs() > limits::MAGNITUDE => anyhow!(
                "{place}: `{shown}` is beyond {:e}; change the column's unit",
                limits::MAGNITUDE
            ),
            _ if Decimal::is_ambiguous(&text) => anyhow!(
                "{place}: `{shown}` could have a decimal mark or a thousands separator; give --decimal point or --decimal comma"
            ),
            _ if Decimal::is_number(&text) => anyhow!(
                "{place}: `{shown}` has another decimal mark than the rest of the file; correct it, or give --decimal"
            ),
            _ => anyhow!(
                "{place}: `{shown}` is not a number; correct it, declare it missing with --na '{shown}', or leave the column out with --exclude"
            ),
        }
    }

    /// A column's different values in the order of their first rows, and each row's place among
    /// them. Numbers are equal however they are spelt, unless `as_text`.
    pub fn levels(&self, column: usize, as_text: bool) -> (Vec<String>, Vec<u32>) {
        let (mut names, mut known) = (Vec::new(), foldhash::HashMap::<Cow<str>, u32>::default());
        let places = self.columns[column].map(self.rows.clone(), |cell| {
            let respelt = self
                .number(cell, &[])
                .filter(|x| !as_text && x.abs() < 1e15)
                .map(|x| x.to_string().into());
            *known.entry(respelt.unwrap_or(cell.text())).or_insert_with_key(|name| {
                names.push(name.to_string());
                names.len() as u32 - 1
            })
        });
        let places = places.collect();
        (names, places)
    }

    /// Every cell as text, the header too: for small files of no fixed shape.
    pub fn grid(&self) -> Vec<Vec<String>> {
        let row =
            |row| (0..self.names.len()).map(|column| self.text(column, row).into_owned()).collect();
        self.header_line
            .map(|_| self.names.clone())
            .into_iter()
            .chain(self.rows.clone().map(row))
            .collect()
    }
}
