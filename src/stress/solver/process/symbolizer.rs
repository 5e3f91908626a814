//! Adds source lines to the stack in a sanitizer's report.
//!
//! Symbolizing takes ten times as long as a run, so the sanitizer build prints only addresses. The
//! first run with each distinct stack is repeated with symbols, and later runs reuse that text.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Mutex;

use bstr::ByteSlice;

use crate::stress::report::crash::{lacks_source_location, split_sanitizer_frame};
use crate::sys::lock_mutex;

#[derive(Default)]
pub(super) struct Symbolizer {
    /// The symbolized text of each stack, by its frames' modules and offsets.
    stacks: Mutex<HashMap<Vec<String>, Vec<u8>>>,
}

impl Symbolizer {
    /// Symbolizes the first stack in `stderr`, if the crash has no location without it. `rerun`
    /// returns the standard error of a symbolized run on the same input.
    pub(super) fn symbolize_stack(
        &self,
        stderr: &mut Vec<u8>,
        rerun: impl FnOnce() -> Option<Vec<u8>>,
    ) {
        if !lacks_source_location(stderr) {
            return;
        }
        let stack = Stack::parse_first(stderr);
        if stack.descriptions.is_empty() {
            return;
        }
        let cached = lock_mutex(&self.stacks).get(&stack.descriptions).cloned();
        let symbolized = cached.or_else(|| {
            let rerun_stderr = rerun()?;
            let rerun_stack = Stack::parse_first(&rerun_stderr);
            // A flaky solver may have crashed elsewhere.
            (rerun_stack.page_offsets == stack.page_offsets)
                .then(|| rerun_stderr[rerun_stack.range].to_vec())
        });
        if let Some(text) = symbolized {
            stderr.splice(stack.range, text.iter().copied());
            lock_mutex(&self.stacks).insert(stack.descriptions, text);
        }
    }
}

/// A sanitizer's stack, without the repeated frames of recursion and of inlined functions.
#[derive(Default)]
struct Stack {
    /// Its bytes in standard error.
    range: Range<usize>,
    /// The text after each frame's address.
    descriptions: Vec<String>,
    /// The low 12 bits of each frame's address, which address space randomisation preserves.
    page_offsets: Vec<Option<u64>>,
}

impl Stack {
    /// Returns the first stack in `stderr`, or an empty one.
    fn parse_first(stderr: &[u8]) -> Self {
        let mut stack = Self::default();
        for line in stderr.lines_with_terminator() {
            let end = stack.range.end + line.len();
            match split_sanitizer_frame(&line.to_str_lossy()) {
                Some((address, description)) => {
                    stack.descriptions.push(description.to_owned());
                    let address = u64::from_str_radix(address, 16).ok();
                    stack.page_offsets.push(address.map(|address| address & 0xfff));
                    stack.range.end = end;
                }
                None if stack.range.is_empty() => stack.range = end..end,
                None => break,
            }
        }
        stack.descriptions.dedup();
        stack.page_offsets.dedup();
        stack
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Returns a report whose stack has `frames`, after a frame in a library at `base`.
    fn format_report(base: u32, frames: &[&str]) -> Vec<u8> {
        let frames: String = frames.iter().map(|frame| format!("    #1 {frame}\n")).collect();
        let library_frame = format!("    #0 0x{base}730  (/lib/libasan.so.8+0x4a730)");
        format!("==1==ERROR: AddressSanitizer: SEGV\n{library_frame}\n{frames}\nend\n").into()
    }

    const RAW_FRAME: &str = "0x40139d  (/tmp/sol+0x40139d)";
    const SYMBOLIZED_FRAMES: [&str; 2] =
        ["0x40139d in get /src/sol.c:5", "0x40139d in main /src/sol.c:8"];

    #[test]
    fn each_stack_is_symbolized_once_at_any_base_address_and_recursion_depth() {
        let symbolizer = Symbolizer::default();
        let expected = format_report(2, &SYMBOLIZED_FRAMES);
        let mut first = format_report(1, &[RAW_FRAME]);
        symbolizer.symbolize_stack(&mut first, || Some(expected.clone()));
        let mut second = format_report(3, &[RAW_FRAME; 2]);
        symbolizer.symbolize_stack(&mut second, || panic!("the stack is cached"));
        assert_eq!([first.as_bstr(), second.as_bstr()], [expected.as_bstr(); 2]);
    }

    #[test]
    fn rerun_that_crashes_elsewhere_is_not_used() {
        let raw = format_report(1, &[RAW_FRAME]);
        for rerun in [None, Some(vec![]), Some(format_report(1, &["0x4013ff in f /src/sol.c:9"]))] {
            let mut stderr = raw.clone();
            Symbolizer::default().symbolize_stack(&mut stderr, || rerun);
            assert_eq!(stderr.as_bstr(), raw.as_bstr());
        }
    }

    #[test]
    fn error_that_names_its_location_needs_no_rerun() {
        let mut stderr = format!("sol.c:3:9: runtime error: index 8\n    #0 {RAW_FRAME}\n").into();
        Symbolizer::default().symbolize_stack(&mut stderr, || panic!("needless rerun"));
    }
}
