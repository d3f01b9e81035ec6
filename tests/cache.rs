//! The cache, shards, and faults of the machine.

use crate::place::*;
use itertools::Itertools;
use rand::RngExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Duration;

/// Twelve cells, four of them slow.
pub fn slow_grid() -> (Place, String) {
    let manifest = "[[datasets]]\nsimulate = { kind = 'blobs', rows = 90, overlap = 0.5 }\ndraws = 2\n\
        [[algorithms]]\nmethod = ['kmeans', 'ward']\nk = '2..5'\n[[indices]]\nmethod = ['slow', 'dunn', 'silhouette']\n";
    (
        Place::with("m.toml", manifest),
        format!("run m.toml --format json --plugin {}", library("faulty")),
    )
}

fn total(place: &Place, run: &str, column: &str) -> f64 {
    rows(&place.run(&format!("{run} --dry-run")).exits(0).json()["plan"])
        .iter()
        .map(|row| number(&row[column]))
        .sum()
}

fn entries(place: &Place) -> Vec<PathBuf> {
    let names = glob::glob(&format!("{}/**/*.log", place.path("cache").display())).unwrap();
    names.flatten().unique_by(|name| name.metadata().unwrap().ino()).collect()
}

#[test]
fn a_new_index_is_all_that_is_computed_and_changes_are_noticed() {
    let (place, run) = slow_grid();
    let cells = total(&place, &run, "to_compute");
    place.ok(&run);
    assert_eq!(total(&place, &run, "to_compute"), 0.0);
    assert_eq!(place.path("cache").metadata().unwrap().permissions().mode() & 0o077, 0);
    assert_eq!(total(&place, &format!("{run} --seed 2"), "to_compute"), cells);
    place.edit("m.toml", "'dunn'", "'dunn', 'pbm', 'item-entropy'");
    assert_eq!(
        [total(&place, &run, "to_compute"), total(&place, &run, "not_applicable")],
        [4.0, 4.0]
    );
    place.write(
        "other.so",
        [std::fs::read(place.path(&library("faulty"))).unwrap(), vec![0]].concat(),
    );
    assert_eq!(total(&place, &run.replace(&library("faulty"), "other.so"), "to_compute"), 8.0);
    place.ok("cache clear");
    assert!(entries(&place).is_empty());
}

#[test]
fn many_tiny_datasets_share_a_file_and_are_all_found_again() {
    let (place, run) = (slow_grid().0, "run m.toml --format json");
    place.edit("m.toml", "'slow', ", "");
    place.edit("m.toml", "rows = 90, overlap = 0.5 }\ndraws = 2", "rows = 12 }\ndraws = 100");
    let whole = place.ok(run);
    assert_eq!(place.table("cache", "cache info")[0]["files"], 1);
    assert!(total(&place, run, "to_compute") == 0.0 && place.ok(run) == whole);
    place.edit("m.toml", "draws = 100", "draws = 103");
    assert_eq!(total(&place, run, "to_compute"), 3.0 * 4.0);
}

#[test]
fn a_full_temporary_folder_is_named() {
    let (place, run) = slow_grid();
    let ran = place.shell(&format!("trap '' XFSZ; ulimit -f 8; cutbench {run}"));
    ran.exits(2).says(&["temporary file", "TMPDIR"]);
}

#[test]
fn failures_are_not_kept() {
    let (place, run) = slow_grid();
    place.edit("m.toml", "'slow'", "'panics'");
    place.run(&run).exits(1);
    assert_eq!(total(&place, &run, "to_compute"), 4.0);
}

#[test]
fn kills_damage_and_company_change_no_byte() {
    let ((place, run), mut random) = (slow_grid(), cutbench_stats::random(1, 0));
    let whole = place.ok(&format!("{run} --no-cache"));
    let start =
        || place.command(&run).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    for _ in 0..6 {
        let mut child = start();
        std::thread::sleep(Duration::from_millis(random.random_range(10..150)));
        child.kill().and_then(|()| child.wait()).unwrap();
    }
    assert!(place.ok(&run) == whole);
    for truncate in [true, false] {
        assert!(!entries(&place).is_empty());
        for entry in entries(&place) {
            let mut bytes = std::fs::read(&entry).unwrap();
            let at = random.random_range(0..bytes.len().max(1));
            if truncate {
                bytes.truncate(at)
            } else {
                bytes.iter_mut().skip(at).step_by(97).for_each(|byte| *byte ^= 0x55)
            }
            std::fs::write(entry, bytes).unwrap();
        }
        assert!(place.ok(&run) == whole);
    }
    place.ok("cache clear");
    assert!(
        [start(), start(), start()]
            .map(|child| child.wait_with_output().unwrap().stdout)
            .iter()
            .all(|out| out == whole.as_bytes())
    );
}

#[test]
fn a_cache_that_cannot_be_written_costs_nothing_and_a_full_one_is_trimmed() {
    let (place, run) = (slow_grid().0, "run m.toml --format json");
    place.edit("m.toml", "'slow', ", "");
    let whole = place.ok(&format!("{run} --no-cache"));
    assert!(
        place.shell(&format!("trap '' XFSZ; ulimit -f 1; cutbench {run}")).exits(0).out == whole
    );
    assert!(place.ok(run) == whole);
    place
        .shell(&format!(
            "for seed in 2 3 4 5 6 7; do CUTBENCH_CACHE_MB=0.03 cutbench {run} --seed $seed; done"
        ))
        .exits(0);
    assert!(
        entries(&place).iter().map(|entry| entry.metadata().unwrap().len()).sum::<u64>() <= 30_000
    );
}

#[test]
fn shards_together_make_the_whole() {
    let (place, run) = slow_grid();
    let whole = place.ok(&format!("{run} --no-cache"));
    let left = [1, 2, 3].map(|shard| {
        place.ok(&format!("{run} --shard {shard}/3"));
        total(&place, &run, "to_compute")
    });
    assert!(left[0] > left[1] && left[1] > 0.0 && left[2] == 0.0, "{left:?}");
    assert!(place.ok(&run) == whole);
}
