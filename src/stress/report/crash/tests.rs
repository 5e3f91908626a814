//! Table tests for the parsing of crash output.
//!
//! The samples are from gcc 12, Rust 1.100, OpenJDK 17, Python 3.11, Node.js 26 and Go 1.19, with
//! shortened paths and stack traces.

use super::*;

const UBSAN_INDEX: &str = "\
sol.cpp:10:35: runtime error: index 8 out of bounds for type 'int [8]'
    #0 0x401adc in main /src/sol.cpp:10
    #1 0x7f75a4c46249 in __libc_start_call_main ../sysdeps/nptl/libc_start_call_main.h:58
    #2 0x7f75a4c46304 in __libc_start_main_impl ../csu/libc-start.c:360
    #3 0x4011e0 in _start (/src/solver+0x4011e0)

";

const ASAN_HEAP_OVERFLOW: &str = "\
=================================================================
==26270==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x603000000060 at pc 0x0000004016a1 bp 0x7ffe09bae100 sp 0x7ffe09bae0f8
READ of size 4 at 0x603000000060 thread T0
    #0 0x4016a0 in main /src/sol.cpp:11
    #1 0x7f9bc4a46249 in __libc_start_call_main ../sysdeps/nptl/libc_start_call_main.h:58
    #2 0x7f9bc4a46304 in __libc_start_main_impl ../csu/libc-start.c:360
    #3 0x401180 in _start (/src/solver+0x401180)

0x603000000060 is located 0 bytes to the right of 32-byte region [0x603000000040,0x603000000060)
allocated by thread T0 here:
    #0 0x7f9bc4cb9628 in operator new[](unsigned long) ../../../../src/libsanitizer/asan/asan_new_delete.cpp:98
    #1 0x401430 in main /src/sol.cpp:7
";

const ASAN_STACK_OVERFLOW: &str = "\
AddressSanitizer:DEADLYSIGNAL
=================================================================
==26273==ERROR: AddressSanitizer: stack-overflow on address 0x7fff9cec8f88 (pc 0x0000004012c4 bp 0x7fff9cec9040 sp 0x7fff9cec8f80 T0)
    #0 0x4012c4 in recurse(int) /src/sol.cpp:4
    #1 0x4013cb in recurse(int) /src/sol.cpp:4
";

const CPP_ASSERTION: &str =
    "sol: sol.cpp:13: int main(int, char**): Assertion `argc == 1' failed.\n";

const CPP_EXCEPTION: &str = "\
terminate called after throwing an instance of 'std::out_of_range'
  what():  vector::_M_range_check: __n (which is 2) >= this->size() (which is 2)
";

const RUST_PANIC: &str = "
thread 'main' (26298) panicked at sol.rs:5:30:
index out of bounds: the len is 8 but the index is 8
";

const RUST_STACK_OVERFLOW: &str = "
thread 'main' (26301) has overflowed its stack
fatal runtime error: stack overflow, aborting
";

const JAVA_EXCEPTION: &str = "\
Exception in thread \"main\" java.lang.NumberFormatException: For input string: \"A1\"
\tat java.base/java.lang.NumberFormatException.forInputString(NumberFormatException.java:67)
\tat java.base/java.lang.Integer.parseInt(Integer.java:668)
\tat java.base/java.lang.Integer.parseInt(Integer.java:786)
\tat Main.main(Main.java:5)
";

const JAVA_STACK_OVERFLOW: &str = "\
Exception in thread \"main\" java.lang.StackOverflowError
\tat Main.recurse(Main.java:2)
\tat Main.recurse(Main.java:2)
";

const PYTHON_EXCEPTION: &str = r#"Traceback (most recent call last):
  File "sol.py", line 8, in <module>
    count([])
  File "sol.py", line 3, in count
    return grid[8]
           ~~~~^^^
IndexError: list index out of range
"#;

const PYTHON_STACK_OVERFLOW: &str = r#"Traceback (most recent call last):
  File "sol.py", line 7, in <module>
    recurse()
  File "sol.py", line 5, in recurse
    recurse()
  [Previous line repeated 996 more times]
RecursionError: maximum recursion depth exceeded
"#;

const PYTHON_THREAD_EXCEPTION: &str = r#"Exception in thread Thread-1 (main):
Traceback (most recent call last):
  File "sol.py", line 3, in main
    raise ValueError("first\nsecond")
ValueError: first
second
"#;

