//! Random tables in random dialects are read back, and damaged ones never cause a panic.

use crate::place::*;
use cutbench::read::{self, Format};
use cutbench_stats::{Random, random};
use itertools::Itertools;
use rand::RngExt;
use rand::seq::IndexedRandom;

struct Written {
    bytes: Vec<u8>,
    names: Vec<String>,
    ids: Vec<String>,
    values: Vec<Vec<f64>>,
}

fn table(random: &mut Random) -> Written {
    let (rows, width) = (*[4, 9, 60, 3000].choose(random).unwrap(), random.random_range(1..6));
    let separator = *b",;\t|".choose(random).unwrap();
    let mark = if separator != b',' && random.random() { "," } else { "." };
    let names = (0..width)
        .map(|at| {
            format!("{} {at}", ["Größe", "note, été", "a \"b\"", "x;y"].choose(random).unwrap())
        })
        .collect_vec();
    let ids = (0..rows)
        .map(|row| format!("00{row}{}", ["", " Zoë", "\nb"].choose(random).unwrap()))
        .collect_vec();
    let values = (0..width)
        .map(|_| {
            (0..rows).map(|_| f64::from(random.random_range(-9999..9999)) / 100.0).collect_vec()
        })
        .collect_vec();
    let style = *[csv::QuoteStyle::Necessary, csv::QuoteStyle::NonNumeric, csv::QuoteStyle::Always]
        .choose(random)
        .unwrap();
    let ending = *[csv::Terminator::CRLF, csv::Terminator::Any(b'\n')].choose(random).unwrap();
    let start =
        ["", "", "Marks of the autumn term\n\n"].choose(random).unwrap().as_bytes().to_vec();
    let mut writer = csv::WriterBuilder::new()
        .delimiter(separator)
        .quote_style(style)
        .terminator(ending)
        .from_writer(start);
    writer.write_record(std::iter::once("id").chain(names.iter().map(String::as_str))).unwrap();
    let padding = *["", " "].choose(random).unwrap();
    for (row, id) in ids.iter().enumerate() {
        let cells =
            values.iter().map(|column| format!("{padding}{}", column[row]).replace('.', mark));
        writer.write_record(std::iter::once(id.clone()).chain(cells)).unwrap();
    }
    let text = String::from_utf8(writer.into_inner().unwrap()).unwrap();
    let bytes = match random.random_range(0..4) {
        0 => format!("\u{feff}{text}").into(),
        1 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        2 => encoding_rs::WINDOWS_1252.encode(&text).0.into(),
        _ => text.trim_end_matches(['\r', '\n']).into(),
    };
    Written { bytes, names, ids, values }
}

#[test]
fn random_tables_are_read_back() {
    let place = Place::new();
    for seed in 0..300 {
        let written = table(&mut random(seed, 0));
        place.write("t.csv", &written.bytes);
        let sheet = read::file(&place.path("t.csv"), &Format::default()).unwrap_or_else(|fault| {
            panic!("seed {seed}: {fault}\n{:.400}", written.bytes.escape_ascii().to_string())
        });
        assert_eq!(sheet.names[1..], written.names, "seed {seed}");
        assert_eq!(
            sheet.rows.clone().map(|row| sheet.text(0, row)).collect_vec(),
            written.ids,
            "seed {seed}"
        );
        for (at, values) in written.values.iter().enumerate() {
            assert_eq!(
                sheet.numbers(at + 1, &[]).unwrap()[sheet.rows.clone()],
                *values,
                "seed {seed}"
            );
        }
    }
}

