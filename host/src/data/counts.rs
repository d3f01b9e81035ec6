//! Acceptance counts: a row for each school, and a column for each examination.

use super::roles::Table;
use super::{Account, DatasetSpec};
use crate::limits;
use crate::read::{self, Format, Sheet};
use crate::wording::{count, excerpt, fold, some_of, suggest};
use anyhow::{Context, Result, bail};
use cutbench_stats::spanning::Groups;
use itertools::Itertools;
use rayon::prelude::*;

/// Schools and examinations are sorted, so the order of a file's rows and columns changes nothing.
pub struct Counts {
    pub name: String,
    /// The name that it shares with other draws of one simulation.
    pub family: String,
    pub examinations: Vec<String>,
    /// schools x examinations.
    pub counts: Vec<f64>,
    pub sizes: Vec<f64>,
    pub top: Vec<usize>,
    /// Each examination's true rank, NaN where it is not known.
    pub reference: Option<Vec<f64>>,
    /// Each examination's kind, where the reference gives one.
    pub kinds: Vec<Option<String>>,
    pub account: Account,
}

const SIZE_NAMES: &[&str] =
    &["size", "students", "schoolsize", "enrolment", "enrollment", "pupils"];
const EXAMINATION_NAMES: &[&str] = &["examination", "exam", "university", "college", "name"];

impl Counts {
    pub fn load(spec: &DatasetSpec) -> Result<Self> {
        let data = Self::unranked(spec)?;
        Ok(Self { top: data.find_top(spec).with_context(|| data.account.source.clone())?, ..data })
    }

    /// The counts without the top, which only ranking needs.
    pub fn unranked(spec: &DatasetSpec) -> Result<Self> {
        let (sheet, truth) = spec.sheets()?;
        let mut table = Table::new(widened(sheet, spec)?, spec)?;
        let size = match &spec.size {
            Some(name) => table.sheet.find(name)?,
            None => table.sheet.any_of(SIZE_NAMES).with_context(|| {
                format!("{}: name the column of school sizes with --size", table.sheet.source)
            })?,
        };
        table.claim(size, "school size");
        let columns = table
            .count_columns(spec)?
            .into_iter()
            .sorted_by_key(|&column| fold(&table.sheet.names[column]))
            .collect_vec();
        let sheet = &table.sheet;
        if !(2..=limits::EXAMINATIONS).contains(&columns.len())
            || columns.len() * sheet.rows.len() > limits::COUNTS
        {
            bail!(
                "{}: {} of {} cannot be ranked; the limits are 2 to {} examinations and {} counts",
                sheet.source,
                count(columns.len(), "examination"),
                count(sheet.rows.len(), "school"),
                limits::EXAMINATIONS,
                limits::COUNTS
            );
        }
        let sizes = checked(
            sheet,
            size,
            spec,
            |size| size > 0.0,
            "a school's size must be a number above 0; correct it, or remove the row",
        )?;
        let read = |&column: &usize| {
            checked(
                sheet,
                column,
                spec,
                |count| count.is_nan() || count >= 0.0,
                "a count of acceptances cannot be negative; correct it",
            )
        };
        let by_examination: Vec<Vec<f64>> =
            columns.par_iter().map(read).collect::<Vec<_>>().into_iter().collect::<Result<_>>()?;
        let row = |school: usize| by_examination.iter().map(move |counts| counts[school].max(0.0));
        let order = (0..sizes.len())
            .sorted_by(|&a, &b| {
                row(a).chain([sizes[a]]).partial_cmp(row(b).chain([sizes[b]])).expect("none is NaN")
            })
            .collect_vec();
        let examinations = columns.iter().map(|&column| sheet.title(column)).collect_vec();
        let truth = truth
            .map(Ok)
            .or_else(|| {
                spec.reference.file.as_ref().map(|path| read::file(path, &Format::default()))
            })
            .transpose()?;
        let (reference, kinds) =
            truth.as_ref().map(|sheet| true_ranks(sheet, &examinations)).transpose()?.unzip();
        (table.account.unit, table.account.policy) =
            ("examination".into(), "no acceptances".into());
        Ok(Self {
            name: spec.name.clone(),
            family: spec.family.clone().unwrap_or(spec.name.clone()),
            counts: order.iter().flat_map(|&school| row(school)).collect(),
            sizes: order.iter().map(|&school| sizes[school]).collect(),
            top: Vec::new(),
            kinds: kinds.unwrap_or(vec![None; examinations.len()]),
            examinations,
            reference,
            account: table.account(),
        })
    }

