//! Which columns of a sheet are measurements, and which of its rows are people.

mod rows;
mod totals;

use super::{Account, DatasetSpec, Kind};
use crate::read::{Cell, Decimal, Sheet, is_missing, names};
use crate::wording::{excerpt, fold, some_of};
use anyhow::{Result, bail};
use itertools::Itertools;
use rayon::prelude::*;

/// A sheet while its columns and rows are being sorted out.
pub struct Table {
    pub sheet: Sheet,
    pub id: Option<usize>,
    pub key_row: Option<usize>,
    /// Why each column is not a measurement, once that is known.
    unused: Vec<Option<String>>,
    /// For each row of the sheet's range.
    pub kept: Vec<bool>,
    pub account: Account,
}

#[derive(PartialEq)]
enum Contents {
    Empty,
    Numbers,
    Words,
}

impl Table {
    pub fn new(mut sheet: Sheet, spec: &DatasetSpec) -> Result<Self> {
        let mut account = Account::default();
        if spec.kind != Some(Kind::Features) && !spec.holds_counts() {
            sheet = widened(sheet, spec)?;
        }
        let key_row = rows::trim(&mut sheet, &mut account)?;
        if sheet.rows.is_empty() {
            bail!(
                "{}, line {}: there is a header but no data; if that line is data, give --header 0",
                sheet.source,
                sheet.header_line.unwrap_or(1)
            );
        }
        let (unused, kept) = (vec![None; sheet.names.len()], vec![true; sheet.rows.len()]);
        let mut table = Self { sheet, id: None, key_row, unused, kept, account };
        table.find_id(spec)?;
        for column in table.select(&spec.reading.exclude)? {
            table.unused[column] = Some("excluded".into());
        }
        Ok(table)
    }

    /// Takes a column for something other than measurement.
    pub fn claim(&mut self, column: usize, role: &str) {
        self.unused[column] = Some(role.into());
    }

    /// The columns that names, patterns and ranges stand for.
    pub fn select(&self, given: &[String]) -> Result<Vec<usize>> {
        let mut columns = Vec::new();
        for name in given {
            let pattern =
                glob::Pattern::new(&fold(name)).ok().filter(|_| name.contains(['*', '?']));
            let matches = self
                .sheet
                .names
                .iter()
                .positions(|known| pattern.as_ref().is_some_and(|p| p.matches(&fold(known))))
                .collect_vec();
            match (self.sheet.find(name), name.split_once("..")) {
                (Ok(column), _) => columns.push(column),
                (_, Some((first, last))) => {
                    columns.extend(self.sheet.find(first)?..=self.sheet.find(last)?)
                }
                (Err(unknown), None) if matches.is_empty() => return Err(unknown),
                _ => columns.extend(matches),
            }
        }
        Ok(columns.into_iter().unique().collect())
    }

    fn find_id(&mut self, spec: &DatasetSpec) -> Result<()> {
        let sheet = &self.sheet;
        let chosen = self.select(&spec.reading.features)?;
        let first = |test: &dyn Fn(usize) -> bool| {
            (0..sheet.names.len()).find(|column| !chosen.contains(column) && test(*column))
        };
        let unique = match spec.reading.id.as_deref() {
            Some("none") if sheet.named("none").is_none() => return Ok(()),
            Some(name) => Some(sheet.find(name)?),
            None => first(&|column| names::is_unique_id(&sheet.names[column])),
        };
        if let Some((column, (earlier, row))) =
            unique.and_then(|column| Some((column, rows::repeat(sheet, column)?)))
        {
            bail!(
                "{}: the id `{}` is on line {} too; remove the repeat, or name another column (or none) with --id",
                sheet.place(column, row),
                excerpt(&sheet.text(column, row)),
                sheet.line(earlier)
            );
        }
        let identifies = |column: usize| {
            let is_id = names::is_identifier(&sheet.names[column])
                || self.numbers_rows(column)
                || column == 0 && sheet.names.len() > 1 && self.has_long_words(0);
            is_id && rows::repeat(sheet, column).is_none()
        };
        self.id = unique.or_else(|| first(&identifies));
        // Two people may share a name, so a repeat there is pointed out and not refused.
        if let Some(column) = first(&|column| names::is_identifier(&sheet.names[column]))
            .filter(|_| self.id.is_none())
        {
            self.id = Some(column);
            self.account.notes.extend(rows::repeat(sheet, column).map(|(earlier, row)| {
                format!(
                    "`{}` is on lines {} and {}, and counts twice",
                    excerpt(&sheet.text(column, row)),
                    sheet.line(earlier),
                    sheet.line(row)
                )
            }));
        }
        self.id.into_iter().for_each(|id| self.claim(id, "id"));
        Ok(())
    }