const NODE_EXCEPTION: &str = "\
node:fs:785
  return binding.open(
                 ^

Error: ENOENT: no such file or directory, open 'input'
    at Object.openSync (node:fs:785:18)
    at Object.<anonymous> (sol.js:1:15)

Node.js v26.15.1
";

const NODE_THROWN_STRING: &str = "
sol.js:1
throw 'no board'
^
no board

Node.js v26.15.1
";

const NODE_STACK_OVERFLOW: &str = "\
sol.js:1
function recurse() { recurse() }
                     ^

RangeError: Maximum call stack size exceeded
    at recurse (sol.js:1:22)

Node.js v26.15.1
";

const GO_PANIC: &str = "\
panic: runtime error: index out of range [8] with length 1

goroutine 1 [running]:
main.main()
\t/src/sol.go:7 +0x1d
";

const GO_STACK_OVERFLOW: &str = "\
runtime: goroutine stack exceeds 268435456-byte limit
fatal error: stack overflow

runtime stack:
runtime.throw({0x46a3b1?, 0x4c1f20?})
\t/usr/lib/go/src/runtime/panic.go:1047 +0x5d

goroutine 1 [running]:
main.recurse(0x0?)
\t/src/sol.go:3 +0x45
";

/// Each sample with its expected signature and the start of its expected cause line.
const CRASHES: [(&str, &str, &str); 17] = [
    (UBSAN_INDEX, "sol.cpp:10:35", "sol.cpp:10:35: runtime error: index 8 out of bounds"),
    (
        ASAN_HEAP_OVERFLOW,
        "heap-buffer-overflow#0inmain/src/sol.cpp:11",
        "AddressSanitizer: heap-buffer-overflow on",
    ),
    (ASAN_STACK_OVERFLOW, STACK_OVERFLOW, "AddressSanitizer: stack-overflow on"),
    (CPP_ASSERTION, "sol: sol.cpp:13: int main(int, char**)", "sol: sol.cpp:13: int main"),
    (CPP_EXCEPTION, "'std::out_of_range'", "uncaught 'std::out_of_range': vector::_M_range_check"),
    (RUST_PANIC, "sol.rs:5:30:", "panicked at sol.rs:5:30: index out of bounds: the len is 8"),
    (RUST_STACK_OVERFLOW, STACK_OVERFLOW, STACK_OVERFLOW),
    (
        JAVA_EXCEPTION,
        "java.lang.NumberFormatExceptionatMain.main(Main.java:5)",
        "Exception in thread \"main\" java.lang.NumberFormatException: For input",
    ),
    (JAVA_STACK_OVERFLOW, STACK_OVERFLOW, "Exception in thread \"main\" java.lang.StackOverflow"),
    (PYTHON_EXCEPTION, "IndexErrorFile\"sol.py\",line3,incount", "IndexError: list index"),
    (PYTHON_STACK_OVERFLOW, STACK_OVERFLOW, "RecursionError: maximum recursion depth"),
    (PYTHON_THREAD_EXCEPTION, "ValueErrorFile\"sol.py\",line3,inmain", "ValueError: first"),
    (NODE_EXCEPTION, "ErroratObject.<anonymous>(sol.js:1:15)", "Error: ENOENT: no such file"),
    (NODE_THROWN_STRING, "sol.js:1", "no board"),
    (NODE_STACK_OVERFLOW, STACK_OVERFLOW, "RangeError: Maximum call stack size exceeded"),
    (GO_PANIC, "panic/src/sol.go:7", "panic: runtime error: index out of range [8]"),
    (GO_STACK_OVERFLOW, STACK_OVERFLOW, "fatal error: stack overflow"),
];

/// Returns the signature of `sample` after replacing `from` with `to`.
fn parse_edited_signature(sample: &str, from: &str, to: &str) -> String {
    assert!(sample.contains(from), "{from:?} is not in {sample}");
    parse_crash_signature(sample.replace(from, to).as_bytes()).expect(sample)
}

#[test]
fn parses_signature_and_cause_line() {
    for (sample, expected_signature, expected_prefix) in CRASHES {
        for stderr in [sample.to_owned(), format!("debug\n{sample}"), sample.replace('\n', "\r\n")]
        {
            let bytes = stderr.as_bytes();
            assert_eq!(
                parse_crash_signature(bytes).as_deref(),
                Some(expected_signature),
                "{stderr}"
            );
            let cause_line = extract_cause_line(bytes).expect(sample);
            assert_eq!(cause_line.get(..expected_prefix.len()), Some(expected_prefix), "{stderr}");
            assert_eq!(is_stack_overflow(bytes), expected_signature == STACK_OVERFLOW, "{stderr}");
        }
    }
}

#[test]
fn unrecognised_output_has_no_signature() {
    for stderr in ["", "Segmentation fault\n", "row = 8\n", "Exception in thread \"", "panic: no\n"]
    {
        assert_eq!(parse_crash_signature(stderr.as_bytes()), None, "{stderr}");
        assert_eq!(extract_cause_line(stderr.as_bytes()), None, "{stderr}");
    }
}

#[test]
fn signature_ignores_values_addresses_and_ids() {
    for (sample, from, to) in [
        (UBSAN_INDEX, "index 8", "index -1"),
        (ASAN_HEAP_OVERFLOW, "0x4", "0x5"),
        (ASAN_HEAP_OVERFLOW, "26270", "7"),
        (ASAN_STACK_OVERFLOW, "sol.cpp:4", "sol.cpp:5"),
        (CPP_EXCEPTION, "which is 2", "which is 9"),
        (RUST_PANIC, "26298", "7"),
        (RUST_PANIC, "index is 8", "index is 9"),
        (JAVA_EXCEPTION, "A1", "H8"),
        (JAVA_EXCEPTION, "Integer.java:668", "Integer.java:654"),
        (PYTHON_EXCEPTION, "line 8", "line 9"),
        (NODE_EXCEPTION, "'input'", "'output'"),
        (NODE_THROWN_STRING, "no board", "8"),
        (GO_PANIC, "[8]", "[9]"),
        (GO_PANIC, "0x1d", "0x2d"),
    ] {
        let original = parse_crash_signature(sample.as_bytes()).expect(sample);
        assert_eq!(parse_edited_signature(sample, from, to), original, "{from} -> {to}");
    }
}

#[test]
fn signature_distinguishes_causes_and_locations() {
    for (sample, from, to) in [
        (UBSAN_INDEX, "10:35", "10:36"),
        (ASAN_HEAP_OVERFLOW, "sol.cpp:11", "sol.cpp:12"),
        (ASAN_HEAP_OVERFLOW, "heap-buffer-overflow", "heap-use-after-free"),
        (CPP_ASSERTION, "sol.cpp:13", "sol.cpp:14"),
        (CPP_EXCEPTION, "out_of_range", "bad_alloc"),
        (RUST_PANIC, "5:30", "6:30"),
        (JAVA_EXCEPTION, "Main.java:5", "Main.java:6"),
        (JAVA_EXCEPTION, "NumberFormat", "NullPointer"),
        (PYTHON_EXCEPTION, "line 3", "line 4"),
        (PYTHON_EXCEPTION, "IndexError", "KeyError"),
        (NODE_EXCEPTION, "sol.js:1", "sol.js:2"),
        (GO_PANIC, "sol.go:7", "sol.go:8"),
    ] {
        let original = parse_crash_signature(sample.as_bytes()).expect(sample);
        assert_ne!(parse_edited_signature(sample, from, to), original, "{from} -> {to}");
    }
}

#[test]
fn excerpt_keeps_cause_and_solver_frames() {
    for (sample, expected_line_indices) in [
        (UBSAN_INDEX, &[0, 1][..]),
        (ASAN_HEAP_OVERFLOW, &[1, 2, 3]),
        (ASAN_STACK_OVERFLOW, &[2, 3, 4]),
        (CPP_EXCEPTION, &[0, 1]),
        (RUST_PANIC, &[1, 2]),
        (JAVA_EXCEPTION, &[0, 4]),
        (PYTHON_EXCEPTION, &[0, 1, 2, 3, 4, 5, 6]),
        (NODE_EXCEPTION, &[0, 1, 2, 4, 6]),
        (GO_PANIC, &[0, 2, 3, 4]),
    ] {
        let lines: Vec<&str> = sample.lines().collect();
        let expected: Vec<&str> = expected_line_indices.iter().map(|&index| lines[index]).collect();
        assert_eq!(extract_excerpt(sample.as_bytes()), expected);
    }
}

#[test]
fn excerpt_of_unrecognised_output_keeps_head_and_tail() {
    let stderr: String = (1..=30).map(|number| format!("{number}\n")).collect();
    let excerpt = extract_excerpt(stderr.as_bytes()).join(" ");
    assert_eq!(excerpt, "1 2 3 4 5 6 7 8 ... 19 20 21 22 23 24 25 26 27 28 29 30");
}

#[test]
fn truncation_keeps_crash_report_or_both_ends() {
    let noise = "debug\n".repeat(100);
    for (stderr, max_len, expected) in [
        ("short\x1b".to_owned(), 15, printable(b"short\x1b")),
        (format!("first{noise}final"), 15, "first\n...\nfinal".to_owned()),
        (format!("{noise}{CPP_ASSERTION}{noise}"), CPP_ASSERTION.len(), CPP_ASSERTION.to_owned()),
    ] {
        assert_eq!(truncate_and_escape(stderr.as_bytes(), max_len), expected);
    }
}

#[test]
fn last_message_is_escaped_and_truncated() {
    for (stderr, expected) in [
        (" \n".to_owned(), None),
        ("debug\nno\tboard\x1b\r\n\n".to_owned(), Some(printable(b"no board\x1b"))),
        ("Warning\nawait promise\n^\n\n".to_owned(), Some("Warning".to_owned())),
        ("x".repeat(1000), Some("x".repeat(MAX_MESSAGE_CHARS))),
    ] {
        assert_eq!(extract_last_message(stderr.as_bytes()), expected);
    }
}