    pub fn school(&self, school: usize) -> &[f64] {
        &self.counts[school * self.examinations.len()..][..self.examinations.len()]
    }

    /// For each examination that some of these schools reached: the first of those that it is
    /// linked to through shared schools.
    pub fn links(
        &self,
        schools: impl Iterator<Item = usize>,
        without: Option<usize>,
    ) -> Vec<Option<u32>> {
        let (mut groups, mut reached) =
            (Groups::new(self.examinations.len()), vec![false; self.examinations.len()]);
        let mut links = groups.labels();
        for counts in schools.map(|school| self.school(school)) {
            let accepted = |&exam: &usize| counts[exam] > 0.0 && Some(exam) != without;
            let Some(first) = (0..counts.len()).find(accepted) else { continue };
            // Most schools link only what is linked already.
            let is_new = |(exam, (&count, &link)): (usize, (&f64, &u32))| {
                (count > 0.0) & (link != links[first]) & (Some(exam) != without)
            };
            if counts
                .iter()
                .zip(&links)
                .enumerate()
                .fold(!reached[first], |any, exam| any | is_new(exam))
            {
                for exam in (first..counts.len()).filter(accepted) {
                    reached[exam] = true;
                    groups.join(first as u32, exam as u32);
                }
                links = groups.labels();
            }
        }
        links.into_iter().zip(reached).map(|(group, reached)| reached.then_some(group)).collect()
    }

    fn find_top(&self, spec: &DatasetSpec) -> Result<Vec<usize>> {
        let links = self.links(0..self.sizes.len(), None);
        let groups = (0..links.len())
            .filter_map(|exam| Some((links[exam]?, &self.examinations[exam])))
            .into_group_map();
        if groups.len() > 1 {
            let listed = groups
                .values()
                .sorted_by_key(|names| (names.len(), names[0]))
                .take(3)
                .map(|names| format!("({})", some_of(names)))
                .join(", ");
            bail!(
                "the examinations fall into {} groups that share no school, so they have no common order: {listed}; rank each group on its own with --features",
                groups.len()
            );
        }
        if spec.top.is_empty() {
            let truth = self.reference.as_ref().filter(|_| spec.simulate.is_some()).context("name the hardest examination with --top, since the counts cannot say which end is hard")?;
            return Ok(vec![cutbench_stats::place_of_least(
                truth.iter().zip(&links).map(|(&rank, link)| link.map_or(f64::INFINITY, |_| rank)),
            )]);
        }
        let find = |name: &String| match self
            .examinations
            .iter()
            .position(|known| fold(known) == fold(name))
        {
            None => bail!(
                "--top `{}` is not one of the examinations{}",
                excerpt(name),
                suggest(name, &self.examinations)
            ),
            Some(exam) if links[exam].is_none() => bail!(
                "--top `{name}` has no acceptances, so nothing can be ranked from it; name the hardest that has some"
            ),
            Some(exam) => Ok(exam),
        };
        Ok(spec
            .top
            .iter()
            .map(find)
            .collect::<Result<Vec<_>>>()?
            .into_iter()
            .sorted()
            .dedup()
            .collect())
    }

    pub fn hash(&self) -> String {
        let mut hash = crate::hashing::Hash::new();
        hash.value(&(&self.examinations, &self.top, &self.reference))
            .numbers(&self.counts)
            .numbers(&self.sizes)
            .finish()
    }
}

