//! `onemove::validate`, which enforces the problem's strict format and limits.

use onemove::{Cause, Deviation, Kind, Limits, Options, VectorLevel};

use crate::helpers::expect_parse_error;

#[test]
fn strictly_formatted_inputs_are_accepted() {
    for text in ["1\n1\nA1-K\n", "2\n1\nA1-K\n\n\n1\nH8-P\n"] {
        assert_eq!(
            onemove::validate(text, 100, &Options::default()).unwrap().bytes,
            text.len() as u64
        );
    }
}

#[test]
fn violations_have_kind_and_location() {
    use Deviation::*;
    let table = [
        ("\u{feff}1\n1\nA1-K\n", (1, 1), ByteOrderMark),
        ("Sample\n1\n1\nA1-K\n", (1, 1), Title),
        ("0\n", (1, 1), Total { max_cases: 100 }),
        ("101\n", (1, 1), Total { max_cases: 100 }),
        ("1\n0\n", (2, 1), NoPieces),
        ("01\n1\nA1-K\n", (1, 1), LeadingZero),
        ("1\n1\nA1-k\n", (3, 1), LowerCase),
        ("1\r\n1\r\nA1-K\r\n", (1, 2), CarriageReturn),
        (" 1\n1\nA1-K\n", (1, 1), StraySpace),
        ("1\n1 A1-K\n", (2, 2), StraySpace),
        ("2\n1\nA1-K\n \n1\nA1-K\n", (4, 1), StraySpace),
        ("\n1\n1\nA1-K\n", (1, 1), BlankLine),
        ("1\n\n1\nA1-K\n", (2, 1), BlankLine),
        ("1\n2\nA1-K\n\nA2-K\n", (4, 1), BlankLine),
        ("1\n1\nA1-K\n\n", (4, 1), BlankLine),
        ("1\n1\nA1-K", (3, 5), NoFinalNewline),
    ];
    for (text, location, violation) in table {
        let error = expect_parse_error(onemove::validate(text, 100, &Options::default()));
        assert_eq!(error.cause, Cause::Deviation(violation), "{text:?}");
        assert_eq!((error.line, error.column), location, "{text:?}");
    }
}

#[test]
fn subtask_limits_apply_to_every_case() {
    let limits = Limits { max_cases: 999, pieces: 2..=3, kinds: vec![Kind::King, Kind::Pawn] };
    let repeat_valid_case = |count| "2\nA1-K\nB2-P\n".repeat(count);
    let size_violation = Deviation::Size { fewest: 2, most: 3 };
    for level in VectorLevel::available() {
        let validate_case = |case: &str| {
            let text = format!("501\n{}{case}{}", repeat_valid_case(300), repeat_valid_case(200));
            onemove::validate(&text, limits.clone(), &Options::default().vector_level(level))
        };
        validate_case("3\nA1-K\nA2-K\nA3-P\n").unwrap();
        for (case, line, violation) in [
            ("1\nA1-K\n", 902, size_violation),
            ("4\nA1-K\nA2-K\nA3-K\nA4-K\n", 902, size_violation),
            ("2\nA1-K\nA2-N\n", 904, Deviation::Kind(Kind::Knight)),
        ] {
            let error = expect_parse_error(validate_case(case));
            assert_eq!(error.cause, Cause::Deviation(violation), "{level}: {case:?}");
            assert_eq!(error.line, line, "{level}: {case:?}");
            assert_eq!(error.case, Some(301), "{level}: {case:?}");
        }
    }
}
