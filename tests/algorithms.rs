//! Each algorithm against another program's result, and on degenerate data.

use crate::place::*;
use itertools::Itertools;
use rand::RngExt;
use serde_json::{Value, json};

const FILES: [(&str, &str); 2] = [
    ("iris", "data/iris.csv --exclude class"),
    ("wine-z", "data/wine.csv --exclude class --scale z"),
];

pub fn peers(part: &str) -> Vec<Value> {
    rows(&serde_json::from_str::<Value>(include_str!("reference/peers.json")).unwrap()[part])
        .to_vec()
}

#[test]
fn kmeans_reaches_the_best_known_optima() {
    let place = Place::new();
    for (name, file) in FILES {
        let ours = place.table(
            "candidates",
            &format!("cluster {file} --algorithm kmeans --k 2..6 --set starts=100"),
        );
        let known =
            place.records("ref/kmeans.csv").into_iter().filter(|row| row["dataset"] == name);
        ours.iter().zip_eq(known).for_each(|(ours, known)| {
            near(&ours["objective"], known["sse"].parse().unwrap(), 3e-3)
        });
    }
}

#[test]
fn fcm_finds_the_centres_of_e1071() {
    let place = Place::new();
    for (name, file) in FILES {
        let ours = place.json(&format!("cluster {file} --algorithm fcm --k 3 --index partition-coefficient --table centres,candidates,scores"));
        let all = place.records("ref/fcm.csv");
        let known = |quantity: &str| {
            let rows = all.iter().filter(|row| {
                row["dataset"] == name && row["source"] == "e1071" && row["quantity"] == quantity
            });
            rows.map(|row| row["value"].parse::<f64>().unwrap()).collect_vec()
        };
        near(&ours["candidates"][0]["objective"], known("objective")[0], 1e-9);
        near(&ours["scores"][0]["value"], known("partition-coefficient")[0], 1e-6);
        let centres = rows(&ours["centres"])
            .iter()
            .map(|row| rows(&row["centre"]))
            .sorted_by(|a, b| number(&a[0]).total_cmp(&number(&b[0])));
        for (ours, known) in centres.flatten().zip_eq(known("centre")) {
            assert!((number(ours) - known).abs() < 1e-6, "{name}: {ours} is not {known}");
        }
    }
}

#[test]
fn partitions_are_those_of_scipy_and_scikit_learn() {
    let place = Place::new();
    for case in peers("partitions") {
        let arguments = case["arguments"].as_str().unwrap();
        let printed = place.ok(&format!(
            "cluster {} --index silhouette --table labels --format csv --algorithm {arguments}",
            FILES[1].1
        ));
        let ours =
            printed.lines().skip(1).map(|line| line.rsplit(',').next().unwrap()).collect_vec();
        let pairs =
            ours.iter().zip_eq(case["labels"].as_str().unwrap().chars()).unique().collect_vec();
        assert!(
            pairs.iter().map(|pair| pair.0).all_unique()
                && pairs.iter().map(|pair| pair.1).all_unique(),
            "{arguments}: {pairs:?}"
        );
    }
    for case in peers("objectives") {
        let ours = place.table(
            "candidates",
            &format!("cluster data/iris.csv --algorithm {}", case["arguments"].as_str().unwrap()),
        );
        near(&ours[0]["objective"], number(&case["value"]), 1e-7);
    }
}

#[test]
fn a_row_on_a_centre_belongs_to_it_alone() {
    for algorithm in ["fcm", "kfcm"] {
        let memberships = Place::of_clusters("0,0,10,10")
            .table("memberships", &format!("cluster p.csv --algorithm {algorithm} --k 2"));
        assert_eq!(
            column(&memberships, "memberships"),
            json!([[1.0, 0.0], [1.0, 0.0], [0.0, 1.0], [0.0, 1.0]])
        );
    }
}

#[test]
fn the_fuzzifier_may_near_one_but_not_reach_it() {
    let place = Place::new();
    let crisp =
        place.table("candidates", "cluster data/iris.csv --algorithm fcm --k 3 --set m=1.0001");
    near(&crisp[0]["objective"], 78.851441426146, 1e-3);
    place.refuses("cluster data/iris.csv --algorithm fcm --k 3 --set m=1", &["`m`"]);
}

#[test]
fn a_wide_kernel_makes_kfcm_fcm() {
    let results = Place::new()
        .table("centres", "cluster data/iris.csv --algorithm fcm,kfcm --k 3 --set sigma=1e4");
    for (plain, kernel) in results[..3].iter().zip_eq(&results[3..]) {
        rows(&plain["centre"])
            .iter()
            .zip(rows(&kernel["centre"]))
            .for_each(|(a, b)| near(a, number(b), 1e-5));
    }
}

