//! Checks that every SIMD level gives the same answers and the same error as the scalar parser.

#![no_main]

use std::io::Write;

use onemove::{Error, Input, Options, VectorLevel};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    // `Input::cases` uses only the scalar parser.
    let mut expected_answers = Vec::new();
    let scalar_result = Input::from(text).cases().and_then(|cases| {
        (1..).zip(cases).try_for_each(|(number, case)| {
            writeln!(expected_answers, "Case #{number}: {}", case?.board().count()).unwrap();
            Ok(())
        })
    });
    // How much of a corrupt compressed file is decoded before the error depends on the read size.
    let is_corrupt = matches!(scalar_result, Err(Error::Read(_)));
    let expected_result = format!("{scalar_result:?}");
    let boards_result = Input::from(text)
        .boards()
        .and_then(|mut boards| boards.try_for_each(|board| board.map(drop)));
    assert_eq!(format!("{boards_result:?}"), expected_result);

    let (mut normalized, mut answers) = (Vec::new(), Vec::new());
    if onemove::extract(text, .., &mut normalized, &Options::default().threads(1)).is_ok() {
        onemove::solve(&normalized, &mut answers, &Options::default().threads(1)).unwrap();
        assert_eq!(answers, expected_answers);
    }

    let mut validations = Vec::new();
    for level in VectorLevel::available() {
        let options = Options::default().threads(1).vector_level(level);
        for input in [Input::from(text), Input::reader(text)] {
            let mut answers = Vec::new();
            let result = onemove::solve(input, &mut answers, &options).map(drop);
            assert_eq!(format!("{result:?}"), expected_result, "{level}");
            if !is_corrupt {
                assert_eq!(answers, expected_answers, "{level}");
            }
        }
        validations.push(format!("{:?}", onemove::validate(text, u64::MAX, &options)));
    }
    for validation in &validations {
        assert_eq!(*validation, validations[0]);
    }
    if validations[0].starts_with("Ok") {
        assert_eq!(expected_result, "Ok(())", "`validate` parsed an input that `cases` rejects");
    }
});
