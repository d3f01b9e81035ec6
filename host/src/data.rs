//! From a sheet to a checked dataset: which columns and rows count, and what they mean.
//! Nothing past this module validates data again.

mod account;
mod bare;
mod counts;
mod features;
mod key;
mod labels;
mod reference;
mod responses;
mod roles;
mod spec;

pub use account::Account;
pub use counts::Counts;
pub use labels::{Labels, natural_order};
pub use reference::Reference;
pub use responses::{Choice, Item, ItemKind, Responses, totals};
pub use spec::{DatasetSpec, Items, Kind, Missing, Reading, ReferenceSpec, Scale, Space, name_of};

use crate::hashing::Hash;
use crate::read::{self, Column};
use crate::simulation::Simulated;
use anyhow::{Result, bail};
use cutbench_stats::ranks::twelve_digits;
use rayon::prelude::*;
use roles::Table;

/// Rows to cluster. Every vector here has one entry for each row that is used.
pub struct Dataset {
    pub name: String,
    pub features: Vec<String>,
    /// Each feature's values, after any rounding and scaling.
    pub columns: Vec<Vec<f64>>,
    /// For each feature: what scaling subtracted, and what it divided by.
    pub units: Vec<(f64, f64)>,
    /// The total score, or the mean of the features before scaling: it orders the clusters.
    pub scores: Vec<f64>,
    pub responses: Option<Responses>,
    pub reference: Option<Reference>,
    pub supplied: Vec<Labels>,
    /// An outside measure of each person, NaN where it is missing.
    pub criterion: Option<Vec<f64>>,
    pub account: Account,
    ids: Ids,
}

struct Ids {
    column: Option<Column>,
    /// The sheet's first row of data, and each used row's place after it.
    first: usize,
    rows: Vec<u32>,
}

/// The features before scaling.
struct Measured {
    names: Vec<String>,
    columns: Vec<Vec<f64>>,
}

impl Dataset {
    pub fn load(spec: &DatasetSpec) -> Result<Self> {
        let mut table = Table::new(spec.sheets()?.0, spec)?;
        let mut supplied = labels::supplied(&mut table, spec)?;
        let classes = reference::labelled(&mut table, spec)?;
        let criterion = spec
            .criterion
            .as_ref()
            .map(|name| labels::criterion(&mut table, name, spec))
            .transpose()?;
        let (mut measured, responses) = if table.has_responses(spec) {
            let columns = table.item_columns(spec)?;
            match columns[..] {
                [_] if !table.is_keyed(spec) => {
                    (features::read(&mut table, &columns, &spec.reading)?, None)
                }
                _ => {
                    let responses = responses::read(&mut table, &columns, spec)?;
                    (responses.measured(spec.reading.space), Some(responses))
                }
            }
        } else {
            let columns = table.feature_columns(spec)?;
            (features::read(&mut table, &columns, &spec.reading)?, None)
        };
        let rows = table.kept_rows()?;
        supplied.iter_mut().for_each(|labels| labels.keep(&rows));
        let exact = responses
            .as_ref()
            .map_or_else(|| measured.row_means(), |responses| responses.totals.clone());
        let reference = match classes {
            Some(classes) => Some(classes.keep(&rows)?),
            None => reference::on_scores(spec, &exact, responses.as_ref())?,
        };
        let scores = match spec.reading.round {
            Some(step) => measured.round(step, exact)?,
            None => exact,
        };
        let units = features::scale(&mut measured, spec.reading.scale);
        let column = table.id.map(|id| std::mem::take(&mut table.sheet.columns[id]));
        Ok(Self {
            name: spec.name.clone(),
            features: measured.names,
            columns: measured.columns,
            units,
            scores,
            responses,
            reference,
            supplied,
            criterion: criterion
                .map(|values| rows.iter().map(|&row| values[row as usize]).collect()),
            ids: Ids { column, first: table.sheet.rows.start, rows },
            account: table.account(),
        })
    }

    pub fn n(&self) -> usize {
        self.scores.len()
    }

