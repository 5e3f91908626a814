//! `extract`, `split`, `find_case` and `Merge`.

use std::fs::{self, File};
use std::num::NonZero;
use std::{assert_matches, io};

use onemove::generate::Recipe;
use onemove::{CaseList, CaseListError, Error, Input, Merge, Options, Part};

use crate::assertions::assert_text_eq;
use crate::helpers::{expect_parse_error, generate_input, solve_to_string};
use crate::oracle;

/// Spans several chunks.
const CASE_COUNT: usize = 40_000;

fn generate_corpus() -> Vec<u8> {
    generate_input(Recipe::default(), CASE_COUNT as u64, &Options::default())
}

/// Returns the answers to `input` as lines without the `Case #N: ` prefix.
fn list_answers(input: &[u8]) -> Vec<String> {
    let output = solve_to_string(input);
    output.split_inclusive('\n').map(|line| line.split_once(": ").unwrap().1.to_owned()).collect()
}

#[test]
fn extracted_range_keeps_pieces_and_answers() {
    let corpus = generate_corpus();
    let (cases, answers) = (oracle::parse_input(&corpus), list_answers(&corpus));
    for (first, last) in
        [(1, 1), (7, 106), (10_000, 30_000), (CASE_COUNT, CASE_COUNT), (1, CASE_COUNT)]
    {
        let mut text = Vec::new();
        onemove::extract(&corpus, first as u64..=last as u64, &mut text, &Options::default())
            .unwrap();
        let context = format!("cases {first}-{last}");
        assert_text_eq(&text, oracle::format_input(&cases[first - 1..last]), &context);
        assert_text_eq(list_answers(&text).concat(), answers[first - 1..last].concat(), &context);
    }
}

#[test]
fn split_partitions_selected_cases() {
    let (corpus, directory) = (generate_corpus(), tempfile::tempdir().unwrap());
    let get_path = |number: u64| directory.path().join(number.to_string());
    let create_part = |part: Part| {
        assert_eq!(part.of, 14);
        File::create_new(get_path(part.number))
    };
    onemove::split(&corpus, 2.., NonZero::new(3000).unwrap(), create_part, &Options::default())
        .unwrap();
    for (number, cases) in (1..).zip(oracle::parse_input(&corpus)[1..].chunks(3000)) {
        let part = fs::read(get_path(number)).unwrap();
        assert_text_eq(part, oracle::format_input(cases), &format!("part {number}"));
    }
}

#[test]
fn case_number_out_of_range_is_rejected() {
    for case in [0, 3] {
        let result = onemove::find_case("2 0 0", case, &Options::default());
        assert_matches!(result, Err(Error::NoSuchCase { total: 2, .. }));
    }
}

#[test]
fn full_range_of_empty_input_is_extracted() {
    let mut text = Vec::new();
    onemove::extract("0", .., &mut text, &Options::default()).unwrap();
    assert_eq!(text, b"0\n");
}

#[test]
fn empty_range_selects_no_cases() {
    for range in [0..0, 1..1, 3..3, 9..9] {
        let mut text = Vec::new();
        onemove::extract("3  0  0  1 D4-N", range.clone(), &mut text, &Options::default()).unwrap();
        assert_eq!(text, b"0\n", "{range:?}");
    }
}

#[test]
fn empty_range_is_split_into_no_parts() {
    let create_part = |_| Err::<io::Sink, _>(io::Error::other("unexpected part"));
    let result =
        onemove::split("3  0  0  0", 3..3, NonZero::<u64>::MIN, create_part, &Options::default());
    assert_matches!(result, Ok(()));
}

#[test]
fn merge_selects_each_case_once_in_input_order() {
    let (corpus, options) = (generate_corpus(), Options::default());
    let (small_input, lowercase_corpus) = ("2  1 D4-N  0", corpus.to_ascii_lowercase());
    let all_cases = [&corpus, small_input.as_bytes(), &corpus].map(oracle::parse_input).concat();
    let create_merge = || {
        let mut merge = Merge::new(&options);
        merge.add(&corpus).unwrap();
        merge.add("0").unwrap();
        merge.add(small_input).unwrap();
        merge.add_reopened(|| Ok(Input::from(&lowercase_corpus))).unwrap();
        merge
    };
    let list: CaseList = "9, 5,8-9,12000-26000,39999-40003,79990-".parse().unwrap();
    let numbers =
        [5, 8, 9].into_iter().chain(12_000..=26_000).chain(39_999..=40_003).chain(79_990..=80_002);
    let expected: Vec<_> = numbers.map(|number| all_cases[number - 1].clone()).collect();

    let mut text = Vec::new();
    create_merge().extract(list.clone(), &mut text).unwrap();
    assert_text_eq(text, oracle::format_input(&expected), "extracted cases");

    let directory = tempfile::tempdir().unwrap();
    let get_path = |number: u64| directory.path().join(number.to_string());
    create_merge()
        .split(list, NonZero::new(7003).unwrap(), |part| File::create_new(get_path(part.number)))
        .unwrap();
    for (number, cases) in (1..).zip(expected.chunks(7003)) {
        let part = fs::read(get_path(number)).unwrap();
        assert_text_eq(part, oracle::format_input(cases), &format!("part {number}"));
    }

    let mut invalid_merge = create_merge();
    invalid_merge.add(Input::from("1 1 Z9-K").named("last")).unwrap();
    let error = expect_parse_error(invalid_merge.extract(.., io::sink()));
    assert_eq!(error.input.as_deref(), Some("last"));
    assert_matches!(
        create_merge().extract(80_003.., io::sink()),
        Err(Error::NoSuchCase { total: 80_002, .. })
    );
}

#[test]
fn invalid_case_lists_are_rejected() {
    use CaseListError::*;
    for (text, expected) in [
        ("", Syntax),
        ("1,", Syntax),
        ("-3", Syntax),
        ("1-2-3", Syntax),
        ("0-", Zero),
        ("1,9-8", Backwards),
    ] {
        assert_eq!(text.parse::<CaseList>(), Err(expected), "{text}");
    }
}

/// Inserts one or two bytes at every offset of a valid input. `extract` must write the normalized
/// text of the cases that `Input::cases` yields, or fail in the same case.
#[test]
fn extract_agrees_with_case_iterator_after_any_insertion() {
    let valid_input = b"3\n1\nA1-K\n2\nB2-Q\nC3-N\n1\nH8-P\n";
    let special_bytes = *b"\xc2\xa0\xb7 \x1a0a";
    let byte_pairs =
        special_bytes.iter().flat_map(|&first| special_bytes.map(|second| vec![first, second]));
    for insertion in byte_pairs.chain((0..=u8::MAX).map(|byte| vec![byte])) {
        for offset in 2..=valid_input.len() {
            let text = [&valid_input[..offset], &insertion, &valid_input[offset..]].concat();
            let Ok(cases) = Input::from(&text).cases() else { continue };
            let context = text.escape_ascii().to_string();
            let mut normalized = String::new();
            for (number, case) in (1..=3).zip(cases) {
                let mut extracted = Vec::new();
                let result =
                    onemove::extract(&text, ..=number, &mut extracted, &Options::default());
                let Ok(case) = case else {
                    assert_eq!(expect_parse_error(result).case, Some(number), "{context}");
                    break;
                };
                normalized += &format!("{}\n", case.pieces().len());
                normalized.extend(case.pieces().iter().map(|piece| format!("{piece}\n")));
                assert_text_eq(extracted, format!("{number}\n{normalized}"), &context);
            }
        }
    }
}