    /// A first column with no name, as R and pandas write, or one that counts.
    fn numbers_rows(&self, column: usize) -> bool {
        let names = &self.sheet.names;
        column == 0 && names.len() > 1 && (names[0].is_empty() || rows::are_numbered(&self.sheet))
    }

    fn contents(&self, column: usize, codes: &[String]) -> Contents {
        let (mut numbers, mut words) = ([0, 0], [0, 0]);
        for (cell, count) in self.sheet.columns[column].tally(self.sheet.rows.clone()).take(2000) {
            let tally = match cell {
                Cell::Text(text)
                    if is_missing(text)
                        || codes.iter().any(|code| code.eq_ignore_ascii_case(text)) =>
                {
                    continue;
                }
                Cell::Text(text)
                    if !Decimal::is_number(text) && Decimal::Point.parse(text).is_none() =>
                {
                    &mut words
                }
                _ => &mut numbers,
            };
            *tally = [tally[0] + count, tally[1] + 1];
        }
        // By cells, or by different values: "absent" many times does not make scores text.
        match (numbers, words) {
            ([0, _], [0, _]) => Contents::Empty,
            _ if numbers[0] >= words[0] || numbers[1] > words[1] => Contents::Numbers,
            _ => Contents::Words,
        }
    }

    /// Whether most cells are longer than the letters of options.
    pub fn has_long_words(&self, column: usize) -> bool {
        let long = |(cell, _): &(Cell, usize)| matches!(cell, Cell::Text(text) if text.chars().count() > 1 && !is_missing(text) && !Decimal::is_number(text));
        let (long, short): (Vec<_>, Vec<_>) =
            self.sheet.columns[column].tally(self.sheet.rows.clone()).take(2000).partition(long);
        let cells = |tally: &[(Cell, usize)]| tally.iter().map(|(_, count)| count).sum::<usize>();
        cells(&long) > cells(&short) && long.len() > 2
    }

    pub fn is_keyed(&self, spec: &DatasetSpec) -> bool {
        self.key_row.is_some() || spec.reading.key.is_some()
    }

    pub fn has_responses(&self, spec: &DatasetSpec) -> bool {
        spec.kind
            .map_or(self.is_keyed(spec) || self.sheet.is_long(), |kind| kind == Kind::Responses)
    }

    pub fn feature_columns(&mut self, spec: &DatasetSpec) -> Result<Vec<usize>> {
        self.measurements(spec, false, |table, column| {
            match table.contents(column, &spec.reading.na) {
                Contents::Empty => Some("empty"),
                Contents::Words => Some("text"),
                Contents::Numbers => None,
            }
        })
    }

    /// An examination that accepted nobody is still one.
    pub fn count_columns(&mut self, spec: &DatasetSpec) -> Result<Vec<usize>> {
        self.measurements(spec, false, |table, column| {
            (table.contents(column, &spec.reading.na) == Contents::Words).then_some("text")
        })
    }

    pub fn item_columns(&mut self, spec: &DatasetSpec) -> Result<Vec<usize>> {
        let keyed = self.is_keyed(spec);
        self.measurements(spec, true, |table, column| match table.key_row {
            Some(row) => table.sheet.text(column, row).is_empty().then_some("no key"),
            None if names::is_background(&table.sheet.names[column]) => Some("about the person"),
            None => (!keyed && table.has_long_words(column)).then_some("text"),
        })
    }

