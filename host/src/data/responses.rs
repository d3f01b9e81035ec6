//! Answers to the items of a test, a byte each, and the scores that they earn.

mod codes;
mod options;

use super::features::allowed_ranges;
use super::roles::Table;
use super::{DatasetSpec, Measured, Missing, Reading, Space, key};
use crate::read::Column;
use crate::wording::count;
use anyhow::{Result, bail};
use cutbench_stats::ranks::twelve_digits;
use cutbench_stats::{greatest, least};
use itertools::Itertools;
use rayon::prelude::*;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ItemKind {
    /// Options chosen, scored with a key.
    Keyed,
    RightWrong,
    PartialCredit,
    /// Likert ratings, which have no wrong answer.
    Rating,
}

#[derive(Serialize)]
pub struct Choice {
    pub label: String,
    pub score: f64,
}

pub struct Item {
    pub name: String,
    /// The first is the omission.
    pub options: Vec<Choice>,
    /// Each person's option.
    pub answers: Vec<u8>,
    /// The accepted options, if there is a key.
    pub key: Vec<String>,
    pub reversed: bool,
}

pub struct Responses {
    pub kind: ItemKind,
    pub items: Vec<Item>,
    pub totals: Vec<f64>,
    /// Each subscale's name and items.
    pub subscales: Vec<(String, Vec<usize>)>,
}

impl Item {
    pub const OMITTED: usize = 0;
    /// The label of the option that stands for marking several.
    pub const MULTIPLE: &str = "multiple";

    #[inline]
    pub fn score(&self, person: usize) -> f64 {
        self.options[self.answers[person] as usize].score
    }

    /// How many chose each option.
    pub fn counts(&self) -> impl Iterator<Item = f64> + Clone + use<> {
        crate::read::byte_counts(&self.answers).into_iter().map(|count| count as f64)
    }

    pub fn given_scores(&self) -> impl Iterator<Item = f64> + Clone {
        self.options[1..].iter().map(|option| option.score)
    }

    /// The highest score that the item is known to give.
    pub fn most(&self) -> f64 {
        greatest(self.given_scores()).max(1.0)
    }
}

pub(super) fn read(table: &mut Table, columns: &[usize], spec: &DatasetSpec) -> Result<Responses> {
    let (mut columns, reading) = (columns.to_vec(), &spec.reading);
    let keys =
        key::read(table, &mut columns, reading.key.as_deref(), !reading.features.is_empty())?;
    let (mut items, decoders) =
        options::read(table, &columns, keys, &allowed_ranges(table, reading)?, &reading.na)?;
    let kind = kind_of(&items);
    if kind != ItemKind::Keyed && reading.range.is_empty() {
        codes::refuse_undeclared(table, &columns, &items, !reading.features.is_empty())?;
    }
    items.par_iter_mut().zip(decoders).zip(take_codes(table, &columns)).for_each(
        |((item, decoder), codes)| {
            item.answers = codes;
            item.answers.iter_mut().for_each(|answer| *answer = decoder[*answer as usize]);
        },
    );
    reverse(table, &columns, &mut items, kind, reading)?;
    let policy = reading.missing.unwrap_or(if kind == ItemKind::Rating {
        Missing::Drop
    } else {
        Missing::Wrong
    });
    omissions(table, &mut items, policy, reading.keep_blank)?;
    let (low, high) = scale_ends(&items);
    table.account.unit = match kind {
        ItemKind::Keyed => "keyed item".into(),
        ItemKind::RightWrong => "right/wrong item".into(),
        ItemKind::PartialCredit => "partial-credit item".into(),
        ItemKind::Rating => "rating item".into(),
    };
    if kind == ItemKind::Rating {
        table.account.notes.push(format!("answers are summed as ratings from {low} to {high} (if they are options chosen, give --key)"));
    }
    let subscales = subscales(table, &columns, spec)?;
    Ok(Responses {
        kind,
        totals: totals(&items, &(0..items.len()).collect_vec()),
        items,
        subscales,
    })
}

fn subscales(
    table: &Table,
    columns: &[usize],
    spec: &DatasetSpec,
) -> Result<Vec<(String, Vec<usize>)>> {
    let (mut subscales, mut taken) = (Vec::new(), Vec::new());
    for (name, given) in &spec.subscales {
        let chosen = table.select(&given.0)?;
        let items = columns.iter().positions(|column| chosen.contains(column)).collect_vec();
        if items.len() < 2 || items.iter().any(|item| taken.contains(item)) {
            bail!(
                "{}: the subscale `{name}` needs two or more of the items, and none that another subscale has",
                table.sheet.source
            );
        }
        taken.extend(&items);
        subscales.push((name.clone(), items));
    }
    Ok(subscales)
}

fn take_codes(table: &mut Table, columns: &[usize]) -> Vec<Vec<u8>> {
    let rows = table.sheet.rows.clone();
    let take = |&column: &usize| {
        let Column::Coded(mut coded) = std::mem::take(&mut table.sheet.columns[column]) else {
            unreachable!("options are coded")
        };
        coded.codes.truncate(rows.end);
        coded.codes.drain(..rows.start);
        coded.codes
    };
    columns.iter().map(take).collect()
}

fn scale_ends(items: &[Item]) -> (f64, f64) {
    let scores = items.iter().flat_map(Item::given_scores);
    (least(scores.clone()), greatest(scores))
}

