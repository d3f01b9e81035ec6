//! Fuzzy student profiles: each cluster's outline in two features, how much each student belongs
//! to it, and so which levels of task to offer.

use super::Results;
use super::grid::{Grid, centres};
use crate::analyses::{MembershipShape, ProfileOptions};
use crate::data::Dataset;
use crate::engine::Selection;
use crate::row;
use crate::table::{Field, Notes};
use crate::wording::count;
use cutbench_stats::arcs::{Membership, Outline, Shape};
use cutbench_stats::moments::members;
use itertools::Itertools;
use std::sync::Arc;

/// The indices whose values make the table of curves, with their columns. The first selects k.
pub const CURVES: [(&str, &str); 5] = [
    ("refined-distance-ratio", "d_re"),
    ("within-distance", "d_in"),
    ("between-distance", "d_out"),
    ("distance-ratio", "d_r"),
    ("eccentricity", "e_c"),
];

struct Profiles {
    dataset: Arc<Dataset>,
    /// Each cluster's centre and outline, after scaling.
    clusters: Vec<([f64; 2], Outline)>,
    factor: f64,
}

impl Profiles {
    fn offset(&self, row: usize, cluster: usize) -> [f64; 2] {
        let ([x, y], columns) = (self.clusters[cluster].0, &self.dataset.columns);
        [columns[0][row] - x, columns[1][row] - y]
    }

    fn membership(&self, row: usize, cluster: usize, shape: Shape) -> Membership {
        self.clusters[cluster].1.membership(self.offset(row, cluster), shape, self.factor)
    }

    /// The main level has the greatest combined membership. The additional one has the next
    /// greatest, among the clusters whose stretched radius reaches the student.
    fn advice(&self, row: usize, shape: Shape) -> [Field; 3] {
        let combined = |cluster: usize| {
            self.clusters[cluster].1.combined(self.offset(row, cluster), shape, self.factor)
        };
        let combined = (0..self.clusters.len()).map(combined).collect_vec();
        let best = |counts: &dyn Fn(usize) -> bool| {
            let mut best = (None, 0.0);
            for (cluster, &membership) in combined.iter().enumerate() {
                if membership > best.1 && counts(cluster) {
                    best = (Some(cluster), membership);
                }
            }
            best.0
        };
        let main = best(&|_| true);
        let additional = best(&|cluster| {
            Some(cluster) != main
                && self.clusters[cluster].1.reaches(self.offset(row, cluster), self.factor)
        });
        [
            main.map(|cluster| cluster + 1).into(),
            additional.map(|cluster| cluster + 1).into(),
            combined.into(),
        ]
    }
}

/// The rows of the students asked for; every row if none is.
pub fn chosen_rows(dataset: &Dataset, settings: &ProfileOptions) -> anyhow::Result<Vec<usize>> {
    let find = |id: &String| {
        (0..dataset.n()).find(|&row| dataset.id(row) == id.trim()).ok_or_else(|| {
            anyhow::anyhow!("{}: no row that is used has the id `{id}`", dataset.name)
        })
    };
    if settings.student.is_empty() {
        Ok((0..dataset.n()).collect())
    } else {
        settings.student.iter().map(find).collect()
    }
}

pub fn add(results: &mut Results, grid: &Grid, settings: &ProfileOptions) {
    let (dataset, frame) = (grid.dataset, &grid.outcome.frame);
    let Some((index, cell)) =
        grid.cells().next().filter(|_| dataset.d() == 2 && grid.outcome.unit.repeat == 0)
    else {
        return;
    };
    add_curves(results, grid);
    let Ok(Selection { choice, .. }) = &cell.selection else { return };
    let (partition, names) =
        (grid.outcome.partition(choice), grid.names().into_iter().take(3).collect_vec());
    let outline = |(centre, members): (Vec<f64>, Vec<u32>)| {
        let offsets = members.iter().map(|&point| {
            [0, 1]
                .map(|j| dataset.columns[j][frame.rows_of(point as usize)[0] as usize] - centre[j])
        });
        ([centre[0], centre[1]], Outline::around(&offsets.collect_vec()))
    };
    let clusters = crate::engine::THREADS.map(
        centres(frame, &partition).into_iter().zip(members(&partition.labels, partition.k)),
        outline,
    );
    for (cluster, ((centre, outline), people)) in
        clusters.iter().zip(partition.sizes(frame)).enumerate()
    {
        let ([x, y], [[left, right], [down, up]]) =
            ([0, 1].map(|j| dataset.units[j].0 + dataset.units[j].1 * centre[j]), outline.arcs);
        let row = row!["cluster" => cluster + 1, "people" => Field::plain(people), "x" => x, "y" => y, "centre" => centre.to_vec(), "radius" => outline.radius, "left" => left, "right" => right, "down" => down, "up" => up];
        results.add("profiles", [names.clone(), row].concat());
    }
    let at_the_edge =
        if grid.row().ks.len() > 1 && grid.row().ks.last() == Some(&(partition.k as u32)) {
            " That is the largest k tried, so the index may simply favour more clusters."
        } else {
            ""
        };
    results.findings.push(format!(
        "{}: {} by {}, numbered from low to high; x is {} and y is {}.{at_the_edge}",
        dataset.name,
        count(partition.k, "profile"),
        index.label(),
        dataset.features[0],
        dataset.features[1]
    ));
    let profiles =
        Arc::new(Profiles { dataset: dataset.clone(), clusters, factor: settings.size_factor });
    let clusters = frame
        .point_of_row()
        .into_iter()
        .map(|point| partition.labels[point as usize].checked_add(1))
        .collect_vec();
    add_students(results, profiles, names, clusters, settings);
}