    /// The columns named under `features`, or else those for which no reason to leave them out
    /// is found: by name, by `unfit`, or as the total of others.
    fn measurements(
        &mut self,
        spec: &DatasetSpec,
        items: bool,
        unfit: impl Fn(&Self, usize) -> Option<&'static str> + Sync,
    ) -> Result<Vec<usize>> {
        let chosen = self.select(&spec.reading.features)?;
        let named = |column: usize| {
            spec.reading.features.iter().any(|name| self.sheet.find(name).ok() == Some(column))
        };
        let reason = |column: usize| match &self.sheet.names[column] {
            _ if !chosen.is_empty() => (!chosen.contains(&column)).then_some("not chosen"),
            name if names::is_identifier(name)
                || self.id.is_some() && self.numbers_rows(column) =>
            {
                Some("names or numbers the row")
            }
            name if names::is_grouping(name) && self.sheet.names.len() > 1 => Some("a grouping"),
            _ => unfit(self, column),
        };
        if let Some(&column) =
            chosen.iter().find(|&&column| named(column) && self.unused[column].is_some())
        {
            bail!(
                "{}: `{}` cannot be both a feature and {}",
                self.sheet.source,
                self.sheet.title(column),
                self.unused[column].as_deref().unwrap_or_default()
            );
        }
        let reasons: Vec<_> = (0..self.unused.len())
            .into_par_iter()
            .map(|column| self.unused[column].clone().or_else(|| reason(column).map(String::from)))
            .collect();
        self.unused = reasons;
        if chosen.is_empty() {
            for column in totals::find(&self.sheet, &self.free(), &spec.reading.na, items) {
                self.claim(column, "a total of other columns");
            }
        }
        if self.free().is_empty() {
            let reasons = (0..self.unused.len()).map(|c| {
                format!(
                    "{} ({})",
                    self.sheet.title(c),
                    self.unused[c].as_deref().unwrap_or_default()
                )
            });
            bail!(
                "{}: no column is left to analyse: {}; name the columns with --features, or check --separator",
                self.sheet.source,
                some_of(&reasons.collect_vec())
            );
        }
        Ok(if chosen.is_empty() {
            self.free()
        } else {
            chosen.into_iter().filter(|&column| self.unused[column].is_none()).collect()
        })
    }

    fn free(&self) -> Vec<usize> {
        self.unused.iter().positions(Option::is_none).collect()
    }

    /// Leaves out the rows, counted from the first of the data, for which `applies` holds.
    pub fn leave_out(&mut self, why: &str, applies: impl Fn(usize) -> bool) {
        let rows: Vec<usize> =
            (0..self.kept.len()).filter(|&row| self.kept[row] && applies(row)).collect();
        rows.iter().for_each(|&row| self.kept[row] = false);
        let lines = rows.iter().take(20).map(|row| self.sheet.line(self.sheet.rows.start + row));
        self.account
            .left_out
            .extend((!rows.is_empty()).then(|| (why.into(), rows.len(), lines.collect())));
    }

    pub fn kept_rows(&self) -> Result<Vec<u32>> {
        let rows: Vec<u32> =
            self.kept.iter().positions(|&kept| kept).map(|row| row as u32).collect();
        if rows.is_empty() {
            let reasons = self
                .account
                .left_out
                .iter()
                .map(|(why, rows, _)| format!("{rows} ({why})"))
                .join(", ");
            bail!(
                "{}: every row was left out: {reasons}; choose fewer columns with --features, or see --missing",
                self.sheet.source
            );
        }
        Ok(rows)
    }

    pub fn account(self) -> Account {
        Account {
            columns: (0..self.unused.len())
                .map(|column| self.sheet.title(column))
                .zip(self.unused)
                .collect(),
            rows_used: self.kept.iter().filter(|&&kept| kept).count(),
            people_left_out: self.kept.iter().filter(|&&kept| !kept).count(),
            source: self.sheet.source,
            layout: self.sheet.layout,
            ..self.account
        }
    }
}

/// The wide form of a sheet that has a row for each answer.
fn widened(sheet: Sheet, spec: &DatasetSpec) -> Result<Sheet> {
    let named = spec.reading.id.as_ref().and_then(|name| sheet.named(name));
    let id = named
        .or_else(|| sheet.names.iter().position(|name| names::is_unique_id(name)))
        .or_else(|| sheet.names.iter().position(|name| names::is_identifier(name)));
    let item = sheet.any_of(&["item", "itemid", "itemname", "question", "questionid"]);
    let answer = sheet.any_of(&["resp", "response", "answer", "score", "value", "correct"]);
    match (id, item, answer) {
        (Some(id), Some(item), Some(answer))
            if id != item && rows::repeat(&sheet, id).is_some() =>
        {
            sheet.pivot(id, item, answer)
        }
        _ => Ok(sheet),
    }
}
