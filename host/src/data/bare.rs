//! Datasets made in memory, for the conformance suite.

use super::{Choice, Counts, Dataset, Ids, Item, ItemKind, Labels, Responses, totals};
use itertools::Itertools;

impl Dataset {
    /// Rows with one supplied partition, and for each item who got it right.
    pub fn bare(values: Vec<f64>, labels: Vec<u32>, answers: Vec<Vec<bool>>) -> Self {
        let (n, d) = (labels.len(), values.len() / labels.len());
        let item = |right: Vec<bool>| {
            let options =
                [0.0, 0.0, 1.0].map(|score| Choice { label: String::new(), score }).into();
            Item {
                name: String::new(),
                options,
                answers: right.into_iter().map(|right| 1 + u8::from(right)).collect(),
                key: Vec::new(),
                reversed: false,
            }
        };
        let items = answers.into_iter().map(item).collect_vec();
        let totals = totals(&items, &(0..items.len()).collect_vec());
        Self {
            name: String::new(),
            features: vec![String::new(); d],
            units: vec![(0.0, 1.0); d],
            columns: (0..d).map(|j| values[j..].iter().step_by(d).copied().collect()).collect(),
            scores: totals.clone(),
            responses: Some(Responses {
                kind: ItemKind::RightWrong,
                items,
                totals,
                subscales: Vec::new(),
            }),
            reference: None,
            supplied: vec![Labels {
                name: String::new(),
                groups: labels.iter().unique().map(u32::to_string).collect(),
                of_row: labels,
            }],
            criterion: None,
            account: Default::default(),
            ids: Ids { column: None, first: 0, rows: (0..n as u32).collect() },
        }
    }
}

impl Counts {
    /// Schools of 100 students, whose first examination is the top.
    pub fn bare<'a>(schools: impl Iterator<Item = &'a [f64]>) -> Self {
        let schools = schools.collect_vec();
        Self {
            name: String::new(),
            family: String::new(),
            examinations: vec![String::new(); schools[0].len()],
            kinds: vec![None; schools[0].len()],
            counts: schools.concat(),
            sizes: vec![100.0; schools.len()],
            top: vec![0],
            reference: None,
            account: Default::default(),
        }
    }
}