fn add_students(
    results: &mut Results,
    profiles: Arc<Profiles>,
    names: crate::table::Row,
    clusters: Vec<Option<u32>>,
    settings: &ProfileOptions,
) {
    let (rows, k) = (
        Arc::new(chosen_rows(&profiles.dataset, settings).unwrap_or_default()),
        profiles.clusters.len(),
    );
    let columns = |own: &[&str]| {
        names
            .iter()
            .map(|(name, _)| &**name)
            .chain(own.iter().copied())
            .map(String::from)
            .collect_vec()
    };
    let (fields, shape) = (
        names.iter().map(|(_, field)| field.clone()).collect_vec(),
        [Shape::Triangular, Shape::Gaussian]
            [usize::from(settings.shape == MembershipShape::Gaussian)],
    );
    let shared = (profiles.clone(), rows.clone(), fields.clone());
    results.table_mut("students").push_lazily(
        columns(&["id", "x", "y", "cluster", "main", "additional", "memberships"]),
        rows.len(),
        move |at| {
            let (profiles, rows, names) = &shared;
            let (row, dataset) = (rows[at], &profiles.dataset);
            let [x, y] = [0, 1].map(|j| {
                Field::plain(cutbench_stats::ranks::twelve_digits(
                    dataset.units[j].0 + dataset.units[j].1 * dataset.columns[j][row],
                ))
            });
            let own = [dataset.id(row).into(), x, y, clusters[row].into()];
            names.iter().cloned().chain(own).chain(profiles.advice(row, shape)).collect()
        },
    );
    let detail = columns(&[
        "id",
        "cluster",
        "by_distance",
        "by_x",
        "by_y",
        "combined",
        "gaussian_distance",
        "gaussian_x",
        "gaussian_y",
        "gaussian_combined",
    ]);
    results.table_mut("student_memberships").push_lazily(detail, rows.len() * k, move |at| {
        let (row, cluster) = (rows[at / k], at % k);
        let both = [Shape::Triangular, Shape::Gaussian]
            .map(|shape| profiles.membership(row, cluster, shape));
        let values = both
            .iter()
            .flat_map(|of| [of.by_distance, of.by_feature[0], of.by_feature[1], of.combined])
            .map(Field::from);
        fields
            .iter()
            .cloned()
            .chain([profiles.dataset.id(row).into(), (cluster + 1).into()])
            .chain(values)
            .collect()
    });
}

fn add_curves(results: &mut Results, grid: &Grid) {
    let cell_of = |id: &str| {
        grid.cells()
            .find(|(index, cell)| index.descriptor().id == id && !cell.scores.values.is_empty())
            .map(|(_, cell)| cell)
    };
    let curves = CURVES[1..]
        .iter()
        .chain(&CURVES[..1])
        .filter_map(|(id, column)| Some((*column, cell_of(id)?)))
        .collect_vec();
    for (at, candidate) in
        grid.outcome.candidates.iter().flatten().enumerate().filter(|_| !curves.is_empty())
    {
        let (mut row, mut notes) =
            (grid.names().into_iter().take(3).collect_vec(), Notes::default());
        row.push((
            "k".into(),
            candidate
                .partition
                .as_ref()
                .map_or(candidate.asked as usize, |partition| partition.k)
                .into(),
        ));
        row.extend(curves.iter().map(|(column, cell)| notes.field(column, cell.scores.get(at))));
        results.add("curves", notes.close(row));
    }
}