    pub fn d(&self) -> usize {
        self.features.len()
    }

    /// The id of a row; its number in the file if there is no id column.
    pub fn id(&self, row: usize) -> String {
        let place = self.ids.rows[row] as usize;
        match &self.ids.column {
            Some(column) => column.cell(self.ids.first + place).text().into(),
            None => (place + 1).to_string(),
        }
    }

    /// A hash of what was read, so that saving the file in another form does not change it.
    pub fn hash(&self) -> String {
        self.hash_with(|hash| hash.by_row(&self.columns))
    }

    /// For the cache: it takes the values as they lie, where snapshots hold them in row order.
    pub fn quick_hash(&self) -> String {
        let digest = |column: &Vec<f64>| xxhash_rust::xxh3::xxh3_128(bytemuck::cast_slice(column));
        let digests: Vec<u128> = self.columns.iter().map(digest).collect();
        self.hash_with(|hash| hash.bytes(bytemuck::cast_slice(&digests)))
    }

    fn hash_with(&self, values: impl FnOnce(&mut Hash) -> &mut Hash) -> String {
        let mut hash = Hash::new();
        hash.value(&(&self.features, self.reference.as_ref().map(|r| (&r.groups, r.ordered))));
        values(&mut hash)
            .numbers(&self.scores)
            .numbers(self.criterion.as_deref().unwrap_or_default());
        for labels in self
            .reference
            .iter()
            .map(|r| &r.of_row)
            .chain(self.supplied.iter().map(|labels| &labels.of_row))
        {
            hash.integers(labels);
        }
        for item in self.responses.iter().flat_map(|responses| &responses.items) {
            hash.value(&(&item.name, &item.options)).bytes(&item.answers);
        }
        hash.finish()
    }
}

/// Keeps the values at some rising places.
fn keep<T: Copy>(values: &mut Vec<T>, rows: &[u32]) {
    if rows.len() < values.len() {
        rows.iter().enumerate().for_each(|(to, &from)| values[to] = values[from as usize]);
        values.truncate(rows.len());
    }
}

impl Measured {
    fn row_means(&self) -> Vec<f64> {
        const BLOCK: usize = 4096;
        let mut means = vec![0.0; self.columns[0].len()];
        means.par_chunks_mut(BLOCK).enumerate().for_each(|(block, sums)| {
            for column in &self.columns {
                sums.iter_mut().zip(&column[block * BLOCK..]).for_each(|(sum, x)| *sum += x);
            }
            sums.iter_mut().for_each(|sum| *sum /= self.columns.len() as f64);
        });
        means
    }

    /// Rounds the features to multiples of `step`, and gives the rows' scores after that.
    fn round(&mut self, step: f64, scores: Vec<f64>) -> Result<Vec<f64>> {
        if !(step.is_normal() && step > 1.0 / crate::limits::MAGNITUDE) {
            bail!("--round takes a step above 0, such as 0.1");
        }
        self.columns
            .iter_mut()
            .flatten()
            .for_each(|x| *x = twelve_digits(twelve_digits(*x / step).round() * step) + 0.0);
        Ok(if self.names.len() == 1 { self.columns[0].clone() } else { scores })
    }
}

impl DatasetSpec {
    /// The data, and the true ranking if it is simulated with one.
    fn sheets(&self) -> Result<(read::Sheet, Option<read::Sheet>)> {
        let (format, name) = (&self.reading.format, format!("{} (simulated)", self.name));
        match (&self.path, &self.simulate) {
            (Some(path), _) => {
                let mut sheet = read::file(path, format)?;
                sheet.source = self.shown_as.clone().unwrap_or(sheet.source);
                Ok((sheet, None))
            }
            (None, Some(simulation)) => {
                let Simulated { data, truth } = simulation.run(self.seed.unwrap_or(1))?;
                let sheet = |csv: String| read::text(csv.as_bytes(), name.clone(), format);
                Ok((sheet(data)?, truth.map(sheet).transpose()?))
            }
            (None, None) => bail!("the dataset needs a `path`"),
        }
    }
}