#[test]
fn long_files_of_numbers_in_any_notation_keep_every_bit() {
    let (place, mut random) = (Place::new(), random(1, 0));
    let notations: [fn(f64) -> String; 5] = [
        |x| format!("{x}"),
        |x| format!("{x:.2}"),
        |x| format!("{x:.4}e-03"),
        |x| if x > 2900.0 { String::new() } else { format!("{x:.0}") },
        |x| format!("{:e}", x * 1e20),
    ];
    let row = |_| notations.map(|write| write(random.random_range(-3e3..3e3)));
    let rows = (0..20_000).map(row).collect_vec();
    for (separator, mark, ending) in [(",", ".", "\n"), (";", ",", "\r\n")] {
        let mut cell =
            |cell: &String| if random.random() { format!("\"{cell}\"") } else { cell.clone() };
        let lines = rows
            .iter()
            .map(|row| row.iter().map(&mut cell).join(separator).replace('.', mark) + ending);
        place.write("t.csv", lines.collect::<String>());
        let sheet = read::file(&place.path("t.csv"), &Format::default()).unwrap();
        for column in 0..notations.len() {
            let read = sheet.numbers(column, &[]).unwrap();
            let read = read.into_iter().map(|x| Some(x).filter(|x| !x.is_nan()));
            itertools::assert_equal(read, rows.iter().map(|row| row[column].parse().ok()));
        }
    }
}

/// Long lines make longer chunks, and each column goes from words to numbers in its own time.
#[test]
fn thousands_of_columns_are_read_back() {
    let (place, mut random) = (Place::new(), random(2, 0));
    let mut cell = |column: u32| f64::from(random.random_range(0..2 + column / 8)) / 4.0;
    let rows = (0..220).map(|_| (0..2500).map(&mut cell).collect_vec()).collect_vec();
    place.write("t.csv", rows.iter().map(|row| row.iter().join(",")).join("\n"));
    let sheet = read::file(&place.path("t.csv"), &Format::default()).unwrap();
    for column in 0..2500 {
        let read = sheet.numbers(column, &[]).unwrap();
        itertools::assert_equal(read, rows.iter().map(|row| row[column]));
    }
}

/// `CUTBENCH_FUZZ` sets the number of cases, for a longer search.
#[test]
fn damaged_files_never_panic() {
    let place = Place::with("k.csv", "item,key\nq1,A\nq2,BD\n")
        .and("a.csv", "id,q1,q2\n1,A,B\n2,C,D\n3,A,A\n");
    let samples = [
        ("items t", "3 O N 4\nABC\n333\nYYY\n007 ABC\n008 ABA\n009 ACO\n"),
        ("items t", "id,item,resp\n1,a,1\n1,b,0\n2,a,0\n2,b,0\n3,a,1\n3,b,1\n"),
        (
            "cuts t --levels 2",
            "Title\nid;q1;q2;Total\nkey;A;B;\n1;A;\"b\";2\n2;C;B;1\n3;;A;0\nMean;;;1,0\n",
        ),
        ("items a.csv --key t", "item,key\nq1,A\nq2,BD\n"),
        (
            "cuts a.csv --key k.csv --levels 2 --angoff t",
            "judge,round,level,item,rating\nA,1,p,q1,0.5\nA,1,p,q2,0.4\n",
        ),
        ("rank t --size n --top a", "school,n,a,b\nx,10,3,1\ny,12,1,4\n"),
        ("cluster t --algorithm ward --k 2", "x y\n1.5 -2e3\n2.5 7%\n1,000.5 3\n"),
    ];
    for seed in 0..std::env::var("CUTBENCH_FUZZ").map_or(280, |cases| cases.parse().unwrap()) {
        let (mut random, (arguments, sample)) =
            (random(seed, 1), samples[seed as usize % samples.len()]);
        let mut bytes = sample.as_bytes().to_vec();
        for _ in 0..random.random_range(1..5) {
            let at = random.random_range(0..bytes.len());
            let end = bytes.len().min(at + random.random_range(0..4));
            bytes.splice(
                at..end,
                [*b"\n\r\",;\t .-09eA\xc3\xff\0".choose(&mut random).unwrap()]
                    .repeat(random.random_range(0..3)),
            );
        }
        place.write("t", &bytes);
        let ran = place.run(arguments);
        assert!(
            matches!(ran.status, Some(0 | 2)) && !ran.err.contains("panic"),
            "{arguments}: {}\n{}",
            bytes.escape_ascii(),
            ran.err
        );
    }
}
