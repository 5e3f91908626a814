//! Parsers for option values, shared so that every command accepts the same syntax.

use std::num::NonZeroUsize;
use std::ops::RangeInclusive;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use onemove::{Case, Kind, Limits};

/// The maximum number of cases that the contest allows in a file.
pub const MAX_CONTEST_CASES: u64 = Case::MOST_IN_A_FILE as u64;

/// Parses `text` as a piece count or range, such as `7` or `3-10`, within the board's limits.
pub fn parse_piece_range(text: &str) -> anyhow::Result<RangeInclusive<usize>> {
    let (min, max) = text.split_once('-').unwrap_or((text, text));
    let bounds = min.parse().ok().zip(max.parse().ok());
    let (min, max) = bounds.context("expected a number or a range, such as 7 or 3-10")?;
    let allowed = Limits::default().pieces;
    ensure!(
        allowed.contains(&min) && allowed.contains(&max),
        "expected piece counts within {}-{}",
        allowed.start(),
        allowed.end()
    );
    ensure!(min <= max, "the minimum {min} exceeds the maximum {max}");
    Ok(min..=max)
}

/// Parses `text` as a nonzero size in bytes, such as `10GB` or `512MiB`.
pub fn parse_byte_size(text: &str) -> anyhow::Result<u64> {
    let size = text.parse::<bytesize::ByteSize>().ok().filter(|size| size.0 > 0);
    Ok(size.context("expected a size greater than 0, such as 500KB, 10GB or 256MiB")?.0)
}

/// Parses `text` as a memory limit. A number without a unit is in bytes, and is rejected below
/// 1 MB: no process runs in that little memory, so another unit was meant.
pub fn parse_memory_limit(text: &str) -> anyhow::Result<u64> {
    match text.parse::<f64>() {
        Ok(number) if 0.0 < number && number < 1e6 => {
            bail!("expected a unit, as in {number}MB; a number without a unit is in bytes")
        }
        _ => parse_byte_size(text),
    }
}

/// Parses `text` as a nonzero duration, such as `10s`, `1m30s` or `500ms`. A number without a unit
/// is in seconds.
pub fn parse_duration(text: &str) -> anyhow::Result<Duration> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let duration =
        seconds.or(humantime::parse_duration(text).ok()).filter(|duration| !duration.is_zero());
    duration.context("expected a duration greater than 0, such as 500ms, 10s or 5m")
}

/// Parses `text` as a batch size. The size is limited because a whole batch is held in memory.
pub fn parse_batch_size(text: &str) -> anyhow::Result<NonZeroUsize> {
    let size = text.parse().ok().filter(|size: &NonZeroUsize| size.get() <= 1_000_000);
    size.context("expected a number from 1 to 1000000")
}

/// A list of piece kinds, such as `KQ`. This is a newtype because clap treats a `Vec` field as a
/// repeatable option.
#[derive(Clone)]
pub struct Kinds(pub Vec<Kind>);

pub fn parse_kinds(text: &str) -> anyhow::Result<Kinds> {
    let kinds = text.bytes().filter(|&byte| byte != b',').map(Kind::from_letter);
    kinds
        .collect::<Option<Vec<_>>>()
        .filter(|kinds| !kinds.is_empty())
        .map(Kinds)
        .context("expected one or more of the letters KQRBNP")
}

/// Formats `duration` without spaces, in the syntax that [`parse_duration`] accepts.
pub fn format_duration(duration: Duration) -> String {
    humantime::format_duration(duration).to_string().replace(' ', "")
}

/// Parses `text` as a file extension, with or without the leading dot.
pub fn parse_extension(text: &str) -> anyhow::Result<String> {
    let extension = text.trim_prefix('.');
    ensure!(
        !extension.is_empty() && !extension.contains(std::path::is_separator),
        "expected a file extension, such as out"
    );
    Ok(extension.to_owned())
}