fn checked(
    sheet: &Sheet,
    column: usize,
    spec: &DatasetSpec,
    allowed: impl Fn(f64) -> bool,
    fault: &str,
) -> Result<Vec<f64>> {
    let numbers = sheet.numbers(column, &spec.reading.na)?;
    match numbers.iter().position(|&number| !allowed(number)) {
        Some(row) => bail!("{}: {fault}", sheet.place(column, sheet.rows.start + row)),
        None => Ok(numbers),
    }
}

/// The wide form of a sheet that has a row for each school and examination.
fn widened(sheet: Sheet, spec: &DatasetSpec) -> Result<Sheet> {
    let school = spec
        .reading
        .id
        .as_ref()
        .and_then(|name| sheet.named(name))
        .or_else(|| sheet.any_of(&["school", "schoolid", "schoolname", "highschool", "id"]));
    let size =
        spec.size.as_ref().and_then(|name| sheet.named(name)).or_else(|| sheet.any_of(SIZE_NAMES));
    let Some((school, exam)) = school.zip(sheet.any_of(&EXAMINATION_NAMES[..4])) else {
        return Ok(sheet);
    };
    let others = (0..sheet.names.len())
        .filter(|column| ![Some(school), Some(exam), size].contains(&Some(*column)))
        .exactly_one()
        .ok();
    let Some(value) =
        others.or_else(|| sheet.any_of(&["count", "accepted", "acceptances", "admitted", "n"]))
    else {
        return Ok(sheet);
    };
    let mut wide = sheet.pivot(school, exam, value)?;
    if let Some(size) = size.filter(|&size| wide.named(&sheet.names[size]).is_none()) {
        bail!(
            "{}: `{}` differs between the rows of one school; give each school one size",
            sheet.source,
            sheet.names[size]
        );
    }
    // What else a long table says of each school is no examination.
    let described = |name: &String| {
        sheet.named(name).is_some_and(|column| column != school && Some(column) != size)
    };
    (wide.names, wide.columns) =
        wide.names.into_iter().zip(wide.columns).filter(|(name, _)| !described(name)).unzip();
    Ok(wide)
}

/// From a table of names and ranks (1 is the hardest), and perhaps kinds.
fn true_ranks(sheet: &Sheet, examinations: &[String]) -> Result<(Vec<f64>, Vec<Option<String>>)> {
    let name = sheet.any_of(EXAMINATION_NAMES).unwrap_or(0);
    let rank = sheet
        .any_of(&["rank", "truerank", "ranking"])
        .or((sheet.names.len() == 2 && sheet.header_line.is_none()).then_some(1));
    let rank = rank.with_context(|| {
        format!(
            "{} needs a column of examinations and a column `rank`, in which 1 is the hardest",
            sheet.source
        )
    })?;
    let (ranks, mut rows) = (sheet.numbers(rank, &[])?, std::collections::HashMap::new());
    for row in sheet.rows.clone() {
        if rows.insert(fold(&sheet.text(name, row)), row).is_some() {
            bail!(
                "{}: `{}` is ranked twice; keep one row",
                sheet.place(name, row),
                excerpt(&sheet.text(name, row))
            );
        }
    }
    let found = examinations.iter().map(|exam| rows.get(&fold(exam)).copied()).collect_vec();
    if found.iter().flatten().count() < 2 {
        bail!(
            "{} ranks fewer than two of the examinations ({}); use the same names",
            sheet.source,
            some_of(examinations)
        );
    }
    let kind =
        |row: &Option<usize>| Some(sheet.text(sheet.any_of(&["kind"])?, (*row)?).into_owned());
    Ok((
        found.iter().map(|row| row.map_or(f64::NAN, |row| ranks[row - sheet.rows.start])).collect(),
        found.iter().map(kind).collect(),
    ))
}
