//! Fuzzy student profiles.

use crate::place::*;
use serde_json::json;

const CROSSES: &str = "id,theory,practice\na,8,10\nb,12,10\nc,10,9\nd,10,11\ne,11,10\nf,9,10\ng,22,20\nh,18,20\ni,20,23\nj,20,17\n";

#[test]
fn radii_and_memberships_match_hand_work() {
    let results =
        Place::with("s.csv", CROSSES).json("profile s.csv --raw --k 2 --size-factor 2 --student e");
    let low = &results["profiles"][0];
    for (column, value) in
        [("x", 10.0), ("radius", 2.0), ("left", 2.0), ("right", 2.0), ("down", 1.0), ("up", 1.0)]
    {
        near(&low[column], value, 1e-6);
    }
    let own = &results["student_memberships"][0];
    near(&own["by_distance"], 1.0 - 1.0 / 4.0, 1e-9);
    near(&own["combined"], ((0.75 * 0.75 + 1.0) / 2f64).sqrt(), 1e-6);
    assert_eq!(
        json!([results["students"][0]["main"], results["students"][0]["additional"]]),
        json!([1, null])
    );
}

#[test]
fn k_has_the_least_refined_ratio_and_a_manifest_gives_the_same() {
    let place = Place::with("m.toml", include_str!("../experiments/profiles.toml"));
    let results = place.json("profile data/exam-marks.csv --features algebra,statistics");
    let curves = rows(&results["curves"]);
    curves.iter().for_each(|row| {
        near(
            &row["d_re"],
            number(&row["d_in"]) / number(&row["d_out"]) + number(&row["e_c"]),
            1e-12,
        )
    });
    let best =
        curves.iter().min_by(|a, b| number(&a["d_re"]).total_cmp(&number(&b["d_re"]))).unwrap();
    assert_eq!(best["k"], rows(&results["profiles"]).len());
    let manifest = place.json("run m.toml");
    assert!(
        ["curves", "profiles", "students"].iter().all(|table| manifest[table] == results[table])
    );
}

#[test]
fn it_needs_two_scores_and_a_known_student() {
    Place::new().refuses("profile data/exam-marks.csv", &["two"]);
    Place::with("s.csv", CROSSES).refuses("profile s.csv --k 2 --student zed", &["zed"]);
}

#[test]
fn a_long_table_of_students_is_written_once_unless_more_is_asked_for() {
    let marks = (0..100_001).map(|row| format!("s{row},{},{}\n", row % 7, row % 11));
    let place = Place::with("s.csv", format!("id,a,b\n{}", marks.collect::<String>()));
    let ran = place.run("profile s.csv --k 2 --out o").exits(0);
    assert!(ran.out.contains("99961 more rows"));
    ran.says(&["200,002 rows", "--table student_memberships"]);
    assert_eq!(place.read("o/students.csv").lines().count(), 100_002);
    assert!(place.read("o/results.json").len() < 100_000);
    assert!(!place.path("o/student_memberships.csv").exists());
    let asked = place.ok("profile s.csv --k 2 --table student_memberships --format csv");
    assert_eq!(asked.lines().count(), 200_003);
    assert!(
        asked
            .lines()
            .skip(1)
            .step_by(2)
            .enumerate()
            .all(|(row, line)| line.contains(&format!(",s{row},")))
    );
}