#[test]
fn collapsed_centres_make_no_partition() {
    let mut random = cutbench_stats::random(1, 0);
    let answers = (0..200).map(|_| (0..30).map(|_| random.random_range(0..2)).join(",")).join("\n");
    let place = Place::with(
        "a.csv",
        format!("{}\n{answers}", (0..30).map(|item| format!("q{item}")).join(",")),
    );
    let results = place
        .json("cluster a.csv --kind responses --space items --algorithm fcm --k 3 --index sse");
    undefined(&results["candidates"][0], "sizes", "collapsed");
    undefined(&results["selections"][0], "k", "lower");
}

#[test]
fn there_are_no_more_clusters_than_distinct_rows() {
    for row in Place::of_clusters("1,1,1,2,2")
        .table("candidates", "cluster p.csv --algorithm kmeans,fcm,ward,gmm,kmedoids --k 3")
    {
        undefined(&row, "sizes", "only 2 distinct rows");
    }
}

#[test]
fn xmeans_survives_singletons_and_zero_variance() {
    let found = |clusters| {
        Place::of_clusters(clusters)
            .table("candidates", "cluster p.csv --algorithm xmeans")
            .remove(0)
    };
    assert!(found("0,1,2,10")["objective"].is_number());
    assert_eq!(found("0,0,0,10,10,10")["k"], 2);
}

/// Few wide points go by their distances, and others by their coordinates.
#[test]
fn xmeans_finds_the_same_with_constant_features_added() {
    let place = Place::new();
    for seed in 1..=12 {
        let table = place.ok(&format!(
            "simulate blobs --rows 130 --features 6 --clusters 7 --overlap 0.4 --seed {seed}"
        ));
        // Some rows come twice, so that the points have weights.
        let rows = table.lines().skip(1).chain(table.lines().skip(100));
        let rows = rows.map(|line| line.split(',').skip(1).take(6).join(",")).collect_vec();
        let [narrow, wide] = [0, 20].map(|more| {
            place
                .write("b.csv", rows.iter().map(|row| row.clone() + &",0".repeat(more)).join("\n"));
            let options = format!("--algorithm xmeans --set dimension=6 --seed {seed}");
            place.table("candidates", &format!("cluster b.csv {options} --features *")).remove(0)
        });
        assert!(number(&narrow["k"]) > 2.0 && narrow["sizes"] == wide["sizes"], "{narrow} {wide}");
        near(&wide["objective"], number(&narrow["objective"]), 1e-9);
    }
}

/// Wide points are scanned in parts.
#[test]
fn linkages_find_the_same_with_constant_features_added() {
    let place = Place::new();
    let table = place.ok("simulate blobs --rows 1400 --overlap 0.5");
    let rows =
        table.lines().skip(1).map(|line| line.split(',').skip(1).take(2).join(",")).collect_vec();
    let [narrow, wide] = [0, 400].map(|more| {
        place.write("b.csv", rows.iter().map(|row| row.clone() + &",0".repeat(more)).join("\n"));
        let options = "--algorithm ward,single,average,complete --k 2..9 --index sse";
        place.table("candidates", &format!("cluster b.csv {options}"))
    });
    assert!(narrow.len() == 32 && narrow == wide);
}

#[test]
fn separated_blobs_are_found_by_every_algorithm_and_by_gap() {
    let place = Place::new();
    place.write("b.csv", place.ok("simulate blobs --rows 400 --clusters 4 --seed 3"));
    let algorithms =
        "kmeans,fcm,kfcm,gmm,kmedoids,ward,complete-linkage,average-linkage,birch,xmeans";
    let selections = place.table("selections", &format!("cluster b.csv --algorithm {algorithms} --k 3..6 --index silhouette,bic,gap --reference class"));
    assert_eq!(selections.len(), 30);
    selections
        .iter()
        .for_each(|row| assert!(row["k"] == 4 && number(&row["kappa"]) > 0.98, "{row}"));
}

#[test]
fn threads_vectors_and_row_order_change_no_byte() {
    let place = Place::new();
    let table = place.ok("simulate blobs --rows 1300 --features 3 --overlap 0.5");
    let lines = table.lines().collect_vec();
    place.write("b.csv", &table);
    let arguments = "cluster b.csv --algorithm kmeans,fcm,kfcm,gmm,ward,single-linkage,kmedoids,dbscan --k 2..4 \
        --index silhouette,dunn,s-dbw,c-index,kwon,dbcv --reference class --format json --no-cache";
    let first = place.ok(&format!("{arguments} --jobs 1"));
    assert!([2, 7].iter().all(|jobs| place.ok(&format!("{arguments} --jobs {jobs}")) == first));
    assert!(
        Ran::from(place.command(arguments).env("CUTBENCH_NO_VECTORS", "1").output().unwrap()).out
            == first
    );
    place.write("b.csv", lines[..1].iter().chain(lines[1..].iter().rev()).join("\n"));
    assert!(place.ok(arguments) == first);
}
