//! Roles, missing values, keys and refusals.

use crate::place::*;
use serde_json::{Value, json};
use std::io::Write;

const CLEAN: &str = "id,q1,q2,q3\n007,1,1,1\n008,1,1,0\n009,1,0,0\n010,0,0,0\n011,0,1,0\n";

fn means(place: &Place, options: &str) -> Value {
    column(&place.table("items", &format!("items {options}")), "mean")
}

#[test]
fn every_form_of_one_test_gives_its_result() {
    let mut gzip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    gzip.write_all(CLEAN.as_bytes()).unwrap();
    let mut book = rust_xlsxwriter::Workbook::new();
    book.add_worksheet().set_name("Notes").unwrap().write(0, 0, "see Answers").unwrap();
    book.add_worksheet()
        .set_name("Answers")
        .unwrap()
        .write_row_matrix(1, 1, CLEAN.lines().map(|line| line.split(',')))
        .unwrap();
    let options = "007,A,b,C\n008,a,B,A\n009,A,C,\n010,B,A,A\n011,C,B,B\n";
    let long = CLEAN.lines().skip(1).flat_map(|line| {
        line.split(',')
            .skip(1)
            .zip(1..)
            .map(move |(score, item)| format!("{},q{item},{score}\n", &line[..3]))
    });
    let forms: [(&str, Vec<u8>); 11] = [
("a.xls", include_bytes!("workbooks/answers.xls").into()),
("a.ods", include_bytes!("workbooks/answers.ods").into()),
        ("a.csv.gz", gzip.finish().unwrap()),
        ("a.xlsx --sheet answers", book.save_to_buffer().unwrap()),
        ("a.txt", format!("\u{feff}{}", CLEAN.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("a.csv", "Maths, autumn\n\n,Student ID,Name,q1,q2,q3,Total\n1,7,Al,1,1,1,3\n2,8,Bo,1,1,0,2\n\n3,9,Cy,1,0,0,1\n4,10,Di,0,0,0,0\n5,11,Ed,0,1,0,1\n,,Average,0.6,0.6,0.2,1.4\n".into()),
        ("a.csv", format!("id,item,resp\n{}", long.collect::<String>()).into()),
        ("a.csv", format!("id,q1,q2,q3\nKEY,A,B,C\n{options}").into()),
        ("a.csv --key k.csv", format!("id,q1,q2,q3\n{options}").into()),
        ("a.dat", "3 O N 4\nABC\n333\nYYY\n007 ABC\n008 ABA\n009 ACO\n010 BAA\n011 CBB\n".into()),
        ("a.csv", format!("{CLEAN}012,,NA,.\n").into()),
    ];
    for (arguments, bytes) in forms {
        let place = Place::with(arguments.split(' ').next().unwrap(), bytes)
            .and("k.csv", "item,key\nQ3,c\nq1,A\n q2 ,B\n");
        assert_eq!(means(&place, arguments), json!([0.6, 0.6, 0.2]), "{arguments}");
    }
    Place::with("a.csv", CLEAN)
        .shell("cutbench items - --format csv < a.csv")
        .exits(0)
        .says(&["q3,"]);
}

#[test]
fn benchmark_matrices_and_their_labels_with_noise() {
    let place =
        Place::with("x.data", "0 0\n1 0\n 5  5\n9 9\n10 9\n").and("x.labels0", "1\n1\n0\n2\n2\n");
    let selection = place
        .table(
            "selections",
            "cluster x.data --algorithm ward --k 2 --index sse --reference x.labels0",
        )
        .remove(0);
    assert_eq!(selection["kappa"], 1.0);
}

#[test]
fn a_key_takes_several_answers_but_a_person_gives_one() {
    let place = Place::with("a.csv", "q1,q2,q3\nAB,b,t\nA,D,F\nC,A,T\nA,B,F\n")
        .and("k.csv", "A,BD,T\n")
        .and("short.csv", "A,B\n");
    assert_eq!(means(&place, "a.csv --key k.csv"), json!([0.5, 0.75, 0.5]));
    place.run("items a.csv --key k.csv").says(&["1 multiple mark"]);
    place.refuses("items a.csv --key short.csv", &["short.csv", "2", "3"]);
}

#[test]
fn a_stray_word_is_no_wrong_answer_and_a_misspelt_label_no_new_class() {
    let place = Place::with("a.csv", "q1,q2,Remarks\nA,B,seen\nＡ,C,seen\nB,#REF!,\nC,B,seen\n")
        .and("k.csv", "item,key\nq1,A\nq2,B\n");
    place.refuses("items a.csv --key k.csv", &["line 4", "#REF!"]);
    assert_eq!(means(&place, "a.csv --key k.csv --na '#REF!'"), json!([0.5, 0.5]));
    for misspelt in ["Café", "café.", "cafe\u{301}"] {
        Place::with("p.csv", format!("x,label\n1,café\n2,{misspelt}\n7,tea\n"))
            .refuses("score p.csv --labels label", &["café"]);
    }
}

#[test]
fn totals_with_slips_and_means_in_any_language_are_left_out() {
    let people = (0..32u32).map(|n| {
        format!(
            "s{n},{},{},{},{},{}\n",
            n & 1,
            n >> 1 & 1,
            n >> 2 & 1,
            n >> 3 & 1,
            (n & 15).count_ones() + u32::from(n == 7)
        )
    });
    let table = format!("Student,q1,q2,q3,q4,Punkte\n{}", people.collect::<String>());
    for last in ["", "Mittelwert,0.5,0.5,0.5,0.5,2.03\n"] {
        assert_eq!(
            means(&Place::with("a.csv", table.clone() + last), "a.csv"),
            json!([0.5, 0.5, 0.5, 0.5])
        );
    }
    Place::with("a.csv", table + "s3,1,1,0,0,2\n")
        .run("items a.csv")
        .says(&["`s3` is on lines 5 and 34"]);
    Place::with("a.csv", "q1,q2,q3,Room\n1,0,1,1\n0,0,1,2\n1,1,0,2\n")
        .refuses("items a.csv", &["Room", "--exclude"]);
}

#[test]
fn one_half_mark_near_the_mean_is_not_taken_for_it() {
    let marks = "name,mark\nAda,10\nBen,11\nCy,12\nDi,13\nEd,14\nFay,15\n";
    let with = |last: &str| Place::with("a.csv", format!("{marks}{last}\n"));
    with("Gus,12.5").refuses("inspect a.csv", &["line 8", "Gus", "person"]);
    for (last, n) in [("Gus,12\nMittelwert 2026,12.43", 7), ("Gus,13.5", 7)] {
        assert_eq!(with(last).table("datasets", "inspect a.csv")[0]["n"], n, "{last}");
    }
}

#[test]
fn the_first_fault_of_a_long_file_is_told_at_any_thread_count() {
    let line = |row: usize| match row {
        70_000 | 110_000 | 150_000 => "1.5,2.5,3.5\n".to_owned(),
        _ => format!("{row}.25,-{row}.5\n"),
    };
    let place = Place::with(
        "a.csv",
        (2..160_000).map(line).fold("x,y\n".to_owned(), |all, line| all + &line),
    );
    for jobs in [1, 2, 7] {
        place.refuses(&format!("inspect a.csv --jobs {jobs}"), &["line 70000, column 3"]);
    }
}

#[test]
fn a_key_may_share_the_workbook_but_not_weigh_the_items() {
    let mut book = rust_xlsxwriter::Workbook::new();
    for (name, rows) in [
        ("Answers", [["q1", "q2"], ["A", "B"], ["A", "C"]]),
        ("Key", [["item", "key"], ["q1", "A"], ["q2", "B"]]),
    ] {
        book.add_worksheet().set_name(name).unwrap().write_row_matrix(0, 0, rows).unwrap();
    }
    let place = Place::with("a.xlsx", book.save_to_buffer().unwrap())
        .and("k.csv", "item,key,Points\nq1,A,1\nq2,B,2\n");
    assert_eq!(means(&place, "a.xlsx --sheet Answers --key a.xlsx"), json!([1.0, 0.5]));
    place.refuses("items a.xlsx --sheet Answers --key k.csv", &["Points"]);
}

#[test]
fn a_summary_row_is_no_person_and_ids_stay_text() {
    let place = Place::with("a.csv", "\u{feff}id;\"Q\n1\"\n007;0,5\nOverall average;0,5\n");
    place.run("inspect a.csv").exits(0).says(&["summary"]);
    let results =
        place.json("cluster a.csv --algorithm kmeans --k 1 --index sse --table labels,centres");
    assert_eq!(
        json!([column(rows(&results["labels"]), "id"), results["centres"][0]["centre"]]),
        json!([["007"], [0.5]])
    );
}

#[test]
fn an_undeclared_code_is_refused_with_the_fix() {
    let place = Place::with("a.csv", "q1,q2\n1,1\n0,1\n9,0\n1,0\n");
    place.refuses("items a.csv", &["line 4", "q1", "--na=9"]);
    assert_eq!(means(&place, "a.csv --na 9")[0], 0.5);
}

#[test]
fn people_who_answered_nothing_are_left_out() {
    let results = Place::new().run("items data/ability.csv --format json").says(&["16"]).json();
    assert_eq!(
        json!([results["datasets"][0]["n"], results["datasets"][0]["left_out"]]),
        json!([1509, 16])
    );
}

#[test]
fn missing_features_drop_their_row_unless_filled() {
    let place = Place::with("a.csv", "x,y\n1.5,2\n2.5,N/A\n3.5,4\n4.5,12\n");
    let cases = [
        ("", 6.0),
        ("--missing mean", 6.0),
        ("--missing interpolate", 5.25),
        ("--range 0..10", 3.0),
    ];
    for (option, mean) in cases {
        near(
            &place.table(
                "centres",
                &format!("cluster a.csv --algorithm kmeans --k 1 --index sse {option}"),
            )[0]["centre"][1],
            mean,
            1e-12,
        );
    }
}

#[test]
fn bad_files_are_refused_with_the_place() {
    let cases: [(&[u8], &[&str]); 8] = [
        (b"", &["empty"]),
        (b"\x7fELF\x02\x01\x00\x00\x00\x00\x03\x00\x00", &["binary"]),
        (b"x,y\n1.5,2\n2.5,3\n3.5,abc\n4.5,1\n", &["line 4", "y", "abc"]),
        (b"x,y\n1.5,2\n2.5,inf\n3.5,1\n", &["line 3", "y"]),
        (b"x,y\n1.5,2\n2.5,1e999\n3.5,1\n", &["line 3", "y"]),
        (b"x,y\n1.5,2\n2.5,3,4\n3.5,1\n4.5,2\n", &["line 3"]),
        (b"x,X \n1.5,2\n2.5,3\n", &["line 1"]),
        (b"id,x\na,1.5\nb,2\na,3\n", &["line 4", "id"]),
    ];
    for (bytes, words) in cases {
        Place::with("a.csv", bytes)
            .refuses("cluster a.csv --algorithm kmeans --k 2", &[words, &["a.csv"]].concat());
    }
}

#[test]
fn jobs_past_a_limit_are_refused_with_a_way_out() {
    let place = Place::new();
    place.write("b.csv", place.ok("simulate blobs --rows 10001"));
    place.refuses("score b.csv --labels class --index gamma", &["gamma", "10,000"]);
}
