//! Numeric columns: allowed ranges, missing values and scaling.

use super::roles::Table;
use super::{Measured, Missing, Reading, Scale};
use crate::read::Column;
use crate::wording::count;
use anyhow::{Context, Result, bail};
use cutbench_stats::{greatest, least, mean, squares};
use itertools::Itertools;
use rayon::prelude::*;
use std::ops::RangeInclusive;

pub(super) fn read(table: &mut Table, columns: &[usize], reading: &Reading) -> Result<Measured> {
    if !reading.reversed.is_empty() || reading.key.is_some() {
        bail!(
            "--key and --reversed apply to item responses, and these columns are read as features"
        );
    }
    let ranges = allowed_ranges(table, reading)?;
    let mut owned =
        columns.iter().map(|&at| std::mem::take(&mut table.sheet.columns[at])).collect_vec();
    let take = |column: &mut Column| {
        let sheet = &table.sheet;
        reading
            .na
            .is_empty()
            .then(|| column.take_numbers(sheet.rows.clone(), |cell| sheet.number(cell, &[])))?
    };
    let taken: Vec<_> = owned.par_iter_mut().map(take).collect();
    columns.iter().zip(owned).for_each(|(&at, column)| table.sheet.columns[at] = column);
    let cell_by_cell =
        |column| table.sheet.numbers(column, &reading.na).map(|values| (values, true));
    let parsed: Vec<_> = taken
        .into_par_iter()
        .zip(columns)
        .map(|(taken, &column)| taken.map_or_else(|| cell_by_cell(column), Ok))
        .collect();
    let (mut values, may_lack): (Vec<Vec<f64>>, Vec<bool>) =
        parsed.into_iter().collect::<Result<_>>()?;
    let mut outside = 0;
    for (&column, values) in columns.iter().zip(&mut values) {
        table.sheet.columns[column] = Default::default();
        for value in ranges[column]
            .iter()
            .flat_map(|range| values.iter().positions(|x| !x.is_nan() && !range.contains(x)))
            .collect_vec()
        {
            (values[value], outside) = (f64::NAN, outside + 1);
        }
    }
    table.account.notes.extend(
        (outside > 0).then(|| format!("{} outside the allowed range", count(outside, "value"))),
    );
    let policy = reading.missing.unwrap_or(Missing::Drop);
    let lacks = |&(values, may_lack): &(&Vec<f64>, bool)| {
        (may_lack || outside > 0) && values.iter().any(|x| x.is_nan())
    };
    let gaps = values.iter().zip(may_lack).filter(lacks).map(|(values, _)| values).collect_vec();
    if policy == Missing::Drop {
        let mut lacking = vec![false; table.kept.len()];
        for values in &gaps {
            lacking.iter_mut().zip(*values).for_each(|(lacks, x)| *lacks |= x.is_nan());
        }
        table.leave_out("a missing value", |row| lacking[row]);
    } else if !reading.keep_blank && columns.len() > 1 && gaps.len() == columns.len() {
        table.leave_out("no value at all", |row| gaps.iter().all(|values| values[row].is_nan()));
    }
    let rows = table.kept_rows()?;
    values.par_iter_mut().for_each(|values| super::keep(values, &rows));
    let mut filled = 0;
    for (&column, values) in columns.iter().zip(&mut values).filter(|_| policy != Missing::Drop) {
        filled += fill(values, policy).with_context(|| {
            format!(
                "{}: `{}` has no value to fill its gaps from; leave it out with --exclude",
                table.sheet.source,
                table.sheet.title(column)
            )
        })?;
    }
    table.account.unit = "feature".into();
    table.account.policy = policy.describe().into();
    table.account.notes.extend(
        (filled > 0).then(|| format!("{}: {}", count(filled, "missing value"), policy.describe())),
    );
    let names = columns.iter().map(|&column| table.sheet.title(column)).collect();
    Ok(Measured { names, columns: values })
}

impl Missing {
    pub fn describe(self) -> &'static str {
        match self {
            Self::Wrong => "scored wrong",
            Self::Drop => "row left out",
            Self::Mean => "replaced by the mean",
            Self::Interpolate => "interpolated",
        }
    }
}

/// Each column's allowed range, if it has one.
pub(super) fn allowed_ranges(
    table: &Table,
    reading: &Reading,
) -> Result<Vec<Option<RangeInclusive<f64>>>> {
    let mut ranges = vec![None; table.sheet.names.len()];
    for given in reading.range.iter().sorted_by_key(|given| given.contains('=')) {
        let (name, bounds) = given.rsplit_once('=').unwrap_or(("*", given));
        let bound = |text: &str, open: f64| {
            if text.trim().is_empty() { Some(open) } else { text.trim().parse().ok() }
        };
        let range = bounds
            .split_once("..")
            .and_then(|(low, high)| Some(bound(low, f64::MIN)?..=bound(high, f64::MAX)?));
        let range = range
            .filter(|range| !range.is_empty())
            .with_context(|| format!("`{given}` is not a range; write 0..100, or math=0..100"))?;
        table
            .select(&[name.into()])?
            .into_iter()
            .for_each(|column| ranges[column] = Some(range.clone()));
    }
    Ok(ranges)
}

/// Fills the gaps and counts them; nothing if there is no value to go by.
fn fill(values: &mut [f64], policy: Missing) -> Option<usize> {
    let gaps: Vec<usize> = values.iter().positions(|x| x.is_nan()).collect();
    if gaps.len() == values.len() && policy != Missing::Wrong {
        return None;
    }
    let centre = if gaps.is_empty() {
        0.0
    } else {
        mean(values.iter().copied().filter(|x| !x.is_nan()).sorted_by(f64::total_cmp))
    };
    for run in gaps.chunk_by(|a, b| a + 1 == *b) {
        let (before, after) = (
            run[0].checked_sub(1).map(|row| values[row]),
            values.get(run[run.len() - 1] + 1).copied(),
        );
        for (step, &row) in run.iter().enumerate() {
            values[row] = match (policy, before, after) {
                (Missing::Interpolate, Some(a), Some(b)) => {
                    a + (b - a) * (step + 1) as f64 / (run.len() + 1) as f64 + 0.0
                }
                (Missing::Interpolate, ..) => before.or(after)?,
                (Missing::Wrong, ..) => 0.0,
                _ => centre + 0.0,
            };
        }
    }
    Some(gaps.len())
}

/// Gives each feature's origin and unit. A constant feature becomes 0.
pub(super) fn scale(measured: &mut Measured, scale: Option<Scale>) -> Vec<(f64, f64)> {
    let Some(scale) = scale else { return vec![(0.0, 1.0); measured.names.len()] };
    let measure = |column: &[f64]| {
        let low = least(column.iter().copied());
        if scale == Scale::Minmax {
            return (low, greatest(column.iter().copied()) - low);
        }
        // Summed in sorted order, so that the order of the rows cannot reach the last digit.
        let mut column = column.to_vec();
        column.sort_unstable_by(f64::total_cmp);
        (
            low + mean(column.iter().map(|x| x - low)),
            (squares(&column) / column.len() as f64).sqrt(),
        )
    };
    let rescale = |column: &mut Vec<f64>| {
        let (origin, unit) = measure(column);
        let scaled = |x: f64| if unit > 0.0 { (x - origin) / unit + 0.0 } else { 0.0 };
        column.iter_mut().for_each(|x| *x = scaled(*x));
        (origin, unit)
    };
    measured.columns.par_iter_mut().map(rescale).collect()
}