fn kind_of(items: &[Item]) -> ItemKind {
    let scores = || items.iter().flat_map(Item::given_scores);
    match scale_ends(items) {
        _ if !items[0].key.is_empty() => ItemKind::Keyed,
        _ if scores().all(|score| score == 0.0 || score == 1.0) => ItemKind::RightWrong,
        // Scales such as 1 to 5 and -3 to 3. One from 0 cannot be told from partial credit.
        (low, high)
            if (low >= 1.0 && high <= 11.0 || low == -high && high >= 2.0)
                && scores().all(|x| x.fract() == 0.0) =>
        {
            ItemKind::Rating
        }
        _ => ItemKind::PartialCredit,
    }
}

fn reverse(
    table: &Table,
    columns: &[usize],
    items: &mut [Item],
    kind: ItemKind,
    reading: &Reading,
) -> Result<()> {
    let (shared, ranges) = (scale_ends(items), allowed_ranges(table, reading)?);
    for column in table.select(&reading.reversed)? {
        let Some(item) = columns
            .iter()
            .position(|&c| c == column)
            .filter(|_| kind != ItemKind::Keyed)
            .map(|at| &mut items[at])
        else {
            bail!(
                "{}: `{}` cannot be reversed, since it is not among the items or is scored by a key",
                table.sheet.source,
                table.sheet.title(column)
            );
        };
        let declared = ranges[column]
            .clone()
            .map(|range| range.into_inner())
            .filter(|(low, high)| *low > f64::MIN && *high < f64::MAX);
        let (low, high) =
            declared.unwrap_or(if kind == ItemKind::Rating { shared } else { (0.0, item.most()) });
        item.options[1..].iter_mut().for_each(|option| option.score = low + high - option.score);
        item.reversed = true;
    }
    Ok(())
}

/// Applies the policy for omitted answers, and keeps only the people who are used.
fn omissions(
    table: &mut Table,
    items: &mut [Item],
    policy: Missing,
    keep_blank: bool,
) -> Result<()> {
    if policy == Missing::Interpolate {
        bail!("answers cannot be interpolated; use --missing wrong, drop or mean");
    }
    let mut omitted = vec![0u16; table.kept.len()];
    for item in &*items {
        omitted
            .iter_mut()
            .zip(&item.answers)
            .for_each(|(count, &answer)| *count += u16::from(answer == 0));
    }
    if !keep_blank {
        table.leave_out("answered nothing", |row| omitted[row] as usize == items.len());
    }
    if policy == Missing::Drop {
        table.leave_out("a missing answer", |row| omitted[row] > 0);
    }
    let rows = table.kept_rows()?;
    items.par_iter_mut().for_each(|item| {
        super::keep(&mut item.answers, &rows);
        if policy == Missing::Mean {
            let answered = item.options.iter().zip(item.counts()).skip(1);
            let (sum, count) = answered
                .fold((0.0, 0.0), |(s, n), (option, count)| (s + count * option.score, n + count));
            item.options[Item::OMITTED].score = sum / count.max(1.0);
        }
    });
    let filled: usize = rows.iter().map(|&row| omitted[row as usize] as usize).sum();
    table.account.policy = policy.describe().into();
    table.account.notes.extend(
        (filled > 0).then(|| format!("{} {}", count(filled, "omitted answer"), policy.describe())),
    );
    let multiple = |item: &Item| {
        item.options
            .iter()
            .position(|option| option.label == Item::MULTIPLE)
            .map(|at| item.answers.iter().filter(|&&answer| answer as usize == at).count())
    };
    let multiple: usize = items.iter().filter_map(multiple).sum();
    table.account.notes.extend(
        (multiple > 0).then(|| format!("{} scored wrong", count(multiple, "multiple mark"))),
    );
    Ok(())
}

/// Each person's total over some of the items.
pub fn totals(items: &[Item], chosen: &[usize]) -> Vec<f64> {
    const PEOPLE: usize = 4096;
    let scores = |&item: &usize| -> [f64; 256] {
        std::array::from_fn(|option| {
            items[item].options.get(option).map_or(0.0, |option| option.score)
        })
    };
    let (scores, mut totals) =
        (chosen.iter().map(scores).collect_vec(), vec![0.0; items[0].answers.len()]);
    totals.par_chunks_mut(PEOPLE).enumerate().for_each(|(part, totals)| {
        for (&item, scores) in chosen.iter().zip(&scores) {
            totals
                .iter_mut()
                .zip(&items[item].answers[part * PEOPLE..])
                .for_each(|(total, &answer)| *total += scores[answer as usize]);
        }
        // 0.1 + 0.2 and 0.3 are one score.
        totals
            .iter_mut()
            .filter(|total| total.fract() != 0.0)
            .for_each(|total| *total = twelve_digits(*total));
    });
    totals
}

impl Responses {
    pub fn is_right_wrong(&self) -> bool {
        matches!(self.kind, ItemKind::Keyed | ItemKind::RightWrong)
    }

    /// The lowest and the highest score that an item can give.
    pub fn ends(&self, item: &Item) -> (f64, f64) {
        if self.kind == ItemKind::Rating {
            scale_ends(&self.items)
        } else {
            (least(item.given_scores()).min(0.0), item.most())
        }
    }

    pub(super) fn measured(&self, space: Option<Space>) -> Measured {
        if space != Some(Space::Items) {
            return Measured { names: vec!["total".into()], columns: vec![self.totals.clone()] };
        }
        let scores = |item: &Item| (0..self.totals.len()).map(|row| item.score(row)).collect();
        Measured {
            names: self.items.iter().map(|item| item.name.clone()).collect(),
            columns: self.items.par_iter().map(scores).collect(),
        }
    }
}
