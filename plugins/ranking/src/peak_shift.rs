//! Peak Shift Estimation: from the known top downwards, the next hardest examinations are those
//! that the schools which do best at the ranked ones also do best at.
//!
//! The source can be read in several ways, and they differ greatly in accuracy. `reading` chooses.

mod products;
mod profiles;

use cutbench_sdk::Accepts;
use cutbench_sdk::prelude::*;
use cutbench_stats::moments::members;
use cutbench_stats::{Threads, greatest, mean, place_of_least, random};
use itertools::Itertools;
use ndarray::{Array2, Axis};
use profiles::{Profiles, Unranked};
use rand::RngExt;

const SOURCE: Citation = Citation::undated(
    "",
    "Peak Shift Estimation: novel method to estimate ranking of examination data with selective lack",
);

/// A school that stands this many times as high as the last of the leaders is seldom overtaken.
const SAFE_LEAD: f64 = 1.12;

pub fn methods() -> Method {
    Descriptor::ranking("peak-shift", "Peak Shift Estimation")
        .defined_as(
            "Starting from the known top: take the schools with the highest acceptance rates at \
             the ranked examinations, cluster the unranked ones by those schools' rates, and rank \
             next the cluster with the highest mean rate. The score is minus the mean step over \
             the runs. `best` divides the rates by each examination's sum and uses all ranked \
             examinations. `literal` does not divide, and uses only the last step's. \
             `paper-like` also clusters the mean rate alone, from one centre, with the \
             `per-cluster` BIC; its accuracy is nearest to the source's.",
        )
        .cite(SOURCE)
        .parameter(Parameter::choice(
            "reading",
            &["best", "literal", "paper-like"],
            "how the source is read",
        ))
        .parameter(Parameter::count("runs", 20, 100_000, "how many runs to average"))
        .parameter(Parameter::new(
            "algorithm",
            "xmeans",
            Accepts::Algorithm,
            "what clusters the examinations; it must find k itself",
        ))
        .rank(|data| {
            let (rates, count) = (rates(data), data.count("runs"));
            let by_exam = rates.t().as_standard_layout().into_owned();
            let runs = Threads(data.threads())
                .map(0..count, |number| run(data, Unranked::all(&rates), &by_exam, number));
            let (n, mut together) = (rates.ncols(), Array2::zeros((rates.ncols(), rates.ncols())));
            let mut scores = vec![0.0; n];
            for steps in runs {
                for (level, step) in steps?.into_iter().enumerate() {
                    step.iter().for_each(|&exam| scores[exam] -= (level + 1) as f64);
                    step.iter()
                        .cartesian_product(&step)
                        .for_each(|(&a, &b)| together[[a, b]] += 1.0);
                }
            }
            scores.iter_mut().for_each(|sum| *sum /= count as f64);
            Ok(Ranking { scores, together: Some(together / count as f64), note: None })
        })
}

/// schools x examinations, with a greatest entry of 1.
fn rates(data: &Counts) -> Array2<f64> {
    let mut rates = data.counts.as_standard_layout().into_owned();
    rates /= &ndarray::aview1(data.sizes).insert_axis(Axis(1));
    if data.text("reading") == "best" {
        rates /= &rates.sum_axis(Axis(0));
    }
    rates /= greatest(rates.iter().copied());
    rates
}

/// The examinations of each step, hardest first.
fn run(
    data: &Counts,
    mut unranked: Unranked,
    by_exam: &Array2<f64>,
    number: usize,
) -> Defined<Vec<Vec<usize>>> {
    let ((m, n), reading, mut random) =
        (data.counts.dim(), data.text("reading"), random(data.seed(), number));
    let mut settings = match (data.text("algorithm"), reading) {
        ("xmeans", "paper-like") => json!({"most_k": 20, "first_k": 1, "bic": "per-cluster"}),
        ("xmeans", _) => json!({"most_k": 20}),
        _ => json!({}),
    };
    let mut steps = vec![data.top.iter().map(|&exam| exam as usize).collect_vec()];
    let (mut standing, mut counted) = (vec![0.0; m], 0);
    loop {
        if reading != "best" {
            (standing, counted) = (vec![0.0; m], 0);
        }
        let latest = &steps[steps.len() - 1];
        for &exam in latest {
            unranked.remove(exam);
            let rates = by_exam.row(exam).to_slice().expect("the layout is standard");
            standing.iter_mut().zip(rates).for_each(|(sum, rate)| *sum += rate);
        }
        if unranked.examinations.is_empty() {
            return Ok(steps);
        }
        counted += latest.len();
        let wanted = (counted * m / n).max(1);
        let (schools, bar) = leaders(&standing, wanted);
        let Profiles { points, means } = match reading {
            "paper-like" => {
                let means = unranked.means(&schools);
                Profiles { points: ndarray::aview1(&means).insert_axis(Axis(1)).to_owned(), means }
            }
            _ if data.text("algorithm") == "xmeans" => {
                settings["dimension"] = wanted.into();
                let will_last = |school| reading == "best" && standing[school] > SAFE_LEAD * bar;
                unranked.in_few_coordinates(&schools, will_last)
            }
            _ => unranked.whole(&schools),
        };
        let labels =
            data.cluster(data.text("algorithm"), &settings, points.view(), 0, random.random())?;
        let clusters = members(&labels, labels.iter().max().map_or(0, |&last| last as usize + 1));
        let heights = |means: &[f64]| {
            let height = |cluster: &Vec<u32>| mean(cluster.iter().map(|&at| means[at as usize]));
            clusters.iter().map(height).collect_vec()
        };
        let mut found = heights(&means);
        let near_top = greatest(found.iter().copied()) * (1.0 - 1e-10);
        // A near tie goes by sums in the schools' own order, so that no guess can settle it.
        if found.iter().filter(|&&height| height > near_top).count() > 1 {
            found = heights(&unranked.means(&schools));
        }
        let peak = place_of_least(found.iter().map(|height| -height));
        steps.push(
            clusters[peak].iter().map(|&at| unranked.examinations[at as usize]).sorted().collect(),
        );
    }
}

/// The schools of the highest standing, in their own order, and the lowest standing among them.
/// The earlier wins a tie.
fn leaders(standing: &[f64], wanted: usize) -> (Vec<usize>, f64) {
    // Numbers from zero up are in the order of their bits.
    let mut bits = standing.iter().map(|x| x.to_bits()).collect_vec();
    let bar = f64::from_bits(*bits.select_nth_unstable(standing.len() - wanted).1);
    let mut room = wanted - standing.iter().filter(|&&x| x > bar).count();
    let (mut schools, mut found) = (vec![0; standing.len()], 0);
    for (school, &x) in standing.iter().enumerate() {
        let ties = (x == bar) & (room > 0);
        schools[found] = school;
        (found, room) = (found + usize::from((x > bar) | ties), room - usize::from(ties));
    }
    schools.truncate(found);
    (schools, bar)
}
