//! The `--json` fields that `check` and `stress` share.

use onemove::check::Report;
use serde_json::{Value, json};

pub fn serialize_check_report(report: &Report) -> Value {
    let wrong = report.wrong.iter().map(|wrong| {
        json!({"case": wrong.case, "line": wrong.line, "expected": wrong.expected, "got": wrong.got})
    });
    let format_errors = report.flaws.iter().map(
        |error| json!({"kind": error.kind.name(), "line": error.line, "message": error.to_string()}),
    );
    json!({
        "wrong_cases": report.wrong_cases,
        "unanswered_cases": report.unanswered_cases,
        "wrong": wrong.collect::<Value>(),
        "first_wrong_board": report.first_wrong_board.map(|board| board.to_string()),
        "flaw_count": report.flaw_count,
        "flaws": format_errors.collect::<Value>(),
    })
}
